/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/plan/plan.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "linux/task_state.h"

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

char *wr_offered_format(const struct wr_offer *offer, const char *event)
{
	WR_AUTO_FREE char *path = format_path(offer, event);

	return wr_read_file(path, WR_MIB, NULL);
}

static bool has_field(const struct wr_offer *offer, const char *event, const char *declaration)
{
	if (!offer->tracefs)
		return false;

	WR_AUTO_FREE char *format = wr_offered_format(offer, event);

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

static void add(struct wr_plan *plan, struct wr_planned_event event)
{
	plan->events[plan->count++] = event;
}

/**
 * A wait's chain is taken at its switch-out, when nobody knows how long it will be. So a filter
 * can only save the wakers' chains, by taking them from events that tell the length.
 */
static void plan_scheduler(struct wr_plan *plan, const struct wr_offer *offer,
			   const struct wr_wish *wish)
{
	const bool filters = wish->min_wait && wr_offers_filter(offer);
	const bool filters_switches = filters && switches_have_delays(offer);
	const char *wakeup = has_event(offer, "sched:sched_waking", SWITCH_RECORDS_SINCE)
				     ? "sched:sched_waking"
				     : "sched:sched_wakeup";

	add(plan, (struct wr_planned_event){ "sched:sched_switch", true,
					     filters_switches ? wish->min_wait : 0 });
	if (wish->needs & (WR_NEED_WAKERS | WR_NEED_CPU))
		add(plan, (struct wr_planned_event){ wakeup, !filters });
	if (filters && !filters_switches) {
		add(plan,
		    (struct wr_planned_event){ "sched:sched_stat_sleep", true, wish->min_wait });
		add(plan,
		    (struct wr_planned_event){ "sched:sched_stat_blocked", true, wish->min_wait });
	}
}

static void plan_extras(struct wr_plan *plan, const struct wr_offer *offer,
			const struct wr_wish *wish)
{
	const bool has_paths = wish->needs & WR_NEED_FILES && wr_offers_paths(offer);

	_Static_assert(WR_COUNT(extras) + 8 <= WR_MOST_PLANNED, "a plan must have room for all");
	for (const struct extra *extra = extras; extra < extras + WR_COUNT(extras); extra++) {
		const bool is_raw = wr_starts_with(extra->event, "raw_syscalls:");
		const bool in_reach =
			offer->reach == WR_REACH_TRACEPOINTS || is_raw || extra->for_path;

		// If the recorder's own syscalls were recorded, each write would give it more to
		// write.
		if (extra->needs & wish->needs && in_reach && (has_paths || !extra->for_path) &&
		    has_event(offer, extra->event, extra->since))
			add(plan, (struct wr_planned_event){
					  extra->event,
					  .spares_recorder =
						  is_raw && wr_plan_is_system_wide(offer, wish) });
	}
	if (offer->path_probe && offer->reach == WR_REACH_TRACEPOINTS)
		add(plan, (struct wr_planned_event){ offer->path_probe });
	plan->has_data = wish->needs & WR_NEED_FILES;
	if (plan->has_data)
		add(plan, (struct wr_planned_event){ WR_MAJOR_FAULTS });
}

struct wr_plan wr_plan_make(const struct wr_offer *offer, const struct wr_wish *wish)
{
	const bool sees_kernel = offer->reach < WR_REACH_SWITCH_RECORDS;
	struct wr_plan plan = { .has_switch_records = has_switch_records(offer) };

	if (offer->reach == WR_REACH_TRACEPOINTS)
		plan_scheduler(&plan, offer, wish);
	else
		add(&plan,
		    (struct wr_planned_event){ sees_kernel ? WR_SWITCH_COUNTER : WR_DUMMY_EVENT,
					       sees_kernel, .user_only = !sees_kernel });
	if (offer->reach <= WR_REACH_OWN_SYSCALLS)
		plan_extras(&plan, offer, wish);
	if (wish->needs & WR_NEED_WALL)
		add(&plan,
		    (struct wr_planned_event){ WR_CPU_CLOCK, true, .user_only = !sees_kernel });
	return plan;
}

char *wr_plan_filter(const struct wr_planned_event *event)
{
	return wr_format("delay >= %" PRIu64, event->least_delay);
}

static void add_event_option(wr_words *words, const struct wr_planned_event *event)
{
	const char *name = event->name, *user = event->user_only ? "u" : "";

	wr_words_add(words, "-e");
	if (strchr(name, ':'))
		wr_words_add(words, "%s%s", name, event->has_chain ? "" : "/call-graph=no/");
	else if (wr_equal(name, WR_DUMMY_EVENT))
		wr_words_add(words, "%s:%s", name, user);
	else if (wr_equal(name, WR_CPU_CLOCK))
		wr_words_add(words, "%s/freq=%d/%s", name, WR_CLOCK_FREQUENCY, user);
	else
		wr_words_add(words, "%s/period=1%s/", name,
			     event->has_chain ? "" : ",call-graph=no");
}

void wr_plan_events(wr_words *words, const struct wr_offer *offer, const struct wr_wish *wish)
{
	const struct wr_plan plan = wr_plan_make(offer, wish);
	bool has_chains = false;

	for (const struct wr_planned_event *event = plan.events; event < plan.events + plan.count;
	     event++) {
		WR_AUTO_FREE char *filter = wr_plan_filter(event);

		add_event_option(words, event);
		has_chains |= event->has_chain;
		if (event->least_delay) {
			wr_words_add(words, "--filter");
			wr_words_add(words, "%s", filter);
		}
		if (event->spares_recorder)
			wr_words_add(words, "--exclude-perf");
		if (wr_equal(event->name, WR_MAJOR_FAULTS))
			wr_words_add(words, "-d");
	}
	if (plan.has_switch_records)
		wr_words_add(words, "--switch-events");
	if (has_chains) {
		wr_words_add(words, "--call-graph");
		wr_words_add(words, "%s", wish->light ? "fp" : "dwarf");
	}
}
