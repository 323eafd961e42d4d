/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/diff/gate.h"

enum {
	/** Under a percentage alone, growth up to a hundredth of the whole is too small to fail. */
	FLOOR_DIVISOR = 100,
	/** Nor do this many more waits fail, whatever the whole. */
	FLOOR_WAITS = 2,
};
#define FLOOR_TIME WR_MS

/**
 * The chance of a false alarm that the sum may take, and that the chains share between them. Counts
 * are steadier than times, so a real change in them meets a stricter test with ease.
 */
static const double risks[WR_MEASURES] = { [WR_TIME] = 0.02, [WR_WAITS] = 0.01 };

/** The gate for one measure. */
struct gate {
	struct wr_diff *diff;
	enum wr_measure measure;
	const struct wr_limit *limit;
	/** Whether waits for a CPU, and upper bounds that only one side has, are left out. */
	bool excuses_cpu, excuses_bounds;
	/** The growth that always passes. */
	uint64_t floor;
	/** The sum of all chains over all runs. */
	double whole;
};

/** How much of a row's figure is looked at. Each leaves out more than the one before. */
enum part {
	PART_ALL,
	PART_WITHOUT_CPU,
	PART_WITHOUT_BOUNDS,
};

/**
 * An upper bound may hold time in which the thread ran. That cancels out if both sides have such
 * bounds, and looks like growth if only the side after does. A new chain goes by the other chains.
 */
static bool is_bounded_only_after(const struct wr_diff *diff, const struct wr_diff_row *row)
{
	const wr_bounds own = row->sides[WR_BEFORE].bounds;

	return !((own ? own : diff->all.sides[WR_BEFORE].bounds) & wr_bounds_of(WR_BOUND_AT_MOST));
}

/** It is valid until the next series of the same side is made. */
static struct wr_series series_of(const struct gate *gate, const struct wr_diff_row *row,
				  enum wr_side side, enum part part)
{
	const struct wr_diff *diff = gate->diff;
	const size_t first = wr_diff_first_run(diff, side);
	const bool without_cpu = part >= PART_WITHOUT_CPU && gate->excuses_cpu;
	const bool without_bounds = part >= PART_WITHOUT_BOUNDS && gate->excuses_bounds &&
				    is_bounded_only_after(diff, row);

	for (size_t i = first; i < first + diff->runs[side]; i++) {
		const struct wr_diff_run *run = &row->runs[i];

		diff->values[i] = run->amounts[gate->measure] -
				  (without_cpu ? run->for_cpu[gate->measure] : 0) -
				  (without_bounds ? run->at_most : 0);
	}
	return wr_series_of(diff->values + first, diff->runs[side]);
}

static uint64_t median_of(const struct gate *gate, const struct wr_diff_row *row, enum wr_side side,
			  enum part part)
{
	return wr_spread_of(series_of(gate, row, side, part)).median;
}

static bool is_over_limit(const struct gate *gate, const struct wr_diff_row *row, enum part part)
{
	const uint64_t before = median_of(gate, row, WR_BEFORE, part);
	const uint64_t growth = wr_minus(median_of(gate, row, WR_AFTER, part), before);

	return growth > gate->floor &&
	       (!gate->limit->has_percent ||
		100 * (double)growth > gate->limit->percent * (double)before);
}

static bool has_spread(const struct wr_diff *diff)
{
	return wr_diff_run_count(diff) > WR_SIDES;
}

static double sum_over_runs(const struct gate *gate, const struct wr_diff_row *row)
{
	double sum = 0;

	for (enum wr_side side = 0; side < WR_SIDES; side++) {
		const struct wr_series series = series_of(gate, row, side, PART_WITHOUT_CPU);

		for (size_t i = 0; i < series.count; i++)
			sum += (double)series.values[i];
	}
	return sum;
}

