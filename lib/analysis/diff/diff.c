/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/diff/diff.h"

/** The length of a name without what compilers add to their copies and parts of a function. */
static size_t bare_length(const char *name)
{
	static const char *const marks[] = { ".isra.",      ".constprop.", ".part.",
					     ".cold",       ".llvm.",      ".lto_priv.",
					     ".localalias", ".__uniq.",    ".specialized." };

	for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
		for (size_t i = 0; i < WR_COUNT(marks) && dot > name; i++) {
			if (!wr_starts_with(dot, marks[i]))
				continue;

			// In Go and Java, dots part real names.
			const char next = dot[strlen(marks[i])];

			if (!next || next == '.' || (next >= '0' && next <= '9'))
				return (size_t)(dot - name);
		}
	}
	return strlen(name);
}

static uint32_t name_of(struct wr_diff *diff, struct wr_name_table *names, uint32_t id)
{
	uint32_t *name = wr_vec_at(&diff->names, id);

	if (!*name) {
		const struct wr_named_frame *frame = wr_name_table_frame(names, id);
		const char *function = wr_name_table_text(names, frame->function);
		WR_AUTO_FREE char *bare = wr_strndup(function, frame->named ? bare_length(function)
									    : strlen(function));

		*name = wr_name_table_add_remark(names, bare);
	}
	return *name;
}

static uint32_t bare_named_chain(struct wr_diff *diff, struct wr_name_table *names,
				 const struct wr_report_key *key)
{
	const struct wr_named_chain named_chain = wr_name_table_chain(names, key->named_chain);

	if (!named_chain.count)
		return wr_name_table_no_chain(names, key->syscall_name);

	WR_AUTO_FREE uint32_t *kept = wr_alloc(named_chain.count, sizeof(*kept));
	size_t count = 0;

	for (size_t i = 0; i < named_chain.count; i++) {
		const struct wr_named_frame *frame =
			wr_name_table_frame(names, named_chain.frames[i]);
		const uint32_t name = name_of(diff, names, named_chain.frames[i]);

		// A function that calls a part which was split off it is still one function.
		if (!count || kept[count - 1] != name ||
		    !strstr(wr_name_table_text(names, frame->function), ".part."))
			kept[count++] = name;
	}
	return wr_name_table_add_chain(names, (struct wr_named_chain){ kept, count });
}

static struct wr_diff_row *row_of(struct wr_diff *diff, uint32_t named_chain)
{
	if (!wr_map_get(&diff->rows_by_named_chain, named_chain)) {
		struct wr_diff_row *row = wr_vec_add(&diff->rows);

		row->named_chain = named_chain;
		row->runs = wr_alloc(wr_diff_run_count(diff), sizeof(*row->runs));
		wr_map_set(&diff->rows_by_named_chain, named_chain, (uint32_t)diff->rows.count);
	}
	return &diff->rows.data[wr_map_get(&diff->rows_by_named_chain, named_chain) - 1];
}

void wr_diff_init(struct wr_diff *diff, size_t runs_before, size_t runs_after)
{
	*diff = (struct wr_diff){ .runs = { runs_before, runs_after } };
	diff->all.runs = wr_alloc(wr_diff_run_count(diff), sizeof(*diff->all.runs));
	diff->lengths = wr_alloc(runs_before, sizeof(*diff->lengths));
	diff->values = wr_alloc(wr_diff_run_count(diff), sizeof(*diff->values));
}

static void add_waits(struct wr_diff_row *row, enum wr_side side, size_t place,
		      const struct wr_report_row *from)
{
	const uint64_t amounts[WR_MEASURES] = { from->stats.total, wr_report_row_waits(from) };
	struct wr_diff_run *run = &row->runs[place];

	for (enum wr_measure measure = 0; measure < WR_MEASURES; measure++) {
		run->amounts[measure] += amounts[measure];
		if (from->key.state == WR_STATE_RUNQUEUE || from->key.state == WR_STATE_PREEMPTED)
			run->for_cpu[measure] += amounts[measure];
		else if (measure == WR_TIME && from->key.bound == WR_BOUND_AT_MOST)
			run->at_most += amounts[measure];
	}
	row->sides[side].bounds |= wr_bounds_of(from->key.bound);
}

void wr_diff_add(struct wr_diff *diff, struct wr_name_table *names, enum wr_side side,
		 const struct wr_report *report, uint64_t length)
{
	const size_t place = wr_diff_first_run(diff, side) + diff->added[side]++;

	if (side == WR_BEFORE)
		diff->lengths[place] = length;
	wr_vec_each(from, &report->rows) {
		struct wr_diff_row *row = row_of(diff, bare_named_chain(diff, names, &from->key));

		add_waits(row, side, place, from);
		add_waits(&diff->all, side, place, from);
		if (from->stats.total >= row->example_total) {
			row->comm = from->key.who.comm;
			row->syscall_name = from->key.syscall_name;
			row->state = from->key.state;
			row->example = from->key.named_chain;
			row->example_total = from->stats.total;
		}
	}
}

static void find_spreads(struct wr_diff *diff, struct wr_diff_row *row)
{
	for (enum wr_side side = 0; side < WR_SIDES; side++) {
		const struct wr_diff_run *runs = row->runs + wr_diff_first_run(diff, side);

		for (enum wr_measure measure = 0; measure < WR_MEASURES; measure++) {
			for (size_t i = 0; i < diff->runs[side]; i++)
				diff->values[i] = runs[i].amounts[measure];
			row->sides[side].spreads[measure] =
				wr_spread_of(wr_series_of(diff->values, diff->runs[side]));
		}
	}
}

/** The change in time, without its sign. */
static uint64_t size_of_change(const struct wr_diff_row *row)
{
	const uint64_t before = wr_diff_time(row, WR_BEFORE), after = wr_diff_time(row, WR_AFTER);

	return wr_max(before, after) - wr_min(before, after);
}

static int largest_change_first(const void *left, const void *right)
{
	const struct wr_diff_row *a = left, *b = right;
	const int order = wr_compare(size_of_change(b), size_of_change(a));

	return order ? order : wr_compare(a->named_chain, b->named_chain);
}

void wr_diff_finish(struct wr_diff *diff)
{
	diff->length = wr_spread_of(wr_series_of(diff->lengths, diff->runs[WR_BEFORE])).median;
	find_spreads(diff, &diff->all);
	wr_vec_each(row, &diff->rows)
		find_spreads(diff, row);
	wr_vec_sort(&diff->rows, largest_change_first);
}

void wr_diff_free(struct wr_diff *diff)
{
	wr_vec_each(row, &diff->rows)
		free(row->runs);
	wr_vec_free(&diff->rows);
	free(diff->all.runs);
	free(diff->lengths);
	free(diff->values);
	wr_map_free(&diff->rows_by_named_chain);
	wr_vec_free(&diff->names);
}
