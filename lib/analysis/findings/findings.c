/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/findings/findings.h"

#include <inttypes.h>

#include "analysis/common/short_commands.h"
#include "analysis/findings/groups.h"
#include "analysis/view/figures.h"
#include "linux/syscall_classes.h"

enum {
	/** A share of a finding below this percentage is not worth a line. */
	LEAST_SHARE = 10,
	/** From this percentage on, it belongs in the sentence. */
	LEAST_TOLD = 30,
	/** A finding below this percentage gets no details, unless it is the first. */
	LEAST_DETAILED = 2,
};

struct writer {
	const struct wr_why *why;
	struct wr_reading *reading;
	struct wr_name_table *names;
	const struct wr_short_chains *chains;
};

const char *wr_finding_kind_name(enum wr_finding_kind kind)
{
	static const char *const words[] = { "deadlock", "main", "meanwhile", "idle" };

	return words[kind];
}

static const char *text_of(const struct writer *writer, uint32_t text)
{
	return wr_name_table_text(writer->names, text);
}

static WR_PRINTF(2, 3) uint32_t words(const struct writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	WR_AUTO_FREE char *text = wr_vformat(format, args);

	va_end(args);
	return wr_name_table_add_text(writer->names, text);
}

static struct wr_word time_of(const struct writer *writer, uint64_t ns)
{
	return wr_duration_text(ns, writer->reading->settings->exact_times);
}

static const char *chain_of(const struct writer *writer, uint32_t named_chain)
{
	return text_of(writer, wr_short_chain(writer->chains, named_chain));
}

static void add_detail(struct wr_finding *finding, uint32_t text)
{
	if (finding->detail_count < WR_MOST_DETAILS)
		finding->details[finding->detail_count++] = text;
	finding->first_route = finding->detail_count;
}

static bool has_share(uint64_t part, const struct wr_group *group, double percent)
{
	return part && wr_percent_of(part, group->total) >= percent;
}

static size_t count_worth_showing(const struct wr_group *group, enum wr_aspect aspect)
{
	const struct wr_leaders *leaders = &group->by[aspect];
	size_t count = wr_min(leaders->count, 1);

	while (count < wr_min(leaders->count, WR_MOST_LEADERS) &&
	       has_share(leaders->top[count].total, group, LEAST_SHARE))
		count++;
	return count;
}

/** The name of a group's threads. */
static const char *name_of(const struct writer *writer, const struct wr_group *group)
{
	const uint32_t comm = group->part->key.who.comm;

	return wr_who_text(writer->names,
			   (struct wr_who){ group->by[WR_BY_COMM].count > 1
						    ? wr_pool_name(&writer->why->pools, comm)
						    : comm,
					    -1, -1 });
}

/** A blocked thread waits for the kernel or a device, which its chain says more about. */
static bool lacks_waker(const struct wr_path_part_key *key)
{
	return (key->state == WR_STATE_SLEEP || key->state == WR_STATE_WAITING) &&
	       !key->waker.kind && !key->is_for_peer && !key->was_cut_short;
}

/** Such as "timer" or "woken by worker". */
static const char *ending_of(const struct writer *writer, const struct wr_path_part_key *key)
{
	struct wr_named_waker waker = key->waker;

	// The group may sum wakers of several ids, and inferred ones with recorded ones.
	waker.who.tid = -1;
	waker.who.comm = wr_pool_name(&writer->why->pools, waker.who.comm);
	waker.inferred = false;

	const char *name = text_of(writer, wr_named_waker_text(writer->names, &waker));

	if (key->was_cut_short)
		return "until a signal";
	if (waker.kind == WR_WAKER_THREAD)
		return text_of(writer, words(writer, "woken by %s", name));
	if (key->is_for_holder)
		return key->bound == WR_BOUND_AT_LEAST ? "not released" : "holder not recorded";
	return waker.kind ? name : lacks_waker(key) ? "waker not recorded" : "";
}

