/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/plan.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "linux/task_state.h"

#define NO_CHAIN "/call-graph=no/"
/** The first kernels with switch records and sched_waking; and with paths in syscall events. */
#define SWITCH_RECORDS_SINCE WR_KERNEL(4, 3, 0)
#define PATHS_SINCE WR_KERNEL(6, 19, 0)
/** It depends on the architecture or adds little, so it is asked for only if tracefs shows it. */
#define IF_SEEN UINT32_MAX

/** The events without chains. Those of read and write are absent: they may carry the data. */
static const struct extra {
	const char *event;
	unsigned int needs;
	uint32_t since;
	/** It is only of use for its path. */
	bool for_path;
} extras[] = {
	{ "sched:sched_wakeup_new", NEED_WAKERS | NEED_CPU, IF_SEEN },
	{ "raw_syscalls:sys_enter", NEED_SYSCALLS | NEED_FILES },
	{ "raw_syscalls:sys_exit", NEED_SYSCALLS | NEED_FILES },
	{ "syscalls:sys_enter_openat", NEED_FILES, PATHS_SINCE, true },
	{ "syscalls:sys_enter_openat2", NEED_FILES, IF_SEEN, true },
	{ "syscalls:sys_enter_open", NEED_FILES, IF_SEEN, true },
	{ "syscalls:sys_enter_creat", NEED_FILES, IF_SEEN, true },
	{ "sock:inet_sock_set_state", NEED_FILES, WR_KERNEL(4, 16, 0) },
	{ "irq:irq_handler_entry", NEED_CPU },
	{ "irq:irq_handler_exit", NEED_CPU },
	{ "irq:softirq_entry", NEED_CPU },
	{ "irq:softirq_exit", NEED_CPU },
	{ "irq_vectors:local_timer_entry", NEED_CPU, IF_SEEN },
	{ "irq_vectors:local_timer_exit", NEED_CPU, IF_SEEN },
	{ "irq_vectors:reschedule_entry", NEED_CPU, IF_SEEN },
	{ "irq_vectors:reschedule_exit", NEED_CPU, IF_SEEN },
	{ "irq_vectors:call_function_entry", NEED_CPU, IF_SEEN },
	{ "irq_vectors:call_function_exit", NEED_CPU, IF_SEEN },
	{ "irq_vectors:call_function_single_entry", NEED_CPU, IF_SEEN },
	{ "irq_vectors:call_function_single_exit", NEED_CPU, IF_SEEN },
	{ "sched:sched_migrate_task", NEED_CPU, IF_SEEN },
};

void add_word(word_list *words, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	wr_vec_push(words, wr_vformat(format, args));
	va_end(args);
}

void free_words(word_list *words)
{
	wr_vec_each(word, words)
		free(*word);
	wr_vec_free(words);
}

static char *format_path(const struct offer *offer, const char *event)
{
	const int length = (int)strcspn(event, ":");

	return wr_format("%s/events/%.*s/%s/format", offer->tracefs, length, event,
			 event + length + 1);
}

bool offers_event(const struct offer *offer, const char *event)
{
	WR_AUTO_FREE char *path = format_path(offer, event);

	return access(path, R_OK) == 0;
}

static bool has_field(const struct offer *offer, const char *event, const char *declaration)
{
	if (!offer->tracefs)
		return false;

	WR_AUTO_FREE char *path = format_path(offer, event);
	WR_AUTO_FREE char *format = wr_read_file(path, WR_MIB, NULL);

	return format && strstr(format, declaration);
}

static bool is_since(const struct offer *offer, uint32_t version)
{
	return version != IF_SEEN && (!offer->kernel || offer->kernel >= version);
}

static bool has_event(const struct offer *offer, const char *event, uint32_t since)
{
	return offer->tracefs ? offers_event(offer, event) : is_since(offer, since);
}

bool offers_paths(const struct offer *offer)
{
	return offer->tracefs ? has_field(offer, "syscalls:sys_enter_openat", " __filename_val;")
			      : is_since(offer, PATHS_SINCE);
}

static bool switches_have_delays(const struct offer *offer)
{
	return has_field(offer, "sched:sched_switch", " delay;");
}

