/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The history keeps every span of one recording, in 16 bytes each, because the critical path can be
 * found only when the end is known. Its numbers are the recording's own. All zeroes is an empty
 * history.
 */
#pragma once

#include "analysis/locks/lock_finder.h"

/**
 * The members that many spans have in common, which are stored once. It is compared as bytes, so it
 * has no padding.
 */
struct wr_span_kind {
	uint32_t comm, syscall_name;
	/** A number of the history's lock finder, or 0. */
	uint32_t lock;
	/** The waking thread's id, or 0; and its name or the interrupt's. */
	uint32_t waker_thread, waker_name;
	/** A wr_state, a wr_bound and a wr_waker_kind. */
	uint8_t state, bound, waker_kind;
	uint8_t waker_inferred : 1, follows : 7;
};

/** A span, which starts where the one before it ends. `kind` is for wr_history_kind(). */
struct wr_kept_span {
	uint64_t end;
	uint32_t chain, kind;
};

struct wr_kept_tick {
	uint64_t time, weight;
	uint32_t comm, chain;
};

/** One thread's spans and CPU samples, in the order of time. */
struct wr_thread_history {
	/** When the first span starts. */
	uint64_t start;
	WR_VEC(struct wr_kept_span) spans;
	WR_VEC(struct wr_kept_tick) ticks;
};

struct wr_history {
	struct wr_scope *scope;
	/** By thread id. Complete after wr_history_close(). */
	WR_VEC(struct wr_thread_history) threads;
	struct wr_pool kinds;
	struct wr_lock_finder locks;
};

void wr_history_attach(struct wr_history *history, struct wr_scope *scope);
/** Call this once the recording has been read. */
void wr_history_close(struct wr_history *history);
/** Makes it empty again. */
void wr_history_free(struct wr_history *history);

/** The first span that ends after `time`; the count of spans if there is none. */
size_t wr_thread_history_span_at(const struct wr_thread_history *kept, uint64_t time);
/** The first tick at or after `time`; the count of ticks if there is none. */
size_t wr_thread_history_tick_at(const struct wr_thread_history *kept, uint64_t time);

static inline uint64_t wr_thread_history_start_of(const struct wr_thread_history *kept, size_t span)
{
	return span ? kept->spans.data[span - 1].end : kept->start;
}

static inline const struct wr_span_kind *wr_history_kind(const struct wr_history *history,
							 uint32_t kind)
{
	return wr_pool_bytes(&history->kinds, kind);
}
