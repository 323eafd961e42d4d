/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The words for states, bounds and endings that every output shares. */
#include "model/span.h"

static const char *word(const char *const *words, size_t count, unsigned int index)
{
	return index < count ? words[index] : NULL;
}

const char *wr_state_name(enum wr_state state)
{
	static const char *const words[WR_STATE_COUNT] = {
		"running", "sleep",   "blocked",  "iowait",    "stopped",
		"idle",    "waiting", "runqueue", "preempted", "unknown",
	};

	return word(words, WR_COUNT(words), state);
}

const char *wr_bound_name(enum wr_bound bound)
{
	static const char *const words[] = { "exact", "at-most", "at-least" };

	return word(words, WR_COUNT(words), bound);
}

const char *wr_ending_name(enum wr_ending ending)
{
	static const char *const words[] = { "wakeup", "switch-in", "next-event", "end" };

	return word(words, WR_COUNT(words), ending);
}

const char *wr_waker_kind_name(enum wr_waker_kind kind)
{
	static const char *const words[] = { "unknown", "thread", "timer", "device", "softirq" };

	return word(words, WR_COUNT(words), kind);
}
