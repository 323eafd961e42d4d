/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The history keeps every span of one recording, in 16 bytes each, because the critical path can be
 * found only when the end is known. Its numbers are the recording's own. All zeroes is an empty
 * history.
 */
#pragma once

#include "analysis/common/throttling.h"
#include "analysis/files/wait_targets.h"
#include "analysis/locks/lock_finder.h"

/**
 * The members that many spans have in common, which are stored once. It is compared as bytes, so it
 * has no padding.
 */
struct wr_span_kind {
	uint32_t comm, syscall_name;
	/** Numbers of the history's lock finder and of its targets, or 0. */
	uint32_t lock, target;
	/**
	 * The waking thread's id, or 0; and its name or the interrupt's. For a preemption, the name
	 * is that of the thread that took the CPU.
	 */
	uint32_t waker_thread, waker_name;
	/** A wr_state, a wr_bound and a wr_waker_kind. */
	uint8_t state, bound, waker_kind;
	uint8_t waker_inferred : 1, follows : 1;
	/** A signal ended it that it was not waiting for. So its waker is not its cause. */
	uint8_t cut_short : 6;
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

/** During a wait, its waker was last seen at `time` to end the same wait of another thread. */
struct wr_turn_before {
	size_t span;
	uint64_t time;
};

/** A thread asked for a child in vain, slept, and then found that one ended. */
struct wr_reaping {
	size_t span;
	uint32_t child;
};

/** One thread's spans and CPU samples, in the order of time. */
struct wr_thread_history {
	/** When the first span starts. */
	uint64_t start;
	WR_VEC(struct wr_kept_span) spans;
	/** By state: the kind of its last span. */
	uint32_t last_kinds[WR_STATE_COUNT];
	WR_VEC(struct wr_kept_tick) ticks;
	WR_VEC(struct wr_turn_before) turns_before;
	WR_VEC(struct wr_reaping) reapings;
	/** If its last call for a child found none: how many spans it had then, plus one. */
	size_t asked_in_vain;
	/** The last wait that a signal ended, plus one; and when its syscall returned. */
	size_t interrupted;
	uint64_t interrupted_at;
};

/** A thread let go of a lock that another was waiting for. */
struct wr_release {
	uint64_t time;
	uint32_t thread;
};

struct wr_releases {
	WR_VEC(struct wr_release) list;
	bool is_sorted;
};

struct wr_history {
	struct wr_scope *scope;
	/** By thread id. Complete after wr_history_close(). */
	WR_VEC(struct wr_thread_history) threads;
	struct wr_pool kinds;
	struct wr_lock_finder locks;
	struct wr_wait_targets targets;
	struct wr_throttling throttling;
	/** By lock: the releases that woke nobody. Those that did are among the spans. */
	WR_VEC(struct wr_releases) releases;

	/** By the waker's id. */
	WR_VEC(struct wr_latest_wakeups) latest;
	/** By chain: its place plus one, once that has been asked for. */
	WR_VEC(uint32_t) places;
};

void wr_history_attach(struct wr_history *history, struct wr_scope *scope);
/** Call this once the recording has been read. */
void wr_history_close(struct wr_history *history);
/** Whether a chain is where a language's runtime lets its own threads wait for work. */
bool wr_history_is_runtimes_rest(const struct wr_history *history, uint32_t chain);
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

static inline uint64_t wr_thread_history_length_of(const struct wr_thread_history *kept,
						   size_t span)
{
	return kept->spans.data[span].end - wr_thread_history_start_of(kept, span);
}

static inline const struct wr_span_kind *wr_history_kind(const struct wr_history *history,
							 uint32_t kind)
{
	return wr_pool_bytes(&history->kinds, kind);
}

static inline const struct wr_span_kind *wr_history_kind_of(const struct wr_history *history,
							    const struct wr_thread_history *kept,
							    size_t span)
{
	return wr_history_kind(history, kept->spans.data[span].kind);
}

static inline const struct wr_thread *wr_history_thread(const struct wr_history *history,
							uint32_t thread)
{
	return wr_timeline_thread(history->scope->timeline, thread);
}

/** Whether a span waits for a lock that has a holder. */
static inline bool wr_history_waits_for_holder(const struct wr_history *history,
					       const struct wr_span_kind *kind)
{
	return kind->lock && wr_lock_has_holder(wr_lock_finder_lock(&history->locks, kind->lock));
}

/**
 * Where in the program a chain is: a number that chains share if they go through the same
 * functions, whatever the kernel did for them. 0 if it has no user frames.
 */
uint32_t wr_history_place(struct wr_history *history, uint32_t chain);
