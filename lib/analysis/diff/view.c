/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/diff/view.h"

#include "analysis/view/notes.h"
#include "analysis/view/view.h"

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct wr_comparison *comparison = state;

	comparison->report = (struct wr_report){ .grouping = WR_BY_NAME, .counts_waits = true };
	wr_report_attach(&comparison->report, &reading->scope);
	return wr_need_waits(reading, WR_NEED_WAITS);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_comparison *comparison = state;
	const enum wr_side side = comparison->side++;
	const struct wr_scope *scope = &reading->scope;
	const struct wr_interval window = wr_scope_window(scope);
	const struct wr_timeline_facts *facts = scope->facts;
	struct wr_error *error = wr_check_waits(reading);

	wr_report_collect(&comparison->report);
	wr_diff_add(&comparison->diff, &reading->names, side, &comparison->report,
		    wr_minus(wr_min(facts->end, window.end), wr_max(facts->start, window.start)));
	wr_report_free(&comparison->report);
	comparison->has_chains[side] = scope->contents->switch_chains || scope->contents->off_cpu;
	// Nothing is summed over the two recordings, so the second starts afresh.
	comparison->overviews[side] = reading->overview;
	reading->overview = (struct wr_overview){ 0 };
	wr_summary_free(&reading->summary);
	reading->summary = (struct wr_summary){ 0 };
	return error;
}

static void explain_mismatch(const struct wr_comparison *comparison, struct wr_diag *diag)
{
	const struct wr_diff *diff = &comparison->diff;
	const uint64_t before = diff->all.sides[WR_BEFORE].total;
	uint64_t gone = 0;

	wr_vec_each(row, &diff->rows)
		gone += row->sides[WR_AFTER].total ? 0 : row->sides[WR_BEFORE].total;
	if (comparison->has_chains[WR_BEFORE] != comparison->has_chains[WR_AFTER])
		wr_warn(diag,
			"%s has no call chains, so only the totals can be compared; record both "
			"in the same way",
			comparison->overviews[comparison->has_chains[WR_BEFORE]].name);
	else if (gone > before / 2 && diff->all.sides[WR_AFTER].total > before / 2)
		wr_note(diag,
			"%.0f%% of the wait time before is in chains that are gone; chains match only "
			"if the kernel, the way of recording and the symbols are alike",
			wr_percent_of(gone, before));
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_comparison *comparison = state;

	comparison->regressed = wr_diff_finish(&comparison->diff, &reading->settings->gate);
	explain_mismatch(comparison, &reading->diag);
}

static void free_state(void *state)
{
	struct wr_comparison *comparison = state;

	for (int side = 0; side < WR_SIDES; side++)
		wr_overview_free(&comparison->overviews[side]);
	wr_report_free(&comparison->report);
	wr_diff_free(&comparison->diff);
}

static const struct wr_column columns[] = {
	// clang-format off
	{ "change_ns", WR_TYPE_SIGNED },
	{ "before_ns", WR_TYPE_UNSIGNED },
	{ "after_ns", WR_TYPE_UNSIGNED },
	{ "change_count", WR_TYPE_SIGNED },
	{ "before_count", WR_TYPE_UNSIGNED },
	{ "after_count", WR_TYPE_UNSIGNED },
	{ "before_bound", WR_TYPE_TEXT },
	{ "after_bound", WR_TYPE_TEXT },
	{ "regression", WR_TYPE_FLAG },
	{ "comm", WR_TYPE_TEXT },
	{ "state", WR_TYPE_TEXT },
	{ "syscall", WR_TYPE_TEXT },
	{ "callchain", WR_TYPE_CHAIN },
	{ NULL },
	// clang-format on
};

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_comparison *comparison = state;

	wr_vec_each(change, &comparison->diff.rows) {
		const struct wr_diff_sum *before = &change->sides[WR_BEFORE];
		const struct wr_diff_sum *after = &change->sides[WR_AFTER];

		wr_put_signed(row, (int64_t)(after->total - before->total));
		wr_put_unsigned(row, before->total);
		wr_put_unsigned(row, after->total);
		wr_put_signed(row, (int64_t)(after->count - before->count));
		wr_put_unsigned(row, before->count);
		wr_put_unsigned(row, after->count);
		wr_put_bounds(row, before->bounds);
		wr_put_bounds(row, after->bounds);
		wr_put_flag(row, change->regression);
		wr_put_text(row, change->comm);
		wr_put_state(row, change->state);
		wr_put_text(row, change->syscall_name);
		wr_put_chain(row, change->named_chain);
		wr_end_row(row);
	}
}

/** The sum can regress though no single row does, so the rows alone do not give the verdict. */
static void put_facts(const void *state, struct wr_row *row)
{
	wr_put_string(row, "regression");
	wr_put_flag(row, ((const struct wr_comparison *)state)->regressed);
	wr_end_row(row);
}

const struct wr_view wr_diff_view = {
	.name = "diff",
	.takes = "fail-over",
	.inputs = WR_SIDES,
	.can_answer = wr_scope_has_waits,
	.needs = WR_NEED_WAITS,
	.size = sizeof(struct wr_comparison),
	.attach = attach,
	.collect = collect,
	.finish = finish,
	.free = free_state,
	.tables = { { "rows", columns, put_rows }, { "facts", wr_fact_columns, put_facts } },
};
