/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/plan/plan.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "linux/task_state.h"

#define NO_CHAIN "/call-graph=no/"
/** The first kernels with switch records and sched_waking; and with paths in syscall events. */
#define SWITCH_RECORDS_SINCE WR_KERNEL(4, 3, 0)
#define PATHS_SINCE WR_KERNEL(6, 19, 0)
/** In place of a version: ask only if tracefs shows the event, as not every machine has it. */
#define IF_SEEN UINT32_MAX

/**
 * The events that are recorded without chains. The tracepoints of read and write must never be
 * added here, because they may carry the program's data.
 */
static const struct extra {
	const char *event;
	/** It is recorded if the wish has any of these. */
	unsigned int needs;
	/** The first kernel that has it. This decides where there is no tracefs to look in. */
	uint32_t since;
	/** It is of use only on a kernel whose syscall events carry paths. */
	bool for_path;
} extras[] = {
	{ "sched:sched_wakeup_new", WR_NEED_WAKERS | WR_NEED_CPU, IF_SEEN },
	{ "raw_syscalls:sys_enter", WR_NEED_SYSCALLS | WR_NEED_FILES },
	{ "raw_syscalls:sys_exit", WR_NEED_SYSCALLS | WR_NEED_FILES },
	{ "syscalls:sys_enter_openat", WR_NEED_FILES, PATHS_SINCE, true },
	{ "syscalls:sys_enter_openat2", WR_NEED_FILES, IF_SEEN, true },
	{ "syscalls:sys_enter_open", WR_NEED_FILES, IF_SEEN, true },
	{ "syscalls:sys_enter_creat", WR_NEED_FILES, IF_SEEN, true },
	{ "sock:inet_sock_set_state", WR_NEED_FILES, WR_KERNEL(4, 16, 0) },
	{ "irq:irq_handler_entry", WR_NEED_CPU },
	{ "irq:irq_handler_exit", WR_NEED_CPU },
	{ "irq:softirq_entry", WR_NEED_CPU },
	{ "irq:softirq_exit", WR_NEED_CPU },
	{ "irq_vectors:local_timer_entry", WR_NEED_CPU, IF_SEEN },
	{ "irq_vectors:local_timer_exit", WR_NEED_CPU, IF_SEEN },
	{ "irq_vectors:reschedule_entry", WR_NEED_CPU, IF_SEEN },
	{ "irq_vectors:reschedule_exit", WR_NEED_CPU, IF_SEEN },
	{ "irq_vectors:call_function_entry", WR_NEED_CPU, IF_SEEN },
	{ "irq_vectors:call_function_exit", WR_NEED_CPU, IF_SEEN },
	{ "irq_vectors:call_function_single_entry", WR_NEED_CPU, IF_SEEN },
	{ "irq_vectors:call_function_single_exit", WR_NEED_CPU, IF_SEEN },
	{ "sched:sched_migrate_task", WR_NEED_CPU, IF_SEEN },
};

static char *format_path(const struct wr_offer *offer, const char *event)
{
	const int length = (int)strcspn(event, ":");

	return wr_format("%s/events/%.*s/%s/format", offer->tracefs, length, event,
			 event + length + 1);
}

bool wr_offers_event(const struct wr_offer *offer, const char *event)
{
	WR_AUTO_FREE char *path = format_path(offer, event);

	return access(path, R_OK) == 0;
}

static bool has_field(const struct wr_offer *offer, const char *event, const char *declaration)
{
	if (!offer->tracefs)
		return false;

	WR_AUTO_FREE char *path = format_path(offer, event);
	WR_AUTO_FREE char *format = wr_read_file(path, WR_MIB, NULL);

	return format && strstr(format, declaration);
}

static bool is_since(const struct wr_offer *offer, uint32_t version)
{
	return version != IF_SEEN && (!offer->kernel || offer->kernel >= version);
}

static bool has_event(const struct wr_offer *offer, const char *event, uint32_t since)
{
	return offer->tracefs ? wr_offers_event(offer, event) : is_since(offer, since);
}

bool wr_offers_paths(const struct wr_offer *offer)
{
	return offer->tracefs ? has_field(offer, "syscalls:sys_enter_openat", " __filename_val;")
			      : is_since(offer, PATHS_SINCE);
}

static bool switches_have_delays(const struct wr_offer *offer)
{
	return has_field(offer, "sched:sched_switch", " delay;");
}

