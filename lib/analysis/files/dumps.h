/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a syscall's arguments point at. Memory is not recorded, but a stack dump holds the top of
 * the thread's stack, and programs often keep a poll list or a socket address there. A packed file
 * has no dumps, and tells the same as events.
 */
#pragma once

#include "analysis/files/attempts.h"

/** Take in the descriptors of a poll or a select, the address of connect() or bind(), or a pair. */
void wr_replay_take_pointee(struct wr_replay *replay, const struct wr_thread *thread,
			    struct wr_attempt *attempt, const struct wr_pointee *pointee);
/** The same from a sample's dump, if it is there. A pair is there only `on_return`. */
void wr_replay_read_dump(struct wr_replay *replay, const struct wr_thread *thread,
			 struct wr_attempt *attempt, const struct wr_sample *sample,
			 bool on_return);
