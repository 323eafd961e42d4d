/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What each wait was on: a file, a socket or a pipe, and what that is to the thread. All zeroes is
 * one that is not attached yet.
 *
 * A target's number stands for its meaning and not for one open file: a path, a peer's address, the
 * clients of a listener. So there are few of them, however many connections come and go.
 */
#pragma once

#include "analysis/files/connections/exchanges.h"

struct wr_wait_target {
	/** A text of the name table; for a peer, its address. 0 if nothing is known. */
	uint32_t text;
	/** Never WR_ROLE_UNSETTLED. */
	enum wr_target_role role;
};

/** Whoever else follows the sockets. It gets what the hooks of a skim do, before the exchanges. */
struct wr_socket_observer {
	void (*wakes)(void *arg, const struct wr_call *call);
	void (*ends)(void *arg, const struct wr_call *call);
	void (*slept)(void *arg, const struct wr_span *span, const struct wr_attempt *attempt);
	/** Nothing refers to a socket any more, and its id may be used again. */
	void (*retires)(void *arg, struct wr_file *socket);
	void *arg;
};

/** It must not move once it is attached. */
struct wr_wait_targets {
	struct wr_scope *scope;
	/** After wr_wait_targets_close(): those during which their thread slept in a poll. */
	wr_exchange_list exchanges;

	/** May be set once it is attached: all of it, or nothing. */
	struct wr_socket_observer observer;

	struct wr_skim skim;
	struct wr_exchanges talk;
	/** What the numbers stand for; and by number, the targets that have been named. */
	struct wr_pool meanings;
	/** By thread id: the number of its last wait on a file without a path. */
	WR_VEC(uint32_t) last_meanings;
	WR_VEC(struct wr_wait_target) named;
};

/** Before any sink is added that calls wr_wait_target_of(). */
void wr_wait_targets_attach(struct wr_wait_targets *targets, struct wr_scope *scope);
/** Once the recording has been read. */
void wr_wait_targets_close(struct wr_wait_targets *targets);
void wr_wait_targets_free(struct wr_wait_targets *targets);

/**
 * While a sink is given a span that is asleep: a number for what it waits on, or 0. Threads that
 * wait on one file or listener get the same number, and those with a connection each do not.
 */
uint32_t wr_wait_target_of(struct wr_wait_targets *targets, const struct wr_span *span);
/**
 * While the recording is being read: the number for the path that a thread's descriptor stands for
 * now, which is the same in all processes. 0 if the path is not known.
 */
uint32_t wr_wait_target_of_fd(struct wr_wait_targets *targets, const struct wr_thread *thread,
			      int32_t fd);
/** After wr_wait_targets_close(); for a path, at any time. All zeroes for 0. */
struct wr_wait_target wr_wait_target(const struct wr_wait_targets *targets, uint32_t target);
/** Whether a thread has read requests from accepted connections. */
bool wr_wait_targets_serves(const struct wr_wait_targets *targets, uint32_t thread);
