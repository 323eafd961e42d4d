/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each syscall does to its thread's descriptor table, on entry and on return. */
#pragma once

#include "analysis/files/attempts.h"

/** Find the file that a syscall is about. close() takes effect here. */
void wr_replay_entry(struct wr_replay *replay, const struct wr_thread *thread,
		     struct wr_attempt *attempt);
/** Apply the effects of a syscall that has returned. */
void wr_replay_return(struct wr_replay *replay, const struct wr_thread *thread,
		      struct wr_attempt *attempt, int64_t result);
/** Give a new thread its parent's table, or a copy of it. */
void wr_replay_fork(struct wr_replay *replay, const struct wr_thread *child);
