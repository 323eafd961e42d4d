/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/findings/sentences.h"

#include <inttypes.h>

#include "analysis/common/short_commands.h"
#include "linux/syscall_classes.h"

enum {
	/** A share of a finding below this percentage is not worth a line. */
	LEAST_SHARE = 10,
	/** From this percentage on, it belongs in the sentence. */
	LEAST_TOLD = 30,
	/** A finding below this percentage gets no details, unless it is the first. */
	LEAST_DETAILED = 2,
};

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
static const char *name_of(const struct wr_writer *writer, const struct wr_group *group)
{
	const uint32_t comm = group->part->key.who.comm;

	return wr_who_text(writer->names,
			   (struct wr_who){ group->by[WR_BY_COMM].count > 1
						    ? wr_pool_name(writer->pools, comm)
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
static const char *ending_of(const struct wr_writer *writer, const struct wr_path_part_key *key)
{
	struct wr_named_waker waker = key->waker;

	// The group may sum wakers of several ids, and inferred ones with recorded ones.
	waker.who.tid = -1;
	waker.who.comm = wr_pool_name(writer->pools, waker.who.comm);
	waker.inferred = false;

	const char *name = wr_writer_text(writer, wr_named_waker_text(writer->names, &waker));

	if (key->was_cut_short)
		return "until a signal";
	if (waker.kind == WR_WAKER_THREAD)
		return wr_writer_text(writer, wr_writer_words(writer, "woken by %s", name));
	if (key->is_for_holder)
		return key->bound == WR_BOUND_AT_LEAST ? "not released" : "holder not recorded";
	return waker.kind ? name : lacks_waker(key) ? "waker not recorded" : "";
}

/** What a sleeping group was waiting on, and what ended that: "read /etc/x, device". */
static const char *reason_of(const struct wr_writer *writer, const struct wr_group *group)
{
	const struct wr_path_part_key *key = &group->part->key;
	const struct wr_leader *target = &group->by[WR_BY_TARGET].top[0];
	const struct wr_leader *waker = &group->by[WR_BY_WAKER].top[0];
	const struct wr_path_part_key *ended =
		has_share(waker->total, group, LEAST_TOLD) ? &waker->part->key : key;
	const char *object = wr_writer_text(writer, group->object);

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
			  wr_writer_text(writer, target->part->key.target));
	if (*ending)
		wr_append(&reason, "%s%s", *reason ? ", " : "", ending);
	return wr_writer_text(writer, wr_name_table_add_text(writer->names, reason));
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

static void write_sentence(const struct wr_writer *writer, const struct wr_group *group,
			   struct wr_finding *finding)
{
	const struct wr_path_part_key *key = &group->part->key;
	const struct wr_leader *held = &group->by[WR_BY_HELD_LOCK].top[0];
	const char *chain =
		wr_is_asleep(key->state) ? wr_writer_chain(writer, key->named_chain) : "";
	const char *reason = wr_is_asleep(key->state) ? reason_of(writer, group) : "";
	WR_AUTO_FREE char *rest = wr_strdup("");

	if (key->is_for_peer)
		wr_append(&rest, " for an answer from %s", wr_writer_text(writer, key->target));
	if (group->quota)
		wr_append(&rest, " by the CPU quota of cgroup %s",
			  wr_writer_text(writer, group->quota));
	if (*chain)
		wr_append(&rest, " in %s", chain);
	if (*reason)
		wr_append(&rest, " (%s)", reason);
	if (has_share(held->total, group, LEAST_TOLD))
		wr_append(&rest,
			  held->part->key.holder_waits ? ", while %s was held" : ", holding %s",
			  wr_writer_text(writer, held->part->key.held));
	finding->who = wr_writer_words(writer, "%s", name_of(writer, group));
	finding->verb = wr_writer_words(writer, "%s", verb_of(group));
	finding->rest = wr_writer_words(writer, "%s", rest);
}

/** Why a group had no CPU. */
static void write_rivals(const struct wr_writer *writer, const struct wr_group *group,
			 struct wr_finding *finding)
{
	const struct wr_leaders *rivals = &group->by[WR_BY_RIVAL];
	WR_AUTO_FREE char *list = NULL;

	for (size_t i = 0; i < count_worth_showing(group, WR_BY_RIVAL); i++)
		if (has_share(rivals->top[i].total, group, LEAST_SHARE))
			wr_append(&list, "%s%s (%s)", list ? ", " : "",
				  wr_writer_text(writer,
						 wr_pool_name(writer->pools,
							      rivals->top[i].part->key.rival)),
				  wr_writer_time(writer, rivals->top[i].total).text);
	if (list)
		wr_finding_add_detail(finding, wr_writer_words(writer, "preempted by %s", list));
}

static void write_routes(const struct wr_writer *writer, const struct wr_group *group,
			 struct wr_finding *finding)
{
	const struct wr_leader *routes = group->by[WR_BY_ROUTE].top;
	const size_t count = count_worth_showing(group, WR_BY_ROUTE), first = finding->detail_count;
	const uint32_t last = wr_writer_words(
		writer, "%s",
		group->by[WR_BY_TID].count > 1 ? name_of(writer, group)
					       : wr_who_text(writer->names, group->part->key.who));

	for (size_t i = 0; i < count && (count > 1 || routes->part->key.route); i++) {
		const uint32_t route = wr_route_text(&writer->parts->routes, writer->names,
						     routes[i].part->key.route, last);
		const bool has_time =
			count > 1 || !has_share(routes->total, group, 100 - LEAST_SHARE);

		wr_finding_add_detail(
			finding,
			wr_writer_words(
				writer, "%s%s%s%s",
				has_time ? wr_writer_time(writer, routes[i].total).text : "",
				has_time ? ": " : "", wr_writer_text(writer, route ? route : last),
				route ? "" : " itself"));
	}
	finding->first_route = first;
}

/** Where the path ends at the edge of the recording, say how to record what lies beyond. */
static void write_advice(const struct wr_writer *writer, const struct wr_path_part_key *key,
			 struct wr_finding *finding)
{
	if (key->is_for_peer)
		wr_finding_add_detail(
			finding,
			wr_writer_words(
				writer,
				"the time went by in that peer or on the way; record it too, to see where"));
	else if (writer->misses_outsiders && lacks_waker(key) && key->bound != WR_BOUND_AT_LEAST)
		wr_finding_add_detail(
			finding,
			wr_writer_words(writer, "`waitreport record -a` would show what ended it"));
}

/** Which of a group's threads had the most, and what that was run with, unless that is plain. */
static void write_threads(const struct wr_writer *writer, const struct wr_group *group,
			  struct wr_finding *finding)
{
	const struct wr_leaders *threads = &group->by[WR_BY_TID];
	const struct wr_path_part *most = threads->top->part;
	const bool is_plain = !threads->count || most->key.who.pid == writer->pid ||
			      most->command_line == writer->command_line;
	WR_AUTO_FREE char *command = wr_short_command(
		is_plain ? "" : wr_writer_text(writer, most->command_line),
		threads->count > 1 ? wr_writer_text(writer, threads->top[1].part->command_line)
				   : "");

	if (threads->count > 1)
		wr_finding_add_detail(
			finding,
			wr_writer_words(writer, "%zu threads; the most, %s, in tid %" PRId32 "%s%s",
					threads->count,
					wr_writer_time(writer, threads->top->total).text,
					most->key.who.tid, *command ? ": " : "", command));
	else if (strchr(command, ' '))
		wr_finding_add_detail(finding, wr_writer_words(writer, "run as: %s", command));
}

static void write_details(const struct wr_writer *writer, const struct wr_group *group,
			  struct wr_finding *finding)
{
	const struct wr_leaders *targets = &group->by[WR_BY_TARGET];
	const struct wr_leader *functions = group->by[WR_BY_FUNCTION].top;

	if (has_share(group->queued, group, LEAST_TOLD))
		wr_finding_add_detail(
			finding,
			wr_writer_words(
				writer,
				"for %s of this, a request was queued while it served others: the pool is too small",
				wr_writer_time(writer, group->queued).text));
	if (wr_percent_of(finding->total, finding->whole) >= LEAST_TOLD)
		write_advice(writer, &group->part->key, finding);
	write_rivals(writer, group, finding);
	for (size_t i = 0; i < count_worth_showing(group, WR_BY_FUNCTION); i++)
		wr_finding_add_detail(
			finding,
			wr_writer_words(
				writer, "about %s in %s",
				wr_writer_time(writer, functions[i].total).text,
				wr_writer_chain(writer, functions[i].part->key.named_chain)));
	if (targets->count > 1 && !has_share(targets->top->total, group, 50))
		wr_finding_add_detail(
			finding,
			wr_writer_words(writer, "%zu targets; the most, %s, on %s", targets->count,
					wr_writer_time(writer, targets->top->total).text,
					wr_writer_text(writer, targets->top->part->key.target)));
	write_threads(writer, group, finding);
	write_routes(writer, group, finding);
}

enum wr_finding_kind wr_group_kind(const struct wr_group *group)
{
	if (group->part->key.is_idle)
		return WR_FINDING_IDLE;
	return group->part->key.section == WR_SECTION_MAIN ? WR_FINDING_MAIN : WR_FINDING_MEANWHILE;
}

struct wr_finding wr_finding_of_group(const struct wr_writer *writer, const struct wr_group *group,
				      bool is_first)
{
	const struct wr_path_part_key *key = &group->part->key;
	const enum wr_finding_kind kind = wr_group_kind(group);
	struct wr_finding finding = { kind,
				      group->total,
				      key->section == WR_SECTION_IDLE
					      ? 0
					      : writer->parts->totals[key->section],
				      group->bounds,
				      key->state,
				      .group = group->number,
				      .named_chain = key->named_chain,
				      .peer = key->is_for_peer ? key->target : 0 };

	write_sentence(writer, group, &finding);
	if (kind == WR_FINDING_IDLE && group->by[WR_BY_TID].count > 1)
		finding.rest = wr_writer_words(writer, "%s, %zu threads",
					       wr_writer_text(writer, finding.rest),
					       group->by[WR_BY_TID].count);
	else if (kind != WR_FINDING_IDLE &&
		 (is_first || wr_percent_of(finding.total, finding.whole) >= LEAST_DETAILED))
		write_details(writer, group, &finding);
	return finding;
}
