/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/diff/view.h"

#include "analysis/diff/gate.h"
#include "analysis/view/figures.h"
#include "analysis/view/notes.h"
#include "analysis/view/view.h"

static void start(void *state, const struct wr_settings *settings)
{
	struct wr_comparison *comparison = state;
	size_t runs[WR_SIDES] = { !settings->runs.count, !settings->runs.count };

	wr_vec_each(run, &settings->runs)
		runs[run->side]++;
	wr_diff_init(&comparison->diff, runs[WR_BEFORE], runs[WR_AFTER]);
}

/** The side of the recording that is being read. */
static enum wr_side current_side(const struct wr_comparison *comparison,
				 const struct wr_settings *settings)
{
	if (settings->runs.count)
		return settings->runs.data[comparison->collected].side;
	return comparison->collected ? WR_AFTER : WR_BEFORE;
}

/** The session sums recordings in the reading's overview, so each side lends it its own in turn. */
static void swap_overviews(struct wr_comparison *comparison, struct wr_reading *reading)
{
	struct wr_overview *own =
		&comparison->overviews[current_side(comparison, reading->settings)];
	const struct wr_overview other = reading->overview;

	reading->overview = *own;
	*own = other;
}

static struct wr_error *attach(void *state, struct wr_reading *reading)
{
	struct wr_comparison *comparison = state;

	swap_overviews(comparison, reading);
	comparison->report = (struct wr_report){ .grouping = WR_BY_NAME, .counts_waits = true };
	wr_report_attach(&comparison->report, &reading->scope);
	return wr_need_waits(reading, WR_NEED_WAITS);
}

static struct wr_error *collect(void *state, struct wr_reading *reading)
{
	struct wr_comparison *comparison = state;
	const struct wr_scope *scope = &reading->scope;
	const struct wr_interval window = wr_scope_window(scope);
	const struct wr_timeline_facts *facts = scope->facts;
	struct wr_error *error = wr_check_waits(reading);

	wr_report_collect(&comparison->report);
	wr_diff_add(&comparison->diff, &reading->names, current_side(comparison, reading->settings),
		    &comparison->report,
		    wr_minus(wr_min(facts->end, window.end), wr_max(facts->start, window.start)));
	wr_report_free(&comparison->report);
	if (scope->contents->switch_chains || scope->contents->off_cpu)
		comparison->has_chains = true;
	else if (!comparison->without_chains)
		comparison->without_chains = wr_strdup(reading->name);
	swap_overviews(comparison, reading);
	comparison->collected++;
	// Waits are not summed over the recordings, so the next one starts afresh.
	wr_summary_free(&reading->summary);
	reading->summary = (struct wr_summary){ 0 };
	return error;
}

static void explain_mismatch(const struct wr_comparison *comparison, struct wr_diag *diag)
{
	const struct wr_diff *diff = &comparison->diff;
	uint64_t before = 0, gone = 0;

	wr_vec_each(row, &diff->rows) {
		before += wr_diff_time(row, WR_BEFORE);
		if (!row->sides[WR_AFTER].spreads[WR_TIME].high)
			gone += wr_diff_time(row, WR_BEFORE);
	}
	if (comparison->has_chains && comparison->without_chains)
		wr_warn(diag,
			"%s has no call chains, so only the totals can be compared; record both "
			"in the same way",
			comparison->without_chains);
	else if (gone > before / 2 && wr_diff_time(&diff->all, WR_AFTER) > before / 2)
		wr_note(diag,
			"%.0f%% of the wait time before is in chains that are gone; chains match only "
			"if the kernel, the way of recording and the symbols are alike",
			wr_percent_of(gone, before));
}

/** Such as "2 call chains" or "the total"; empty if nothing has the verdict. */
static struct wr_word rows_with(const struct wr_diff *diff, enum wr_verdict verdict)
{
	uint64_t count = 0;

	wr_vec_each(row, &diff->rows)
		count += wr_has_verdict(row, verdict);
	return count ? wr_count_text(count, "call chain")
		     : wr_word_of("%s", wr_has_verdict(&diff->all, verdict) ? "the total" : "");
}

