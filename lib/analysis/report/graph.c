/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/report/graph.h"

static int by_key(const void *left, const void *right)
{
	const struct wr_graph_item *a = left, *b = right;
	const int order = wr_compare(a->sort_key, b->sort_key);

	return order ? order : (a->row > b->row) - (a->row < b->row);
}

static int largest_first(const void *left, const void *right)
{
	const struct wr_branch *a = left, *b = right;
	const int order = wr_compare(b->total, a->total);

	return order ? order : by_key(a->items, b->items);
}

/** A branch for each sort key but 0. */
static wr_branches split(struct wr_graph_item *items, size_t count, size_t depth)
{
	wr_branches branches = { 0 };
	bool all_alike = true;

	for (size_t i = 1; i < count && all_alike; i++)
		all_alike = items[i].sort_key == items[0].sort_key;
	if (!all_alike)
		qsort(items, count, sizeof(*items), by_key);
	for (size_t i = 0; i < count; i++) {
		if (!items[i].sort_key)
			continue;
		if (!i || items[i].sort_key != items[i - 1].sort_key)
			wr_vec_push(&branches,
				    (struct wr_branch){ .depth = depth, .items = &items[i] });

		struct wr_branch *branch = wr_vec_last(&branches);

		branch->item_count++;
		branch->total += items[i].row->stats.total;
		branch->count += items[i].row->stats.count;
		branch->bounds |= wr_bounds_of(items[i].row->key.bound);
	}
	wr_vec_sort(&branches, largest_first);
	return branches;
}

void wr_graph_build(struct wr_graph *graph, struct wr_name_table *names,
		    const struct wr_report *report, bool from_callers)
{
	struct wr_pool groups = { 0 };

	*graph = (struct wr_graph){ names, from_callers, .recursion = { names } };
	graph->items = wr_alloc(report->rows.count, sizeof(*graph->items));
	for (size_t i = 0; i < report->rows.count; i++) {
		const struct wr_report_row *row = &report->rows.data[i];
		const uint64_t group = wr_intern(&groups, &row->key.who, sizeof(row->key.who));

		graph->items[i] = (struct wr_graph_item){
			row, wr_name_table_chain(names, wr_report_named_chain(names, &row->key)),
			group * WR_STATE_COUNT + row->key.state
		};
		graph->total += row->stats.total;
		wr_recursion_study(&graph->recursion, graph->items[i].named_chain);
	}
	wr_pool_free(&groups);
	for (struct wr_graph_item *item = graph->items; item < graph->items + report->rows.count;
	     item++)
		item->left_out = wr_recursion_fold(&graph->recursion, &item->named_chain);
	graph->roots = split(graph->items, report->rows.count, 0);
}

/** Where in an item's chain the frame is that has `depth` others between it and the root. */
static size_t index_at(const struct wr_graph *graph, const struct wr_graph_item *item, size_t depth)
{
	return graph->from_callers ? depth : item->named_chain.count - 1 - depth;
}

static uint32_t frame_at(const struct wr_graph *graph, const struct wr_graph_item *item,
			 size_t depth)
{
	if (depth >= item->named_chain.count)
		return 0;
	return item->named_chain.frames[index_at(graph, item, depth)];
}

wr_branches wr_graph_children(const struct wr_graph *graph, const struct wr_branch *branch)
{
	for (size_t i = 0; i < branch->item_count; i++) {
		const uint32_t frame = frame_at(graph, &branch->items[i], branch->depth);

		// Frames that would look the same are one, whichever binaries they are in.
		branch->items[i].sort_key =
			frame ? wr_name_table_frame(graph->names, frame)->label + 1 : 0;
	}

	const wr_branches children = split(branch->items, branch->item_count, branch->depth + 1);

	wr_vec_each(child, &children)
		child->frame = frame_at(graph, child->items, branch->depth);
	return children;
}

bool wr_graph_left_out(const struct wr_graph *graph, const struct wr_branch *branch,
		       uint64_t *fewest, uint64_t *most)
{
	if (!branch->frame || branch->frame != graph->recursion.remark)
		return false;
	*fewest = UINT64_MAX;
	*most = 0;
	for (size_t i = 0; i < branch->item_count; i++) {
		const struct wr_graph_item *item = &branch->items[i];
		const uint32_t count = item->left_out[index_at(graph, item, branch->depth - 1)];

		*fewest = wr_min(*fewest, count);
		*most = wr_max(*most, count);
	}
	return true;
}

void wr_graph_stats(const struct wr_branch *branch, struct wr_stats *into)
{
	for (size_t i = 0; i < branch->item_count; i++)
		wr_stats_merge(into, &branch->items[i].row->stats);
}

void wr_graph_free(struct wr_graph *graph)
{
	wr_vec_free(&graph->roots);
	free(graph->items);
	wr_recursion_free(&graph->recursion);
}
