/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which waits are idle: those of a thread that has nothing to do, and waits for work.
 *
 * Some say so themselves, as accept() and pause() do. Others never are: a wait for a disk, a lock's
 * holder, or a peer's answer. A wait on a condition variable, a pipe or a child may be either, and
 * there the rule is that a thread has one place at which it waits for work. A plain sleep is idle
 * only in a ticker, a lone thread that does hardly anything else.
 *
 * Set the first three members, and zero the rest.
 */
#pragma once

#include "analysis/why/rules/causes.h"
#include "analysis/why/rules/queueing.h"

/** What a wait says of itself. */
enum wr_purpose {
	WR_PURPOSE_WORK = 1,
	WR_PURPOSE_SLEEP,
	/** Either work or idleness. */
	WR_PURPOSE_UNCLEAR,
	WR_PURPOSE_IDLENESS,
};

struct wr_idleness {
	struct wr_history *history;
	struct wr_causes *causes;
	struct wr_queueing *queueing;
	/** From a kind of span and a chain to their wr_purpose. */
	struct wr_map purposes;
	/** Has a value for each thread and place at which that thread is idle. */
	struct wr_map idle_places;
};

/** By the kind of a span that is asleep, and its chain. This does not depend on other waits. */
enum wr_purpose wr_purpose_of(struct wr_idleness *idleness, uint32_t kind, uint32_t chain);
/** Find the places at which each thread is idle. */
void wr_idleness_judge(struct wr_idleness *idleness);
/** After that: whether a span is idle. The time in the run queue after an idle wait is not. */
bool wr_is_idle(struct wr_idleness *idleness, uint32_t thread, size_t span);
void wr_idleness_free(struct wr_idleness *idleness);