/** Growth that is over a limit never passes in silence. */
static void explain_excuses(const struct wr_diff *diff, struct wr_reading *reading)
{
	const struct wr_word noise = rows_with(diff, WR_VERDICT_NOISE);
	const struct wr_word cpu = rows_with(diff, WR_VERDICT_CPU);
	const struct wr_word bound = rows_with(diff, WR_VERDICT_BOUND);

	if (*noise.text)
		wr_note(&reading->diag,
			"%s grew past the limit, but not clear of the spread; more runs would tell "
			"whether that is noise",
			noise.text);
	if (*cpu.text)
		wr_note(&reading->diag,
			"%s grew past the limit only by waits for a CPU, which other jobs cause too; "
			"to judge those, name runqueue and preempted in --state",
			cpu.text);
	if (*bound.text)
		wr_warn(&reading->diag,
			"%s grew past the limit only by upper bounds, which the runs before do not "
			"have, so the growth may not be real; record both sides in the same way",
			bound.text);
	if (reading->settings->runs.count == WR_SIDES)
		wr_note(&reading->diag,
			"one run on each side shows no spread, so noise cannot be "
			"told from change; give several after --before and --after");
}

static void finish(void *state, struct wr_reading *reading)
{
	struct wr_comparison *comparison = state;

	wr_diff_finish(&comparison->diff);
	comparison->regressed = wr_gate_judge(&comparison->diff, reading->settings);
	explain_mismatch(comparison, &reading->diag);
	explain_excuses(&comparison->diff, reading);
}

static void free_state(void *state)
{
	struct wr_comparison *comparison = state;

	for (enum wr_side side = 0; side < WR_SIDES; side++)
		wr_overview_free(&comparison->overviews[side]);
	wr_report_free(&comparison->report);
	wr_diff_free(&comparison->diff);
	free(comparison->without_chains);
}

// clang-format off
/* The columns after the chain are for repeated runs. With two files, only the text reads them. */
#define CHANGE_COLUMNS(is_pair) \
	{ "change_ns", WR_TYPE_SIGNED }, \
	{ "before_ns", WR_TYPE_UNSIGNED }, \
	{ "after_ns", WR_TYPE_UNSIGNED }, \
	{ "change_count", WR_TYPE_SIGNED }, \
	{ "before_count", WR_TYPE_UNSIGNED }, \
	{ "after_count", WR_TYPE_UNSIGNED }, \
	{ "before_bound", WR_TYPE_TEXT }, \
	{ "after_bound", WR_TYPE_TEXT }, \
	{ "regression", WR_TYPE_FLAG }, \
	{ "comm", WR_TYPE_TEXT }, \
	{ "state", WR_TYPE_TEXT }, \
	{ "syscall", WR_TYPE_TEXT }, \
	{ "callchain", WR_TYPE_CHAIN }, \
	{ "before_min_ns", WR_TYPE_UNSIGNED, is_pair }, \
	{ "before_max_ns", WR_TYPE_UNSIGNED, is_pair }, \
	{ "before_gated_ns", WR_TYPE_UNSIGNED, is_pair }, \
	{ "after_min_ns", WR_TYPE_UNSIGNED, is_pair }, \
	{ "after_max_ns", WR_TYPE_UNSIGNED, is_pair }, \
	{ "after_gated_ns", WR_TYPE_UNSIGNED, is_pair }, \
	{ "time_verdict", WR_TYPE_TEXT, is_pair }, \
	{ "before_min_count", WR_TYPE_UNSIGNED, is_pair }, \
	{ "before_max_count", WR_TYPE_UNSIGNED, is_pair }, \
	{ "before_gated_count", WR_TYPE_UNSIGNED, is_pair }, \
	{ "after_min_count", WR_TYPE_UNSIGNED, is_pair }, \
	{ "after_max_count", WR_TYPE_UNSIGNED, is_pair }, \
	{ "after_gated_count", WR_TYPE_UNSIGNED, is_pair }, \
	{ "count_verdict", WR_TYPE_TEXT, is_pair }, \
	{ "example", WR_TYPE_CHAIN, true }

