/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The requests view with --slowest: single requests, each with its causes and its path. */
#include "analysis/requests/tables.h"

static const struct wr_column columns[] = {
	// clang-format off
	WR_REQUEST_KEY_COLUMNS,
	{ "start_ns", WR_TYPE_UNSIGNED },
	{ "duration_ns", WR_TYPE_UNSIGNED },
	{ "bound", WR_TYPE_TEXT },
	{ "state", WR_TYPE_TEXT },
	{ "cause", WR_TYPE_TEXT },
	{ "percent", WR_TYPE_REAL },
	{ "callchain", WR_TYPE_CHAIN },
	{ "recording", WR_TYPE_UNSIGNED, .internal = true },
	// From the start of that.
	{ "offset_ns", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_requests *requests = state;

	wr_vec_each(request, &requests->slowest) {
		const wr_finding_list *findings = &request->explanation.findings;

		wr_put_request_key(row, &request->key);
		wr_put_unsigned(row, request->when.start);
		wr_put_unsigned(row, request->when.end - request->when.start);
		wr_put_bound(row, request->is_cut ? WR_BOUND_AT_LEAST : WR_BOUND_EXACT);
		wr_put_state(row, findings->count ? findings->data->state : WR_STATE_UNKNOWN);
		wr_put_largest_cause(row, &request->explanation);
		wr_put_unsigned(row, request->recording);
		wr_put_unsigned(row, wr_minus(request->when.start, request->origin));
		if (!wr_end_row(row))
			break;
	}
}

static const struct wr_column cause_columns[] = {
	// clang-format off
	{ "row", WR_TYPE_UNSIGNED },
	WR_CAUSE_COLUMNS,
	{ NULL },
	// clang-format on
};

static void put_causes(const void *state, struct wr_row *row)
{
	const struct wr_requests *requests = state;

	for (size_t i = 0; i < requests->slowest.count && !row->stopped; i++) {
		const struct wr_explanation *explanation = &requests->slowest.data[i].explanation;

		wr_vec_each(finding, &explanation->findings) {
			wr_put_unsigned(row, i);
			wr_put_cause(row, explanation, finding);
			wr_end_row(row);
		}
	}
}

static const struct wr_column path_columns[] = {
	// clang-format off
	{ "row", WR_TYPE_UNSIGNED },
	{ "start_ns", WR_TYPE_UNSIGNED },
	{ "duration_ns", WR_TYPE_UNSIGNED },
	WR_WHO_COLUMNS,
	{ "state", WR_TYPE_TEXT },
	{ "syscall", WR_TYPE_TEXT },
	{ "target", WR_TYPE_TEXT },
	{ "via", WR_TYPE_TEXT },
	{ "callchain", WR_TYPE_CHAIN },
	{ "offset_ns", WR_TYPE_UNSIGNED, .internal = true },
	{ NULL },
	// clang-format on
};

static void put_paths(const void *state, struct wr_row *row)
{
	const struct wr_requests *requests = state;

	for (size_t i = 0; i < requests->slowest.count && !row->stopped; i++) {
		wr_vec_each(step, &requests->slowest.data[i].steps) {
			wr_put_unsigned(row, i);
			wr_put_unsigned(row, step->span.start);
			wr_put_unsigned(row, step->span.end - step->span.start);
			wr_put_who(row, step->span.who);
			wr_put_state(row, step->span.state);
			wr_put_text(row, step->span.syscall_name);
			wr_put_text(row, step->target);
			wr_put_text(row, step->via);
			wr_put_chain(row, step->span.named_chain);
			wr_put_unsigned(
				row, wr_minus(step->span.start, requests->slowest.data[i].origin));
			wr_end_row(row);
		}
	}
}

const struct wr_view wr_slowest_requests_view = {
	.size = sizeof(struct wr_requests_result),
	.start = wr_requests_view_start,
	.attach = wr_requests_view_attach,
	.collect = wr_requests_view_collect,
	.finish = wr_requests_view_finish,
	.free = wr_requests_view_free,
	.tables = {
		{ "rows", columns, put_rows },
		{ "causes", cause_columns, put_causes },
		{ "path", path_columns, put_paths },
		{ "unpaired", wr_unpaired_columns, wr_put_unpaired },
	},
};
