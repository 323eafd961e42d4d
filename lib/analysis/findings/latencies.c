/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/findings/latencies.h"

/** A shorter turn of an event loop is no finding, and nor is a shorter wait for an upstream. */
#define NOTICEABLE (10 * WR_MS)

static wr_bounds bounds_of(const struct wr_request_row *row)
{
	return wr_bounds_of(row->cut ? WR_BOUND_AT_LEAST : WR_BOUND_EXACT);
}

void wr_find_slow_upstream(const struct wr_writer *writer, const struct wr_requests *requests,
			   uint32_t known, wr_finding_list *findings)
{
	const struct wr_request_row *row = requests->rows.data;

	if (!requests->rows.count || row->key.kind != WR_SERVED || !row->slow.findings.count)
		return;

	const struct wr_finding *cause = row->slow.findings.data;
	const uint64_t each = cause->total / row->slow.requests;

	if (!cause->peer || cause->peer == known || cause->total < cause->whole / 2 ||
	    each < NOTICEABLE)
		return;
	wr_vec_push(
		findings,
		(struct wr_finding){
			WR_FINDING_UPSTREAM, each, 0, cause->bounds, cause->state, cause->who,
			cause->verb,
			wr_writer_words(writer,
					" for an answer from %s, in each of its slowest requests",
					wr_writer_text(writer, cause->peer)) });
}

static void add_cause(const struct wr_writer *writer, const char *which,
		      const struct wr_explanation *explanation, struct wr_finding *finding)
{
	const struct wr_finding *cause = explanation->findings.data;

	if (explanation->findings.count)
		wr_finding_add_detail(finding,
				      wr_writer_words(writer, "%s: for %.0f%%, %s", which,
						      wr_percent_of(cause->total, cause->whole),
						      wr_finding_sentence(writer->names, cause)));
}

static struct wr_finding finding_of(const struct wr_writer *writer,
				    const struct wr_request_row *row)
{
	const struct wr_stats *stats = &row->stats;
	const bool is_turn = row->key.kind == WR_TURN;
	struct wr_finding finding = { WR_FINDING_REQUESTS,
				      stats->total,
				      0,
				      bounds_of(row),
				      WR_STATE_RUNNING,
				      row->key.who.comm,
				      wr_writer_words(writer, is_turn ? "made" : "served") };
	WR_AUTO_FREE char *rest =
		is_turn ? wr_format(" %s of its event loop: ",
				    wr_count_text(stats->count, "turn").text)
			: wr_format(" %s on %s: ", wr_count_text(stats->count, "request").text,
				    wr_writer_text(writer, row->key.peer));

	if (stats->count)
		wr_append(&rest, "p50 %s, p99 %s, ",
			  wr_writer_time(writer, wr_stats_percentile(stats, 50)).text,
			  wr_writer_time(writer, wr_stats_percentile(stats, 99)).text);
	finding.rest = wr_writer_words(writer, "%smax %s%s", rest, row->longest_is_cut ? ">= " : "",
				       wr_writer_time(writer, stats->max).text);
	add_cause(writer, "the slowest", &row->slow, &finding);
	if (!is_turn)
		add_cause(writer, "a typical one", &row->typical, &finding);
	return finding;
}

static bool serves(const struct wr_requests *requests, uint32_t comm)
{
	const size_t count = wr_vec_first(row, &requests->rows, row->key.kind != WR_SERVED);

	for (size_t i = 0; i < count; i++)
		if (requests->rows.data[i].key.who.comm == comm)
			return true;
	return false;
}

void wr_find_latencies(const struct wr_writer *writer, const struct wr_requests *requests,
		       wr_finding_list *findings)
{
	wr_vec_each(row, &requests->rows)
		if (row->key.kind == WR_SERVED ||
		    (row->key.kind == WR_TURN && row->stats.max >= NOTICEABLE &&
		     serves(requests, row->key.who.comm)))
			wr_vec_push(findings, finding_of(writer, row));
}
