/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/findings/findings.h"

#include <inttypes.h>

#include "analysis/findings/latencies.h"
#include "analysis/findings/sentences.h"

/** `members` are those of one cycle. */
static void add_deadlock(const struct wr_writer *writer, const struct wr_deadlock_member *members,
			 size_t count, struct wr_findings *findings)
{
	struct wr_finding finding = { WR_FINDING_DEADLOCK, UINT64_MAX,
				      .bounds = wr_bounds_of(WR_BOUND_AT_LEAST),
				      .state = WR_STATE_SLEEP };
	const bool share_name = count > 1 && members[0].who.comm == members[1].who.comm;
	WR_AUTO_FREE char *who = wr_strdup("");

	for (size_t i = 0; i < count; i++) {
		const struct wr_deadlock_member *member = &members[i];
		const char *chain = wr_writer_chain(writer, member->named_chain);
		const char *owner = wr_who_text(writer->names, member->owner);

		finding.total = wr_min(finding.total, member->waited);
		if (i < WR_MOST_DETAILS)
			wr_append(&who, "%s%s",
				  !i              ? ""
				  : i + 1 < count ? ", "
						  : " and ",
				  share_name ? wr_who_text(writer->names, member->who)
					     : wr_writer_text(writer, member->who.comm));
		WR_AUTO_FREE char *object =
			member->joins ? wr_format("%s to exit", owner)
				      : wr_format("%s, which %s holds",
						  wr_writer_text(writer, member->lock_text), owner);

		wr_finding_add_detail(&finding,
				      wr_writer_words(writer, "%s waits%s%s for %s",
						      wr_who_text(writer->names, member->who),
						      *chain ? " in " : "", chain, object));
	}
	finding.who = wr_writer_words(writer, "%s", who);
	finding.verb = wr_writer_words(writer, "%s in a deadlock", count > 1 ? "are" : "is");
	wr_vec_push(&findings->list, finding);
}

/** Such as "3 of 13 threads did the work, and were busy for 2.99 s (99% of their time)". */
static const char *describe_workers(const struct wr_writer *writer, const struct wr_why *why,
				    enum wr_section section)
{
	const struct wr_workers *workers = &why->workers;
	const uint64_t total = why->parts.totals[section];

	if (!workers->busy)
		return "no thread did any work";
	if (workers->threads == 1 && section == WR_SECTION_MEANWHILE)
		return "in the only other thread";
	if (workers->threads == 1)
		return wr_writer_text(writer, wr_writer_words(writer, "it was busy for %s",
							      wr_writer_time(writer, total).text));
	return wr_writer_text(writer, wr_writer_words(writer,
						      "%" PRIu32 " of %" PRIu32
						      " threads did the work, in %s",
						      workers->busy, workers->threads,
						      wr_writer_time(writer, total).text));
}

static uint32_t main_heading(const struct wr_writer *writer, const struct wr_why *why)
{
	const uint64_t total = why->parts.totals[WR_SECTION_MAIN];
	const struct wr_who who = { why->who.comm, why->who.pid,
				    why->is_about_workers ? -1 : why->who.tid };
	const bool is_whole = !why->is_about_workers && !why->is_clipped && !why->is_partial;
	WR_AUTO_FREE char *line = wr_format(
		"%s %s %s", why->who.tid ? wr_who_text(writer->names, who) : "All threads",
		is_whole ? "took" : "over", wr_writer_time(writer, why->length).text);

	if (writer->reading->overview.recordings > 1)
		wr_append(&line, " in %zu recordings", writer->reading->overview.recordings);
	if (why->is_about_workers)
		wr_append(&line, ": %s", describe_workers(writer, why, WR_SECTION_MAIN));
	else if (total != why->length)
		wr_append(&line, ", of which %s passes the filter",
			  total ? wr_writer_time(writer, total).text : "nothing");
	return wr_writer_words(writer, "%s", line);
}

/** The groups, with the findings about requests in their places. */
static void add_groups(const struct wr_writer *writer, const struct wr_groups *groups,
		       const struct wr_requests *requests, struct wr_findings *findings)
{
	const struct wr_path_part_key *first =
		groups->list.count ? &groups->list.data->part->key : NULL;
	const size_t idle = wr_vec_first(group, &groups->list, group->part->key.is_idle);
	const struct wr_group *all = groups->list.data;

	wr_find_slow_upstream(writer, requests, first && first->is_for_peer ? first->target : 0,
			      &findings->list);
	for (size_t i = 0; i <= groups->list.count; i++) {
		if (i == idle)
			wr_find_latencies(writer, requests, &findings->list);
		if (i < groups->list.count)
			wr_vec_push(&findings->list,
				    wr_finding_of_group(writer, &all[i],
							!i || wr_group_kind(&all[i - 1]) !=
									wr_group_kind(&all[i])));
	}
}

void wr_findings_make(const struct wr_why *why, const struct wr_pools *pools,
		      struct wr_reading *reading, struct wr_findings *ret)
{
	struct wr_groups groups = { 0 };
	const struct wr_writer writer = {
		reading, &reading->names, &groups.chains,    &why->parts,
		pools,   why->who.pid,    why->command_line, why->misses_outsiders
	};
	const struct wr_deadlock_member *members = why->deadlocked.data;

	wr_groups_make(&why->parts, pools, &reading->names, &groups);
	ret->headings[WR_FINDING_MAIN] = main_heading(&writer, why);
	ret->headings[WR_FINDING_MEANWHILE] = wr_writer_words(
		&writer, "Meanwhile, %s:", describe_workers(&writer, why, WR_SECTION_MEANWHILE));
	ret->headings[WR_FINDING_REQUESTS] = wr_writer_words(&writer, "Requests:");
	ret->headings[WR_FINDING_IDLE] = wr_writer_words(&writer, "Waiting for work:");
	for (size_t first = 0, end = 0; first < why->deadlocked.count; first = end) {
		while (end < why->deadlocked.count &&
		       members[end].deadlock == members[first].deadlock)
			end++;
		add_deadlock(&writer, members + first, end - first, ret);
	}
	add_groups(&writer, &groups, &why->requests, ret);
	ret->of_parts = groups.of_parts;
	groups.of_parts = (wr_memberships){ 0 };
	wr_groups_free(&groups);
}

void wr_findings_free(struct wr_findings *findings)
{
	wr_vec_free(&findings->list);
	wr_vec_free(&findings->of_parts);
}
