/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The planner turns a wish (what a recording should tell) and an offer (what a kernel has, and
 * lets us see) into a list of events, or into options of `perf record`. The recorder plans for this
 * machine's kernel. A view that advises on a better recording plans for the kernel that made the
 * one it was given.
 */
#pragma once

#include "base/words.h"
#include "model/wish.h"

/** How much of the kernel may be seen. Each is a step down from the one before. */
enum wr_reach {
	/** Every tracepoint. */
	WR_REACH_TRACEPOINTS,
	/** The same as the next, and the syscall tracepoints of one's own threads. */
	WR_REACH_OWN_SYSCALLS,
	/** The counter of context switches, whose samples give each wait a chain. */
	WR_REACH_SWITCH_COUNTER,
	/** Only the records of when threads went on and off a CPU. */
	WR_REACH_SWITCH_RECORDS,
	WR_REACH_NOTHING,
};

/** What a kernel and its perf can record. All zeroes stands for current ones, used by root. */
struct wr_offer {
	/** A WR_KERNEL number, or 0 for a current kernel. */
	uint32_t kernel;
	/** Where to look events up. If it is NULL, they follow from the kernel's version. */
	const char *tracefs;
	enum wr_reach reach;
	/** perf is too old to have --switch-events. */
	bool old_perf;
	/** The scheduler keeps statistics, so sched_stat_sleep and sched_stat_blocked fire. */
	bool schedstats;
	/** The event of a probe that fetches paths, such as "waitreport:path_7"; or NULL. */
	const char *path_probe;
};

/** Whether it has a tracepoint such as "sched:sched_waking". The offer must have a tracefs. */
bool wr_offers_event(const struct wr_offer *offer, const char *event);
/** The text of its format, for the caller to free; or NULL, with errno. */
char *wr_offered_format(const struct wr_offer *offer, const char *event);
/** Whether its syscall events carry paths. */
bool wr_offers_paths(const struct wr_offer *offer);
/** Whether it has an event that the kernel can filter by the length of a wait. */
bool wr_offers_filter(const struct wr_offer *offer);

/** Whether all CPUs must be recorded to meet the wish. */
bool wr_plan_is_system_wide(const struct wr_offer *offer, const struct wr_wish *wish);
/** The events that are no tracepoints, by perf's names. */
#define WR_SWITCH_COUNTER "context-switches"
#define WR_DUMMY_EVENT "dummy"
#define WR_MAJOR_FAULTS "major-faults"
#define WR_CPU_CLOCK "cpu-clock"

enum {
	/** More than any plan has. */
	WR_MOST_PLANNED = 32,
	/** CPU samples a second. An odd number keeps them out of step with timers. */
	WR_CLOCK_FREQUENCY = 499,
};

struct wr_planned_event {
	/** Such as "sched:sched_switch". It lives as long as the offer. */
	const char *name;
	bool has_chain;
	/** If not 0, it is wanted only where its `delay` is at least this. */
	uint64_t least_delay;
	/** It must not fire in the kernel; or for the recorder's own threads. */
	bool user_only, spares_recorder;
};

struct wr_plan {
	struct wr_planned_event events[WR_MOST_PLANNED];
	size_t count;
	bool has_switch_records;
	/** The addresses of faults, and the mappings of data. */
	bool has_data;
};

/** Which events to record. It does not say whom to record. */
struct wr_plan wr_plan_make(const struct wr_offer *offer, const struct wr_wish *wish);
/** The filter for the tracepoint's `least_delay`, for the caller to free. */
char *wr_plan_filter(const struct wr_planned_event *event);
/** Add the same plan as options of `perf record`. */
void wr_plan_events(wr_words *words, const struct wr_offer *offer, const struct wr_wish *wish);