bool offers_filter(const struct offer *offer)
{
	return offer->reach == REACH_TRACEPOINTS &&
	       (switches_have_delays(offer) ||
		(offer->schedstats && has_event(offer, "sched:sched_stat_sleep", 0)));
}

static bool has_switch_records(const struct offer *offer)
{
	return !offer->old_perf && is_since(offer, SWITCH_RECORDS_SINCE);
}

bool plan_is_system_wide(const struct offer *offer, const struct wish *wish)
{
	// Without switch records, a thread's switch-in is only in another task's sched_switch.
	return wish->system_wide || wish->needs & (NEED_CPU | NEED_ALL_CPUS) ||
	       (!has_switch_records(offer) && offer->reach == REACH_TRACEPOINTS);
}

static void add_event(word_list *words, const char *event, const char *terms)
{
	add_word(words, "-e");
	add_word(words, "%s%s", event, terms);
}

static void add_filter(word_list *words, uint64_t min_wait)
{
	add_word(words, "--filter");
	add_word(words, "delay >= %" PRIu64, min_wait);
}

/**
 * A wait's chain is taken at its switch-out, when nobody knows how long it will be. So a filter
 * can only save the wakers' chains, by taking them from events that tell the length.
 */
static void plan_scheduler(word_list *words, const struct offer *offer, const struct wish *wish)
{
	const bool filters = wish->min_wait && offers_filter(offer);
	const bool filters_switches = filters && switches_have_delays(offer);
	const char *wakeup = has_event(offer, "sched:sched_waking", SWITCH_RECORDS_SINCE)
				     ? "sched:sched_waking"
				     : "sched:sched_wakeup";

	add_event(words, "sched:sched_switch", "");
	if (filters_switches)
		add_filter(words, wish->min_wait);
	if (wish->needs & (NEED_WAKERS | NEED_CPU))
		add_event(words, wakeup, filters ? NO_CHAIN : "");
	if (filters && !filters_switches) {
		add_event(words, "sched:sched_stat_sleep", "");
		add_filter(words, wish->min_wait);
		add_event(words, "sched:sched_stat_blocked", "");
		add_filter(words, wish->min_wait);
	}
}

static void plan_extras(word_list *words, const struct offer *offer, const struct wish *wish)
{
	const bool has_paths = wish->needs & NEED_FILES && offers_paths(offer);

	for (const struct extra *extra = extras; extra < extras + WR_COUNT(extras); extra++) {
		const bool is_raw = wr_starts_with(extra->event, "raw_syscalls:");
		const bool in_reach =
			offer->reach == REACH_TRACEPOINTS || is_raw || extra->for_path;

		if (!(extra->needs & wish->needs) || !in_reach || (extra->for_path && !has_paths) ||
		    !has_event(offer, extra->event, extra->since))
			continue;
		add_event(words, extra->event, NO_CHAIN);
		// Else each write of perf's would give it more to write.
		if (is_raw && plan_is_system_wide(offer, wish))
			add_word(words, "--exclude-perf");
	}
	if (offer->path_probe && offer->reach == REACH_TRACEPOINTS)
		add_event(words, offer->path_probe, NO_CHAIN);
}

void plan_events(word_list *words, const struct offer *offer, const struct wish *wish)
{
	const bool sees_kernel = offer->reach < REACH_SWITCH_RECORDS;

	if (offer->reach == REACH_TRACEPOINTS)
		plan_scheduler(words, offer, wish);
	else
		add_event(words, sees_kernel ? "context-switches/period=1/" : "dummy:u", "");
	if (offer->reach <= REACH_OWN_SYSCALLS)
		plan_extras(words, offer, wish);
	if (wish->needs & NEED_WALL)
		add_event(words, "cpu-clock/freq=499/", sees_kernel ? "" : "u");
	if (has_switch_records(offer))
		add_word(words, "--switch-events");
	if (sees_kernel || wish->needs & NEED_WALL) {
		add_word(words, "--call-graph");
		add_word(words, "%s", wish->light ? "fp" : "dwarf");
	}
}
