/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From what a recording should tell, and what a kernel offers, to the options of `perf record`.
 * The kernel is this machine's for `waitreport record`, and a recording's for a view's advice.
 */
#pragma once

#include "base/vec.h"

/** What a recording should be able to tell. Each includes exact waits with their chains. */
enum need {
	NEED_WAITS = 1 << 0,
	NEED_WAKERS = 1 << 1,
	NEED_SYSCALLS = 1 << 2,
	/** Paths and socket addresses. */
	NEED_FILES = 1 << 3,
	/** Every CPU's switches and interrupts. */
	NEED_CPU = 1 << 4,
	/** CPU samples. */
	NEED_WALL = 1 << 5,
	/** Wake-ups by timers, devices and tasks that are not recorded. */
	NEED_ALL_CPUS = 1 << 6,
};

/** How much of the kernel may be seen. Each is a step down from the one before. */
enum reach {
	REACH_TRACEPOINTS,
	/** The switch counter's chains, and the syscall tracepoints of one's own tasks. */
	REACH_OWN_SYSCALLS,
	REACH_SWITCH_COUNTER,
	REACH_SWITCH_RECORDS,
	REACH_NOTHING,
};

struct offer {
	/** A WR_KERNEL number; 0 stands for a current kernel. */
	uint32_t kernel;
	/** Where to look events up. If it is NULL, they follow from the version. */
	const char *tracefs;
	enum reach reach;
	/** perf has no --switch-events. */
	bool old_perf;
	/** sched_stat_sleep and its kin fire. */
	bool schedstats;
	/** A probe that fetches paths, such as "waitreport:path_7"; or NULL. */
	const char *path_probe;
};

struct wish {
	/** Bits of `enum need`. */
	unsigned int needs;
	bool system_wide;
	/** Frame pointers instead of stack dumps. */
	bool light;
	/** Shorter waits may lose what a filter in the kernel can save. */
	uint64_t min_wait;
};

/** Strings that it owns. */
typedef WR_VEC(char *) word_list;

void add_word(word_list *words, const char *format, ...) WR_PRINTF(2, 3);
void free_words(word_list *words);

/** Whether it has a tracepoint such as "sched:sched_waking". Only for an offer with a tracefs. */
bool offers_event(const struct offer *offer, const char *event);
/** Whether its syscall events carry paths. */
bool offers_paths(const struct offer *offer);
/** Whether it has an event that a wait's length can filter. */
bool offers_filter(const struct offer *offer);

/** Whether all CPUs must be recorded. */
bool plan_is_system_wide(const struct offer *offer, const struct wish *wish);
/** Add the options that say what to record, but not whom. */
void plan_events(word_list *words, const struct offer *offer, const struct wish *wish);
