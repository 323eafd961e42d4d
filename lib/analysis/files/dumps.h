/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a syscall's arguments point at. Memory is not recorded, but a stack dump holds the top of
 * the thread's stack, and programs often keep a poll list or a socket address there.
 */
#pragma once

#include "analysis/files/attempts.h"

/** Read the descriptors of a poll or a select, or the address given to connect() or bind(). */
void wr_replay_read_dump(struct wr_replay *replay, const struct wr_thread *thread,
			 struct wr_attempt *attempt, const struct wr_sample *sample);
/** Read the two descriptors that pipe() or socketpair() has stored. False if they are not there. */
bool wr_replay_read_pair(const struct wr_replay *replay, const struct wr_attempt *attempt,
			 const struct wr_sample *sample, int32_t ret[2]);
