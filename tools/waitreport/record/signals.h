/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * While the recorder runs, the signals that would end us are blocked, and it is handed them one by
 * one. So every way out is an orderly one. The recorded command gets them as we found them.
 */
#pragma once

#include <signal.h>

#include "record/caller.h"

struct signals {
	/** What the recorder is given. It points back here, so this struct must not move. */
	struct wr_interrupter interrupter;
	sigset_t old_mask;
	struct sigaction old_child, old_pipe, old_file_size;
};

struct wr_error *signals_take(struct signals *signals);
/** Let Ctrl-C end us again, forgetting the signals that came meanwhile. */
void signals_release(struct signals *signals);
/** End as a process that this signal killed, but without a core file. */
void die_by_signal(int number);