static const struct wr_column pair_columns[] = { CHANGE_COLUMNS(true), { NULL } };
static const struct wr_column runs_columns[] = { CHANGE_COLUMNS(false), { NULL } };

static const struct wr_column side_columns[] = {
	{ "side", WR_TYPE_TEXT },
	{ "runs", WR_TYPE_UNSIGNED },
	{ "mean_length_ns", WR_TYPE_UNSIGNED },
	{ "subject", WR_TYPE_TEXT, true },
	{ "machine", WR_TYPE_TEXT, true },
	{ NULL },
};
// clang-format on

static void put_change(const struct wr_diff_row *change, bool is_total, struct wr_row *row)
{
	for (enum wr_measure measure = 0; measure < WR_MEASURES; measure++) {
		const uint64_t before = change->sides[WR_BEFORE].spreads[measure].median;
		const uint64_t after = change->sides[WR_AFTER].spreads[measure].median;

		wr_put_signed(row, (int64_t)(after - before));
		wr_put_unsigned(row, before);
		wr_put_unsigned(row, after);
	}
	wr_put_bounds(row, change->sides[WR_BEFORE].bounds);
	wr_put_bounds(row, change->sides[WR_AFTER].bounds);
	wr_put_flag(row, wr_has_verdict(change, WR_VERDICT_FAIL));
	wr_put_text(row, change->comm);
	wr_put_word(row, is_total ? NULL : wr_state_name(change->state), change->state);
	wr_put_text(row, change->syscall_name);
	wr_put_chain(row, change->named_chain);
	for (enum wr_measure measure = 0; measure < WR_MEASURES; measure++) {
		const struct wr_judgement *judgement = &change->judgements[measure];

		for (enum wr_side side = 0; side < WR_SIDES; side++) {
			wr_put_unsigned(row, change->sides[side].spreads[measure].low);
			wr_put_unsigned(row, change->sides[side].spreads[measure].high);
			wr_put_unsigned(row, judgement->medians[side]);
		}
		wr_put_word(row, wr_verdict_name(judgement->verdict), judgement->verdict);
	}
	wr_put_chain(row, change->example);
	wr_end_row(row);
}

static void put_rows(const void *state, struct wr_row *row)
{
	const struct wr_comparison *comparison = state;

	wr_vec_each(change, &comparison->diff.rows)
		put_change(change, false, row);
}

static void put_total(const void *state, struct wr_row *row)
{
	put_change(&((const struct wr_comparison *)state)->diff.all, true, row);
}

static void put_sides(const void *state, struct wr_row *row)
{
	const struct wr_comparison *comparison = state;

	for (enum wr_side side = 0; side < WR_SIDES; side++) {
		const struct wr_overview *overview = &comparison->overviews[side];

		wr_put_word(row, side == WR_BEFORE ? "before" : "after", (uint64_t)side);
		wr_put_unsigned(row, overview->recordings);
		wr_put_unsigned(row, overview->length / overview->recordings);
		wr_put_string(row, overview->subject);
		wr_put_string(row, overview->machine);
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

/* Both forms of the view work alike, and differ only in the columns that they show. */
#define DIFF_VIEW(columns)                                                                         \
	.inputs = WR_SIDES, .size = sizeof(struct wr_comparison), .start = start,                  \
	.attach = attach, .collect = collect, .finish = finish, .free = free_state,                \
	.tables = { { "rows", columns, put_rows },                                                 \
		    { "total", columns, put_total },                                               \
		    { "sides", side_columns, put_sides },                                          \
		    { "facts", wr_fact_columns, put_facts } }

static const struct wr_view *variant(const struct wr_settings *settings)
{
	static const struct wr_view of_runs = { DIFF_VIEW(runs_columns) };

	return settings->runs.count ? &of_runs : NULL;
}

const struct wr_view wr_diff_view = {
	.name = "diff",
	.takes = "fail-over fail-over-count before after",
	.variant = variant,
	.can_answer = wr_scope_has_waits,
	.needs = WR_NEED_WAITS,
	DIFF_VIEW(pair_columns),
};
