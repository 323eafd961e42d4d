/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A recording's spans, and their description as text. Results live until the test ends. */
#pragma once

#include "base/vec.h"
#include "support/at.h"
#include "support/suite.h"
#include "waitreport/waitreport.h"

struct span {
	uint64_t start, end;
	int32_t pid, tid;
	enum wr_state state;
	enum wr_bound bound;
	enum wr_ending ended_by;
	const char *comm;
	/** Outermost first, joined by ';'. */
	const char *chain;
	/** What ended a wait, where the test's rig asked for that: "child 101", "timer inferred".
	 */
	const char *waker;
	/** The name of a wait's syscall, where the rig asked for that. */
	const char *syscall;
};

struct spans {
	WR_VEC(struct span) all;
	/** One on each line. */
	const char *warnings;
	/** From the timeline's rig only: all syscalls with their first arguments, as in
	 * "execve read(0x3)"; and whether a PID namespace was found. */
	const char *syscalls;
	bool pid_namespace;
};

/** Read through the public API. Fails the test if the spans of a tid overlap or are out of order.
 */
struct spans read_spans(const char *const *paths, size_t count, const struct wr_options *options);
/** The check that read_spans() makes, for spans that were got in another way. */
void assert_in_order(const struct spans *spans);

static inline bool is_wait(enum wr_state state)
{
	return state != WR_STATE_RUNNING && state != WR_STATE_UNKNOWN;
}

/**
 * A span as text, with times in milliseconds after ORIGIN: "running 0..10". A wait also has its
 * bound unless that is exact, and its ending: "sleep 10..30.5 at-most next-event".
 */
const char *describe_span(const struct span *span);
/** All of a thread's spans, joined by ", ". Neighbours that are both running or unknown are one. */
const char *life_of(struct spans spans, int32_t tid);
/** Only its waits. */
const char *waits_of(struct spans spans, int32_t tid);
/** A thread's `index`th wait, which must exist. */
const struct span *nth_wait(struct spans spans, int32_t tid, size_t index);

/** ck_assert_str_eq() for long texts that are best compared one above the other. */
#define assert_spans(actual, expected) assert_spans_at(__FILE__, __LINE__, actual, expected)

static inline void assert_spans_at(const char *file, int line, const char *actual,
				   const char *expected)
{
	if (!wr_equal(actual, expected))
		fail_at(file, line, "\n     got: %s\nexpected: %s", actual, expected);
}
