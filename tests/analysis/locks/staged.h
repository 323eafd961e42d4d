/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The locks view of what was played on the stage. */
#pragma once

#include "analysis/why/stage.h"

#define STAGED "--symfs root " BUILT

enum {
	FIRST = 101,
	SECOND = 102,
	THIRD = 103,
	LOCK = 0x5000,
	OTHER_LOCK = 0x6000,
	THIRD_LOCK = 0x8000,
	FUTEX_WAIT_PRIVATE = 0x80,
	FUTEX_WAKE_PRIVATE = 0x81,
};

/** APP starts three threads, "t-1" to "t-3", with `start_thread` or `start_process`. */
static inline void start_three(void (*start)(double, int32_t, int32_t, const char *))
{
	raise_curtain();
	for (int32_t tid = FIRST; tid <= THIRD; tid++)
		start(1, APP, tid, text("t-%d", tid - APP));
}

/** The recording ends at 100 ms. */
static inline struct table locks_at_end(void)
{
	why_while_running("");
	return csv("locks " STAGED);
}

/** After that. */
static inline const char *locks_text(void)
{
	return waitreport("locks " STAGED).out;
}

static inline uint64_t ms_where(struct table rows, const char *column, const char *value)
{
	return total(where(rows, column, value), "total_ns") / WR_MS;
}

static inline uint64_t ms_contended(struct table rows)
{
	return ms_where(rows, "idle", "false");
}
