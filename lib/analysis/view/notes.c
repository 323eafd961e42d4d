/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/view/notes.h"

#include <inttypes.h>

char *wr_advice(const struct wr_reading *reading, unsigned int needs)
{
	return reading->advise(&reading->scope, needs);
}

struct wr_error *wr_refuse(const struct wr_reading *reading, unsigned int needs,
			   const char *problem)
{
	WR_AUTO_FREE char *line = wr_advice(reading, needs);
	const char *no_events = reading->scope.description->why_no_events;

	// The line is then one of our own recorder's already.
	if (reading->scope.description->snapshot)
		return wr_error_create("%s %s; record with: %s", reading->name, problem, line);
	return wr_error_create("%s %s; use `waitreport record%s%s`, or record with: %s",
			       reading->name, no_events ? no_events : problem,
			       needs & WR_NEED_CPU        ? " --cpu"
			       : needs & WR_NEED_ALL_CPUS ? " -a"
							  : "",
			       needs & WR_NEED_WALL ? " --wall" : "", line);
}

void wr_note_lack(struct wr_reading *reading, unsigned int needs, const char *lack)
{
	WR_AUTO_FREE char *line = wr_advice(reading, needs);

	wr_note(&reading->diag, "%s; record with: %s", lack, line);
}

struct wr_word wr_note_duration(const struct wr_reading *reading, uint64_t ns)
{
	return wr_duration_text(ns, reading->settings->exact_times);
}

bool wr_scope_has_waits(const struct wr_scope *scope)
{
	return wr_has_waits(scope->contents);
}

struct wr_error *wr_need_waits(const struct wr_reading *reading, unsigned int needs)
{
	if (wr_scope_has_waits(&reading->scope))
		return NULL;
	return wr_refuse(reading, WR_NEED_WAITS | needs,
			 reading->scope.contents->syscalls
				 ? "has syscalls, but no scheduler events to tell waiting by"
				 : "has no events about waiting");
}

static void note_queue_time(struct wr_reading *reading)
{
	const struct wr_timeline_facts *facts = reading->scope.facts;
	WR_AUTO_FREE char *line = reading->scope.description->snapshot
					  ? wr_strdup("waitreport record -a")
					  : wr_advice(reading, WR_NEED_WAKERS | WR_NEED_ALL_CPUS);
	const bool has_all = facts->system_wide && reading->scope.contents->wakeups;
	uint64_t sleeps = 0;

	for (unsigned int state = 0; state < WR_STATE_COUNT; state++)
		sleeps += wr_is_asleep(state) ? reading->summary.states[state].count : 0;
	wr_note(&reading->diag,
		"%" PRIu64 " of %" PRIu64 " sleeps have no recorded wake-up, so they include their "
		"time in the run queue%s%s",
		reading->summary.with_queue_time, sleeps,
		has_all ? "" : "; to tell the two apart, record with: ", has_all ? "" : line);
}

struct wr_error *wr_check_waits(struct wr_reading *reading)
{
	const struct wr_summary *summary = &reading->summary;
	const struct wr_scope *scope = &reading->scope;
	WR_AUTO_FREE char *line = wr_advice(reading, WR_NEED_WAITS);

	if (!summary->waits_in_recording && !scope->facts->has_switch_outs)
		return wr_refuse(reading, WR_NEED_WAITS,
				 scope->contents->delays
					 ? "has no waits: sched_stat_sleep needs `sysctl "
					   "kernel.sched_schedstats=1`, and -a on current kernels"
					 : "has no waits in it");
	if (summary->unended && !scope->facts->has_switch_ins)
		wr_note(&reading->diag,
			"%" PRIu64 " of %" PRIu64 " waits have no recorded end, so their times are "
			"upper bounds (at-most); for exact ones, record with: %s",
			summary->unended, wr_summary_waits(summary), line);
	if (summary->with_queue_time)
		note_queue_time(reading);
	if (summary->summed)
		wr_note(&reading->diag,
			"--off-cpu keeps only sums of most waits, without their number or "
			"their times; each sum counts as one wait that starts at 0");
	return NULL;
}

void wr_note_throttling(struct wr_reading *reading, const struct wr_throttling *throttling)
{
	WR_AUTO_FREE char *sign = wr_throttling_signs_text(&throttling->signs);

	if (sign)
		wr_note(&reading->diag, "%s, which looks like a cgroup's CPU quota; %s", sign,
			reading->scope.description->snapshot
				? "none was seen, but one that is set above a container shows "
				  "only to a recording from outside it"
				: "`waitreport record` would tell");
	for (uint32_t i = 0; i < throttling->quotas.count; i++) {
		const struct wr_hit_quota *hit = &throttling->quotas.data[i];

		if (hit->is_shown && wr_percent_of(hit->explained, hit->counted) < 80 &&
		    hit->counted - hit->explained >= hit->quota->period / 10)
			wr_note(&reading->diag,
				"cgroup %s was throttled for %s, of which %s shows as waits for a "
				"CPU; the rest may be in processes that were not recorded, or in "
				"sleeps with no recorded wake-up",
				wr_name_table_text(&reading->names, wr_quota_text(throttling, i)),
				wr_note_duration(reading, hit->counted).text,
				wr_note_duration(reading, hit->explained).text);
	}
}

void wr_note_idle(struct wr_reading *reading, uint64_t time)
{
	if (time)
		wr_note(&reading->diag,
			"%s that kernel threads spent idle is left out; --all shows it",
			wr_note_duration(reading, time).text);
}
