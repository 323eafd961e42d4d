/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Event loops and their turns. A loop is an epoll instance, or a thread's polls and selects of
 * several descriptors. A handler may poll too, as a name lookup does, and that ends no turn.
 *
 * Set `scope`, and zero the rest.
 */
#pragma once

#include "analysis/files/connections/exchanges.h"
#include "analysis/requests/request.h"

struct wr_loops {
	struct wr_scope *scope;
	/** By a loop's number, from 1; and by thread id. */
	WR_VEC(struct wr_loop) list;
	WR_VEC(struct wr_loop_runner) pollers;
	/** From a process and a descriptor to the number of that epoll instance's loop. */
	struct wr_map by_descriptor;
};

/** A thread has slept in a poll of `polled`. */
void wr_loops_sleep(struct wr_loops *loops, struct wr_exchanges *exchanges,
		    const struct wr_syscall *poll, enum wr_descriptor_action action,
		    struct wr_file *polled);
/** A poll has ended. True if its start was the end of a turn, which is then in *ret. */
bool wr_loops_poll(struct wr_loops *loops, const struct wr_syscall *poll,
		   enum wr_descriptor_action action, struct wr_request *ret);
void wr_loops_close(struct wr_loops *loops, const struct wr_syscall *close);

/** True if a thread that lives is in a turn, which *ret then has up to now. */
bool wr_loops_open_turn(const struct wr_loops *loops, uint32_t thread, struct wr_request *ret);
/** When the turn before a thread's current one began; 0 if there was none. */
uint64_t wr_loops_turn_before(const struct wr_loops *loops, uint32_t thread);
/** At the end: whether a loop's turns keep others waiting. Not if threads share it, or it has one
 * client. */
bool wr_loops_counts(const struct wr_loops *loops, uint32_t loop);
void wr_loops_free(struct wr_loops *loops);
