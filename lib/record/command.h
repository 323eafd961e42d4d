/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recorded command. It is our child and not the back end's, so that its environment, streams,
 * signals and exit status are untouched. It is held before its exec until the events are on, so
 * the back end can fail and be tried again without the command having run.
 */
#pragma once

#include <sys/types.h>

#include "base/words.h"
#include "record/caller.h"

/** All zeroes stands for no command. */
struct wr_child_command {
	/** 0 unless it is held or running. */
	pid_t pid;
	/** From waitpid(), once it has ended. */
	int status;
	/** While it is held, our end of the socket that it waits on; else 0. */
	int gate;
};

/** Make its process, and hold that back before the exec. `settings` are added to its environment.
 */
struct wr_error *wr_command_hold(struct wr_child_command *command, char *const *words,
				 const wr_words *settings,
				 const struct wr_interrupter *interrupter);
/** Let it go. If the exec fails, its status is the one that a shell would give: 127 or 126. */
struct wr_error *wr_command_release(struct wr_child_command *command, const char *name);
bool wr_command_is_running(struct wr_child_command *command);
/** Send it the interruption's signal, unless there is none or the terminal has sent it already. */
void wr_command_interrupt(struct wr_child_command *command, struct wr_interruption interruption);
/** End it if it is still held. */
void wr_command_cancel(struct wr_child_command *command);
