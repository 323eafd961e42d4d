/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/diff/diff.h"

/** Growth below a hundredth of the run is noise, and so is a millisecond in the shortest run. */
#define NOISE_DIVISOR 100
#define LEAST_NOISE WR_MS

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
		wr_vec_add(&diff->rows)->named_chain = named_chain;
		wr_map_set(&diff->rows_by_named_chain, named_chain, (uint32_t)diff->rows.count);
	}
	return &diff->rows.data[wr_map_get(&diff->rows_by_named_chain, named_chain) - 1];
}

void wr_diff_add(struct wr_diff *diff, struct wr_name_table *names, enum wr_side side,
		 const struct wr_report *report, uint64_t length)
{
	if (side == WR_BEFORE)
		diff->length = length;
	wr_vec_each(from, &report->rows) {
		struct wr_diff_row *row = row_of(diff, bare_named_chain(diff, names, &from->key));
		struct wr_diff_sum *sum = &row->sides[side];

		sum->total += from->stats.total;
		sum->count += wr_report_row_waits(from);
		sum->bounds |= wr_bounds_of(from->key.bound);
		if (from->stats.total >= row->example_total) {
			row->comm = from->key.who.comm;
			row->syscall_name = from->key.syscall_name;
			row->state = from->key.state;
			row->example = from->key.named_chain;
			row->example_total = from->stats.total;
		}
	}
}

void wr_diff_absorb(struct wr_diff_row *sum, const struct wr_diff_row *row)
{
	for (int side = 0; side < WR_SIDES; side++) {
		sum->sides[side].total += row->sides[side].total;
		sum->sides[side].count += row->sides[side].count;
		sum->sides[side].bounds |= row->sides[side].bounds;
	}
}

static bool is_regression(const struct wr_diff *diff, const struct wr_gate *gate,
			  const struct wr_diff_row *row)
{
	// Idle threads swell the total, and a busy program's length says little about its waits.
	const uint64_t run = wr_min(diff->length, diff->all.sides[WR_BEFORE].total);
	const uint64_t least =
		gate->has_time ? gate->time : wr_max(run / NOISE_DIVISOR, LEAST_NOISE);

	if ((!gate->has_time && !gate->has_percent) || !wr_diff_grew(row) ||
	    wr_diff_size(row) <= least)
		return false;
	return !gate->has_percent || 100 * (double)wr_diff_size(row) >
					     gate->percent * (double)row->sides[WR_BEFORE].total;
}

static int largest_change_first(const void *left, const void *right)
{
	const struct wr_diff_row *a = left, *b = right;
	const int order = wr_compare(wr_diff_size(b), wr_diff_size(a));

	return order ? order : wr_compare(a->named_chain, b->named_chain);
}

bool wr_diff_finish(struct wr_diff *diff, const struct wr_gate *gate)
{
	wr_vec_sort(&diff->rows, largest_change_first);
	wr_vec_each(row, &diff->rows)
		wr_diff_absorb(&diff->all, row);

	bool failed = diff->all.regression = is_regression(diff, gate, &diff->all);

	wr_vec_each(row, &diff->rows) {
		row->regression = is_regression(diff, gate, row);
		failed |= row->regression;
	}
	return failed;
}

void wr_diff_free(struct wr_diff *diff)
{
	wr_vec_free(&diff->rows);
	wr_map_free(&diff->rows_by_named_chain);
	wr_vec_free(&diff->names);
}