bool wr_offers_filter(const struct wr_offer *offer)
{
	return offer->reach == WR_REACH_TRACEPOINTS &&
	       (switches_have_delays(offer) ||
		(offer->schedstats && has_event(offer, "sched:sched_stat_sleep", 0)));
}

static bool has_switch_records(const struct wr_offer *offer)
{
	return !offer->old_perf && is_since(offer, SWITCH_RECORDS_SINCE);
}

bool wr_plan_is_system_wide(const struct wr_offer *offer, const struct wr_wish *wish)
{
	// Without switch records, a thread's switch-in is only in another task's sched_switch.
	return wish->system_wide || wish->needs & (WR_NEED_CPU | WR_NEED_ALL_CPUS) ||
	       (!has_switch_records(offer) && offer->reach == WR_REACH_TRACEPOINTS);
}

static void add_event(wr_words *words, const char *event, const char *terms)
{
	wr_words_add(words, "-e");
	wr_words_add(words, "%s%s", event, terms);
}

static void add_filter(wr_words *words, uint64_t min_wait)
{
	wr_words_add(words, "--filter");
	wr_words_add(words, "delay >= %" PRIu64, min_wait);
}

/**
 * A wait's chain is taken at its switch-out, when nobody knows how long it will be. So a filter
 * can only save the wakers' chains, by taking them from events that tell the length.
 */
static void plan_scheduler(wr_words *words, const struct wr_offer *offer,
			   const struct wr_wish *wish)
{
	const bool filters = wish->min_wait && wr_offers_filter(offer);
	const bool filters_switches = filters && switches_have_delays(offer);
	const char *wakeup = has_event(offer, "sched:sched_waking", SWITCH_RECORDS_SINCE)
				     ? "sched:sched_waking"
				     : "sched:sched_wakeup";

	add_event(words, "sched:sched_switch", "");
	if (filters_switches)
		add_filter(words, wish->min_wait);
	if (wish->needs & (WR_NEED_WAKERS | WR_NEED_CPU))
		add_event(words, wakeup, filters ? NO_CHAIN : "");
	if (filters && !filters_switches) {
		add_event(words, "sched:sched_stat_sleep", "");
		add_filter(words, wish->min_wait);
		add_event(words, "sched:sched_stat_blocked", "");
		add_filter(words, wish->min_wait);
	}
}

static void plan_extras(wr_words *words, const struct wr_offer *offer, const struct wr_wish *wish)
{
	const bool has_paths = wish->needs & WR_NEED_FILES && wr_offers_paths(offer);

	for (const struct extra *extra = extras; extra < extras + WR_COUNT(extras); extra++) {
		const bool is_raw = wr_starts_with(extra->event, "raw_syscalls:");
		const bool in_reach =
			offer->reach == WR_REACH_TRACEPOINTS || is_raw || extra->for_path;

		if (!(extra->needs & wish->needs) || !in_reach || (extra->for_path && !has_paths) ||
		    !has_event(offer, extra->event, extra->since))
			continue;
		add_event(words, extra->event, NO_CHAIN);
		// If perf's own syscalls were recorded, each write would give it more to write.
		if (is_raw && wr_plan_is_system_wide(offer, wish))
			wr_words_add(words, "--exclude-perf");
	}
	if (offer->path_probe && offer->reach == WR_REACH_TRACEPOINTS)
		add_event(words, offer->path_probe, NO_CHAIN);
	// -d gives a fault its address, and records which files are mapped as data.
	if (wish->needs & WR_NEED_FILES) {
		add_event(words, "major-faults", "/period=1,call-graph=no/");
		wr_words_add(words, "-d");
	}
}

void wr_plan_events(wr_words *words, const struct wr_offer *offer, const struct wr_wish *wish)
{
	const bool sees_kernel = offer->reach < WR_REACH_SWITCH_RECORDS;

	if (offer->reach == WR_REACH_TRACEPOINTS)
		plan_scheduler(words, offer, wish);
	else
		add_event(words, sees_kernel ? "context-switches/period=1/" : "dummy:u", "");
	if (offer->reach <= WR_REACH_OWN_SYSCALLS)
		plan_extras(words, offer, wish);
	if (wish->needs & WR_NEED_WALL)
		add_event(words, "cpu-clock/freq=499/", sees_kernel ? "" : "u");
	if (has_switch_records(offer))
		wr_words_add(words, "--switch-events");
	if (sees_kernel || wish->needs & WR_NEED_WALL) {
		wr_words_add(words, "--call-graph");
		wr_words_add(words, "%s", wish->light ? "fp" : "dwarf");
	}
}
