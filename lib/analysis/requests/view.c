/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The requests view: a row for each kind, process and peer, with the causes of its latency. */
#include "analysis/requests/tables.h"

static const struct wr_column columns[] = {
	// clang-format off
	WR_REQUEST_KEY_COLUMNS,
	{ "count", WR_TYPE_UNSIGNED },
	{ "p50_ns", WR_TYPE_UNSIGNED },
	{ "p99_ns", WR_TYPE_UNSIGNED },
	{ "max_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "cut", WR_TYPE_UNSIGNED },
	{ "total_ns", WR_TYPE_UNSIGNED },
	{ "typical", WR_TYPE_TEXT },
	{ "typical_percent", WR_TYPE_REAL },
	{ "typical_callchain", WR_TYPE_CHAIN },
	{ "slow", WR_TYPE_TEXT },
	{ "slow_percent", WR_TYPE_REAL },
	{ "slow_callchain", WR_TYPE_CHAIN },
	{ "entry", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static struct wr_extent measure(const void *state)
{
	const struct wr_requests *requests = state;
	struct wr_extent extent = { requests->rows.count };

	wr_vec_each(sum, &requests->rows)
		extent.total += sum->stats.total;
	return extent;
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_requests *requests = state;

	wr_vec_each(sum, &requests->rows) {
		const struct wr_stats *stats = &sum->stats;
		struct wr_request_key key = sum->key;

		if (!requests->is_grouped)
			key.who.pid = sum->pid;
		wr_put_request_key(row, &key);
		wr_put_unsigned(row, stats->count);
		wr_put_unsigned_if(row, stats->count, wr_stats_percentile(stats, 50));
		wr_put_unsigned_if(row, stats->count, wr_stats_percentile(stats, 99));
		wr_put_unsigned(row, stats->max);
		wr_put_bound(row, sum->longest_is_cut ? WR_BOUND_AT_LEAST : WR_BOUND_EXACT);
		wr_put_unsigned(row, sum->cut);
		wr_put_unsigned(row, stats->total);
		wr_put_largest_cause(row, &sum->typical);
		wr_put_largest_cause(row, &sum->slow);
		wr_put_unsigned(row, sum->number);
		if (!wr_end_row(row))
			break;
	}
}

static const struct wr_column cause_columns[] = {
	// clang-format off
	{ "row", WR_TYPE_UNSIGNED },
	{ "of", WR_TYPE_TEXT },
	{ "requests", WR_TYPE_UNSIGNED },
	{ "mean_ns", WR_TYPE_UNSIGNED },
	WR_CAUSE_COLUMNS,
	{ NULL },
	// clang-format on
};

static void put_explanation(struct wr_row *row, size_t index, const char *which,
			    const struct wr_explanation *explanation)
{
	wr_vec_each(finding, &explanation->findings) {
		wr_put_unsigned(row, index);
		wr_put_string(row, which);
		wr_put_unsigned(row, explanation->requests);
		wr_put_unsigned(row, explanation->total / explanation->requests);
		wr_put_cause(row, explanation, finding);
		wr_end_row(row);
	}
}

static void put_causes(const void *state, struct wr_row *row)
{
	const struct wr_requests *requests = state;

	for (size_t i = 0; i < requests->rows.count && !row->stopped; i++) {
		put_explanation(row, i, "typical", &requests->rows.data[i].typical);
		put_explanation(row, i, "slow", &requests->rows.data[i].slow);
	}
}

static const struct wr_column histogram_columns[] = {
	// clang-format off
	{ "row", WR_TYPE_UNSIGNED },
	{ "from_ns", WR_TYPE_UNSIGNED },
	{ "to_ns", WR_TYPE_UNSIGNED },
	{ "count", WR_TYPE_UNSIGNED },
	{ NULL },
	// clang-format on
};

static void put_histograms(const void *state, struct wr_row *row)
{
	const struct wr_requests *requests = state;

	for (size_t i = 0; i < requests->rows.count && !row->stopped; i++) {
		const struct wr_stats *stats = &requests->rows.data[i].stats;
		uint64_t before = 0;

		for (unsigned int power = 0; power < 64 && before < stats->count; power++) {
			const uint64_t to = UINT64_C(1) << power,
				       below = wr_stats_count_below(stats, to);

			if (!below)
				continue;
			wr_put_unsigned(row, i);
			wr_put_unsigned(row, to / 2);
			wr_put_unsigned(row, to);
			wr_put_unsigned(row, below - before);
			wr_end_row(row);
			before = below;
		}
	}
}

static const struct wr_view *variant(const struct wr_settings *settings)
{
	return settings->slowest ? &wr_slowest_requests_view : NULL;
}

const struct wr_view wr_requests_view = {
	.name = "requests",
	.takes = "by slowest",
	.variant = variant,
	.can_answer = wr_scope_has_requests,
	.needs = WR_REQUESTS_NEEDS,
	.size = sizeof(struct wr_requests_result),
	.start = wr_requests_view_start,
	.attach = wr_requests_view_attach,
	.collect = wr_requests_view_collect,
	.finish = wr_requests_view_finish,
	.free = wr_requests_view_free,
	.tables = {
		{ "rows", columns, put_rows, measure },
		{ "causes", cause_columns, put_causes },
		{ "histogram", histogram_columns, put_histograms },
		{ "unpaired", wr_unpaired_columns, wr_put_unpaired },
	},
};
