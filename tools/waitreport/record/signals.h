/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * While perf runs, the signals that would end us are blocked and read in turn, so that every way
 * out is an orderly one. The command gets them as we found them.
 */
#pragma once

#include <signal.h>

#include "base/error.h"

struct signals {
	/** Readable while a signal is pending. */
	int fd;
	sigset_t old_mask;
	struct sigaction old_child, old_pipe, old_file_size;
};

struct interruption {
	/** 0 if there was none, or only news of a child. */
	int number;
	/** It was typed, so the command has had it too. */
	bool from_terminal;
};

struct wr_error *signals_take(struct signals *signals);
/** Put all back as it was: in the command before its exec. */
void signals_restore(const struct signals *signals);
/** Let Ctrl-C end us again, forgetting those that came meanwhile. */
void signals_release(struct signals *signals);
/** Wait for a signal, for `fd` (or -1) to be readable, or for `most` ns (or UINT64_MAX). */
struct interruption signals_wait(const struct signals *signals, int fd, uint64_t most);
/** End as a process that this signal killed, but without a core file. */
void die_by_signal(int number);
