/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When a pool has too few workers, a request lies ready while they serve others. No event shows the
 * queue, but the answers do: during the client's wait, the worker that will answer it first answers
 * other clients, which wait at the same place but each for an answer of its own.
 *
 *     client A    |------ waits ------|
 *     client B        |----------- waits -----------|
 *     worker      |----- A's job -----|-- B's job --|
 *     B is queued     |---------------|
 *
 * Set `history`, which must be closed, and zero the rest.
 */
#pragma once

#include "analysis/why/history.h"

struct wr_queueing {
	struct wr_history *history;
	/** From a waker and a chain, to 1 if it serves those who wait there, and to 2 if not. */
	struct wr_map verdicts;
};

/** Until when a wait's request was queued behind those of others; 0 if it was not. */
uint64_t wr_queued_until(struct wr_queueing *queueing, uint32_t thread, size_t span);
void wr_queueing_free(struct wr_queueing *queueing);