/** What a sleeping group was waiting on, and what ended that: "read /etc/x, device". */
static const char *reason_of(const struct writer *writer, const struct wr_group *group)
{
	const struct wr_path_part_key *key = &group->part->key;
	const struct wr_leader *target = &group->by[WR_BY_TARGET].top[0];
	const struct wr_leader *waker = &group->by[WR_BY_WAKER].top[0];
	const struct wr_path_part_key *ended =
		has_share(waker->total, group, LEAST_TOLD) ? &waker->part->key : key;
	const char *object = text_of(writer, group->object);

	if (!key->is_idle && ended->waker.kind == WR_WAKER_TIMER &&
	    wr_syscall_is_in(object, WR_SYSCALL_SLEEPS))
		return "timer";

	const char *ending = (key->is_idle && !key->was_cut_short) || key->is_for_peer
				     ? ""
				     : ending_of(writer, ended);
	// What is no syscall has brackets, such as "[page fault]".
	WR_AUTO_FREE char *reason = *object == '['
					    ? wr_strndup(object + 1, strcspn(object + 1, "]"))
					    : wr_strdup(object);

	// A lock's text has its file already.
	if (!key->is_for_holder && !key->is_for_peer && has_share(target->total, group, 50))
		wr_append(&reason, "%s%s", *reason ? " " : "",
			  text_of(writer, target->part->key.target));
	if (*ending)
		wr_append(&reason, "%s%s", *reason ? ", " : "", ending);
	return text_of(writer, wr_name_table_add_text(writer->names, reason));
}

static const char *verb_of(const struct wr_group *group)
{
	static const char *const verbs[WR_STATE_COUNT] = {
		[WR_STATE_RUNNING] = "ran",
		[WR_STATE_SLEEP] = "slept",
		[WR_STATE_BLOCKED] = "was blocked",
		[WR_STATE_IOWAIT] = "waited for I/O",
		[WR_STATE_STOPPED] = "was stopped",
		[WR_STATE_IDLE] = "was idle",
		[WR_STATE_WAITING] = "waited",
		[WR_STATE_RUNQUEUE] = "waited for a CPU",
		[WR_STATE_PREEMPTED] = "waited for a CPU",
		[WR_STATE_UNKNOWN] = "did what the recording does not show",
	};
	const struct wr_path_part_key *key = &group->part->key;

	if (key->is_idle)
		return "was idle";
	if (group->quota)
		return "was throttled";
	return key->is_for_peer || key->is_for_holder ? "waited" : verbs[key->state];
}

static void write_sentence(const struct writer *writer, const struct wr_group *group,
			   struct wr_finding *finding)
{
	const struct wr_path_part_key *key = &group->part->key;
	const struct wr_leader *held = &group->by[WR_BY_HELD_LOCK].top[0];
	const char *chain = wr_is_asleep(key->state) ? chain_of(writer, key->named_chain) : "";
	const char *reason = wr_is_asleep(key->state) ? reason_of(writer, group) : "";
	WR_AUTO_FREE char *rest = wr_strdup("");

	if (key->is_for_peer)
		wr_append(&rest, " for an answer from %s", text_of(writer, key->target));
	if (group->quota)
		wr_append(&rest, " by the CPU quota of cgroup %s", text_of(writer, group->quota));
	if (*chain)
		wr_append(&rest, " in %s", chain);
	if (*reason)
		wr_append(&rest, " (%s)", reason);
	if (has_share(held->total, group, LEAST_TOLD))
		wr_append(&rest,
			  held->part->key.holder_waits ? ", while %s was held" : ", holding %s",
			  text_of(writer, held->part->key.held));
	finding->who = words(writer, "%s", name_of(writer, group));
	finding->verb = words(writer, "%s", verb_of(group));
	finding->rest = words(writer, "%s", rest);
}

/** Why a group had no CPU. */
static void write_rivals(const struct writer *writer, const struct wr_group *group,
			 struct wr_finding *finding)
{
	const struct wr_leaders *rivals = &group->by[WR_BY_RIVAL];
	WR_AUTO_FREE char *list = NULL;

	for (size_t i = 0; i < count_worth_showing(group, WR_BY_RIVAL); i++)
		if (has_share(rivals->top[i].total, group, LEAST_SHARE))
			wr_append(&list, "%s%s (%s)", list ? ", " : "",
				  text_of(writer, wr_pool_name(&writer->why->pools,
							       rivals->top[i].part->key.rival)),
				  time_of(writer, rivals->top[i].total).text);
	if (list)
		add_detail(finding, words(writer, "preempted by %s", list));
}

static void write_routes(const struct writer *writer, const struct wr_group *group,
			 struct wr_finding *finding)
{
	const struct wr_leader *routes = group->by[WR_BY_ROUTE].top;
	const size_t count = count_worth_showing(group, WR_BY_ROUTE), first = finding->detail_count;
	const uint32_t last = words(writer, "%s",
				    group->by[WR_BY_TID].count > 1
					    ? name_of(writer, group)
					    : wr_who_text(writer->names, group->part->key.who));