/**
 * Among many chains, some grow by chance. So the risk is shared out among them by their size, which
 * keeps its sum the same however many there are, and asks the most evidence of the smallest.
 */
static bool is_clear_of_spread(const struct gate *gate, const struct wr_diff_row *row)
{
	const double risk = risks[gate->measure] * sum_over_runs(gate, row) / gate->whole;
	const struct wr_series before = series_of(gate, row, WR_BEFORE, PART_WITHOUT_BOUNDS);
	const struct wr_series after = series_of(gate, row, WR_AFTER, PART_WITHOUT_BOUNDS);

	return wr_is_mostly_above(after, wr_spread_of(before).median) &&
	       wr_chance_of_growth(before, after) < risk;
}

static enum wr_verdict verdict_of(const struct gate *gate, const struct wr_diff_row *row)
{
	if (!gate->limit->has_amount && !gate->limit->has_percent)
		return WR_VERDICT_NO_LIMIT;
	if (is_over_limit(gate, row, PART_WITHOUT_BOUNDS))
		return !has_spread(gate->diff) || is_clear_of_spread(gate, row) ? WR_VERDICT_FAIL
										: WR_VERDICT_NOISE;
	if (is_over_limit(gate, row, PART_WITHOUT_CPU))
		return WR_VERDICT_BOUND;
	return is_over_limit(gate, row, PART_ALL) ? WR_VERDICT_CPU : WR_VERDICT_PASS;
}

static bool judge(const struct gate *gate, struct wr_diff_row *row)
{
	struct wr_judgement *judgement = &row->judgements[gate->measure];

	judgement->verdict = verdict_of(gate, row);
	for (enum wr_side side = 0; side < WR_SIDES; side++)
		judgement->medians[side] = median_of(gate, row, side, PART_WITHOUT_BOUNDS);
	return judgement->verdict == WR_VERDICT_FAIL;
}

static uint64_t floor_of(const struct gate *gate)
{
	const struct wr_diff *diff = gate->diff;
	const uint64_t before = median_of(gate, &diff->all, WR_BEFORE, PART_WITHOUT_CPU);

	if (gate->limit->has_amount)
		return gate->limit->amount;
	// Idle threads swell the total, and a busy program's length says little about its waits.
	if (gate->measure == WR_TIME)
		return wr_max(wr_min(diff->length, before) / FLOOR_DIVISOR, FLOOR_TIME);
	// A few slow waits can matter beside many quick ones, and a spread shows if they are
	// steady.
	return wr_max(has_spread(diff) ? 0 : before / FLOOR_DIVISOR, (uint64_t)FLOOR_WAITS);
}

bool wr_gate_judge(struct wr_diff *diff, const struct wr_settings *settings)
{
	bool failed = false;

	for (enum wr_measure measure = 0; measure < WR_MEASURES; measure++) {
		const bool is_time = measure == WR_TIME;
		// The times of two plain files are judged as they stand.
		const bool excuses = !is_time || settings->runs.count;
		struct gate gate = {
			.diff = diff,
			.measure = measure,
			.limit = is_time ? &settings->time_limit : &settings->count_limit,
			// Whoever names the states wants those judged.
			.excuses_cpu = excuses && !settings->filter.states,
			.excuses_bounds = excuses && is_time,
		};

		gate.floor = floor_of(&gate);
		gate.whole = sum_over_runs(&gate, &diff->all);
		failed |= judge(&gate, &diff->all);
		wr_vec_each(row, &diff->rows)
			failed |= judge(&gate, row);
	}
	return failed;
}

const char *wr_verdict_name(enum wr_verdict verdict)
{
	static const char *const names[] = {
		[WR_VERDICT_PASS] = "pass",   [WR_VERDICT_CPU] = "cpu",
		[WR_VERDICT_BOUND] = "bound", [WR_VERDICT_NOISE] = "noise",
		[WR_VERDICT_FAIL] = "fail",
	};

	return names[verdict];
}
