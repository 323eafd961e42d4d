/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What each wait was on: a file, a socket or a pipe, and what that is to the thread. All zeroes is
 * one that is not attached yet.
 */
#pragma once

#include "analysis/common/scope.h"

enum wr_target_role {
	WR_ROLE_NONE,
	/** A connection on which the thread has asked something, and awaits the answer. */
	WR_ROLE_PEER,
	/** A listening socket, or an accepted connection on which it awaits the next request. */
	WR_ROLE_CLIENTS,
};

struct wr_wait_target {
	/** A text of the name table; for a peer, its address. 0 if nothing is known. */
	uint32_t text;
	enum wr_target_role role;
};

/** A thread's question to a peer, from its write or connect to the read that brings the answer. */
struct wr_exchange {
	uint64_t start, end;
	/** The id of the thread that asked, and the peer's address as a text. */
	uint32_t thread, peer;
	/** If the peer was recorded too: the id of the thread that answered, and when it did. */
	uint32_t answerer;
	uint64_t answered_at;
	/** If not, it ends with the connection or the recording. */
	bool is_answered;
};

struct wr_wait_targets {
	struct wr_scope *scope;
	/** After wr_wait_targets_close(): those during which their thread slept in a poll. */
	WR_VEC(struct wr_exchange) exchanges;
};

/** Before any sink is added that calls wr_wait_target_of(). */
void wr_wait_targets_attach(struct wr_wait_targets *targets, struct wr_scope *scope);
/** Once the recording has been read. */
void wr_wait_targets_close(struct wr_wait_targets *targets);
void wr_wait_targets_free(struct wr_wait_targets *targets);

/**
 * While a sink is given a span that is asleep: a number for what it waits on, or 0. Waits on one
 * open file in one role have the same number.
 */
uint32_t wr_wait_target_of(struct wr_wait_targets *targets, const struct wr_span *span);
/** After wr_wait_targets_close(). All zeroes for 0. */
struct wr_wait_target wr_wait_target(const struct wr_wait_targets *targets, uint32_t target);
/** Whether a thread has read requests from accepted connections. */
bool wr_wait_targets_serves(const struct wr_wait_targets *targets, uint32_t thread);