	for (size_t i = 0; i < count && (count > 1 || routes->part->key.route); i++) {
		const uint32_t route = wr_route_text(&writer->why->parts.routes, writer->names,
						     routes[i].part->key.route, last);
		const bool has_time =
			count > 1 || !has_share(routes->total, group, 100 - LEAST_SHARE);

		add_detail(finding,
			   words(writer, "%s%s%s%s",
				 has_time ? time_of(writer, routes[i].total).text : "",
				 has_time ? ": " : "", text_of(writer, route ? route : last),
				 route ? "" : " itself"));
	}
	finding->first_route = first;
}

/** Where the path ends at the edge of the recording, say how to record what lies beyond. */
static void write_advice(const struct writer *writer, const struct wr_path_part_key *key,
			 struct wr_finding *finding)
{
	if (key->is_for_peer)
		add_detail(
			finding,
			words(writer,
			      "the time went by in that peer or on the way; record it too, to see where"));
	else if (writer->why->misses_outsiders && lacks_waker(key) &&
		 key->bound != WR_BOUND_AT_LEAST)
		add_detail(finding,
			   words(writer, "`waitreport record -a` would show what ended it"));
}

/** Which of a group's threads had the most, and what that was run with, unless that is plain. */
static void write_threads(const struct writer *writer, const struct wr_group *group,
			  struct wr_finding *finding)
{
	const struct wr_leaders *threads = &group->by[WR_BY_TID];
	const struct wr_path_part *most = threads->top->part;
	const bool is_plain = !threads->count || most->key.who.pid == writer->why->who.pid ||
			      most->command_line == writer->why->command_line;
	WR_AUTO_FREE char *command = wr_short_command(
		is_plain ? "" : text_of(writer, most->command_line),
		threads->count > 1 ? text_of(writer, threads->top[1].part->command_line) : "");

	if (threads->count > 1)
		add_detail(finding,
			   words(writer, "%zu threads; the most, %s, in tid %" PRId32 "%s%s",
				 threads->count, time_of(writer, threads->top->total).text,
				 most->key.who.tid, *command ? ": " : "", command));
	else if (strchr(command, ' '))
		add_detail(finding, words(writer, "run as: %s", command));
}

static void write_details(const struct writer *writer, const struct wr_group *group,
			  struct wr_finding *finding)
{
	const struct wr_leaders *targets = &group->by[WR_BY_TARGET];
	const struct wr_leader *functions = group->by[WR_BY_FUNCTION].top;

	if (has_share(group->queued, group, LEAST_TOLD))
		add_detail(
			finding,
			words(writer,
			      "for %s of this, a request was queued while it served others: the pool is too small",
			      time_of(writer, group->queued).text));
	if (wr_percent_of(finding->total, finding->whole) >= LEAST_TOLD)
		write_advice(writer, &group->part->key, finding);
	write_rivals(writer, group, finding);
	for (size_t i = 0; i < count_worth_showing(group, WR_BY_FUNCTION); i++)
		add_detail(finding,
			   words(writer, "about %s in %s", time_of(writer, functions[i].total).text,
				 chain_of(writer, functions[i].part->key.named_chain)));
	if (targets->count > 1 && !has_share(targets->top->total, group, 50))
		add_detail(finding, words(writer, "%zu targets; the most, %s, on %s",
					  targets->count, time_of(writer, targets->top->total).text,
					  text_of(writer, targets->top->part->key.target)));
	write_threads(writer, group, finding);
	write_routes(writer, group, finding);
}

static void add_group(const struct writer *writer, const struct wr_group *group,
		      struct wr_findings *findings)
{
	const struct wr_path_part_key *key = &group->part->key;
	const enum wr_finding_kind kind = key->is_idle                      ? WR_FINDING_IDLE
					  : key->section == WR_SECTION_MAIN ? WR_FINDING_MAIN
									    : WR_FINDING_MEANWHILE;
	const bool is_first = !findings->list.count || wr_vec_last(&findings->list)->kind != kind;
	struct wr_finding finding = { kind, group->total,
				      key->section == WR_SECTION_IDLE
					      ? 0
					      : writer->why->parts.totals[key->section],
				      group->bounds, key->state };

	write_sentence(writer, group, &finding);
	if (kind == WR_FINDING_IDLE && group->by[WR_BY_TID].count > 1)
		finding.rest = words(writer, "%s, %zu threads", text_of(writer, finding.rest),
				     group->by[WR_BY_TID].count);
	else if (kind != WR_FINDING_IDLE &&
		 (is_first || wr_percent_of(finding.total, finding.whole) >= LEAST_DETAILED))
		write_details(writer, group, &finding);
	wr_vec_push(&findings->list, finding);
}

