/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/diff.h"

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

static uint32_t name_of(struct wr_diff *diff, struct wr_catalog *catalog, uint32_t id)
{
	uint32_t *name = wr_vec_at(&diff->names, id);

	if (!*name) {
		const struct wr_site *site = wr_catalog_site(catalog, id);
		const char *function = wr_catalog_text(catalog, site->function);
		WR_AUTO_FREE char *bare = wr_strndup(function, site->named ? bare_length(function)
									   : strlen(function));

		*name = wr_catalog_add_remark(catalog, bare);
	}
	return *name;
}

static uint32_t bare_stack(struct wr_diff *diff, struct wr_catalog *catalog,
			   const struct wr_report_key *key)
{
	const struct wr_stack stack = wr_catalog_stack(catalog, key->stack);

	if (!stack.count)
		return wr_catalog_no_chain(catalog, key->syscall);

	WR_AUTO_FREE uint32_t *names = wr_alloc(stack.count, sizeof(*names));
	size_t count = 0;

	for (size_t i = 0; i < stack.count; i++) {
		const struct wr_site *site = wr_catalog_site(catalog, stack.sites[i]);
		const uint32_t name = name_of(diff, catalog, stack.sites[i]);

		// A function that calls a part which was split off it is still one function.
		if (!count || names[count - 1] != name ||
		    !strstr(wr_catalog_text(catalog, site->function), ".part."))
			names[count++] = name;
	}
	return wr_catalog_add_stack(catalog, (struct wr_stack){ names, count });
}

static struct wr_diff_row *row_of(struct wr_diff *diff, uint32_t stack)
{
	if (!wr_map_get(&diff->rows_by_stack, stack)) {
		wr_vec_add(&diff->rows)->stack = stack;
		wr_map_set(&diff->rows_by_stack, stack, (uint32_t)diff->rows.count);
	}
	return &diff->rows.data[wr_map_get(&diff->rows_by_stack, stack) - 1];
}

void wr_diff_add(struct wr_diff *diff, struct wr_catalog *catalog, enum wr_side side,
		 const struct wr_report *report, uint64_t length)
{
	if (side == WR_BEFORE)
		diff->length = length;
	wr_vec_each(from, &report->rows) {
		struct wr_diff_row *row = row_of(diff, bare_stack(diff, catalog, &from->key));
		struct wr_diff_sum *sum = &row->sides[side];

		sum->total += from->stats.total;
		sum->count += from->key.state == WR_STATE_RUNQUEUE ? 0 : from->stats.count;
		sum->bounds |= wr_bounds_of(from->key.bound);
		if (from->stats.total >= row->example_total) {
			row->comm = from->key.who.comm;
			row->syscall = from->key.syscall;
			row->state = from->key.state;
			row->example = from->key.stack;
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

	return order ? order : wr_compare(a->stack, b->stack);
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
	wr_map_free(&diff->rows_by_stack);
	wr_vec_free(&diff->names);
}
