/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recorded command. It is our child and not perf's, so that its environment, streams, signals
 * and exit status are untouched, and so that perf can fail and be tried again before it has run.
 */
#pragma once

#include <sys/types.h>

#include "record/signals.h"

struct command {
	/** 0 unless it is held or running. */
	pid_t pid;
	/** From waitpid(), once it has ended. */
	int status;
	/** While it is held, our end of the socket that it waits on; else 0. */
	int gate;
};

/** Make its process, and hold that back before the exec. */
struct wr_error *command_prepare(struct command *command, char *const *words,
				 const struct signals *signals);
/** Let it go. If the exec fails, the status is a shell's: 127 or 126. */
struct wr_error *command_release(struct command *command, const char *name);
bool command_is_running(struct command *command);
/** End it if it is still held. */
void command_cancel(struct command *command);