/** `members` are those of one cycle. */
static void add_deadlock(const struct writer *writer, const struct wr_deadlock_member *members,
			 size_t count, struct wr_findings *findings)
{
	struct wr_finding finding = { WR_FINDING_DEADLOCK, UINT64_MAX,
				      .bounds = wr_bounds_of(WR_BOUND_AT_LEAST),
				      .state = WR_STATE_SLEEP };
	const bool share_name = count > 1 && members[0].who.comm == members[1].who.comm;
	WR_AUTO_FREE char *who = wr_strdup("");

	for (size_t i = 0; i < count; i++) {
		const struct wr_deadlock_member *member = &members[i];
		const char *chain = chain_of(writer, member->named_chain);
		const char *owner = wr_who_text(writer->names, member->owner);

		finding.total = wr_min(finding.total, member->waited);
		if (i < WR_MOST_DETAILS)
			wr_append(&who, "%s%s",
				  !i              ? ""
				  : i + 1 < count ? ", "
						  : " and ",
				  share_name ? wr_who_text(writer->names, member->who)
					     : text_of(writer, member->who.comm));
		WR_AUTO_FREE char *object =
			member->joins ? wr_format("%s to exit", owner)
				      : wr_format("%s, which %s holds",
						  text_of(writer, member->lock_text), owner);

		add_detail(&finding, words(writer, "%s waits%s%s for %s",
					   wr_who_text(writer->names, member->who),
					   *chain ? " in " : "", chain, object));
	}
	finding.who = words(writer, "%s", who);
	finding.verb = words(writer, "%s in a deadlock", count > 1 ? "are" : "is");
	wr_vec_push(&findings->list, finding);
}

/** Such as "3 of 13 threads did the work, and were busy for 2.99 s (99% of their time)". */
static const char *describe_workers(const struct writer *writer, enum wr_section section)
{
	const struct wr_workers *workers = &writer->why->workers;
	const uint64_t total = writer->why->parts.totals[section];

	if (!workers->busy)
		return "no thread did any work";
	if (workers->threads == 1 && section == WR_SECTION_MEANWHILE)
		return "in the only other thread";
	if (workers->threads == 1)
		return text_of(writer,
			       words(writer, "it was busy for %s", time_of(writer, total).text));
	return text_of(writer,
		       words(writer, "%" PRIu32 " of %" PRIu32 " threads did the work, in %s",
			     workers->busy, workers->threads, time_of(writer, total).text));
}

static uint32_t main_heading(const struct writer *writer)
{
	const struct wr_why *why = writer->why;
	const uint64_t total = why->parts.totals[WR_SECTION_MAIN];
	const struct wr_who who = { why->who.comm, why->who.pid,
				    why->is_about_workers ? -1 : why->who.tid };
	const bool is_whole = !why->is_about_workers && !why->is_clipped && !why->is_partial;
	WR_AUTO_FREE char *line = wr_format(
		"%s %s %s", why->who.tid ? wr_who_text(writer->names, who) : "All threads",
		is_whole ? "took" : "over", time_of(writer, why->length).text);

	if (writer->reading->overview.recordings > 1)
		wr_append(&line, " in %zu recordings", writer->reading->overview.recordings);
	if (why->is_about_workers)
		wr_append(&line, ": %s", describe_workers(writer, WR_SECTION_MAIN));
	else if (total != why->length)
		wr_append(&line, ", of which %s passes the filter",
			  total ? time_of(writer, total).text : "nothing");
	return words(writer, "%s", line);
}

void wr_findings_make(const struct wr_why *why, struct wr_reading *reading, struct wr_findings *ret)
{
	struct wr_groups groups = { 0 };
	const struct writer writer = { why, reading, &reading->names, &groups.chains };
	const struct wr_deadlock_member *members = why->deadlocked.data;

	wr_groups_make(why, &reading->names, &groups);
	ret->headings[WR_FINDING_MAIN] = main_heading(&writer);
	ret->headings[WR_FINDING_MEANWHILE] =
		words(&writer, "Meanwhile, %s:", describe_workers(&writer, WR_SECTION_MEANWHILE));
	ret->headings[WR_FINDING_IDLE] = words(&writer, "Waiting for work:");
	for (size_t first = 0, end = 0; first < why->deadlocked.count; first = end) {
		while (end < why->deadlocked.count &&
		       members[end].deadlock == members[first].deadlock)
			end++;
		add_deadlock(&writer, members + first, end - first, ret);
	}
	wr_vec_each(group, &groups.list)
		add_group(&writer, group, ret);
	wr_groups_free(&groups);
}
