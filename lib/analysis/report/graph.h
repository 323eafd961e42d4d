/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A report's rows as call trees, one for each thread or group and state.
 *
 * A node is just the rows whose chains share its frames, so only the branches that are looked at
 * cost anything. Deep recursion is folded out of the chains first.
 */
#pragma once

#include "analysis/report/recursion.h"
#include "analysis/report/report.h"

struct wr_branch {
	/** The frame that it starts with; 0 for a root. */
	uint32_t frame;
	/** How many frames its chains share, that one included. */
	size_t depth;
	struct wr_graph_item {
		const struct wr_report_row *row;
		struct wr_named_chain named_chain;
		uint64_t sort_key;
		/** What wr_recursion_fold() gave for the chain. */
		const uint32_t *left_out;
	} * items;
	size_t item_count;
	uint64_t total, count;
	wr_bounds bounds;
};

/** Largest first. */
typedef WR_VEC(struct wr_branch) wr_branches;

struct wr_graph {
	const struct wr_name_table *names;
	/** The trees grow from the outermost frame, not the innermost. */
	bool from_callers;
	/** The rows of a root have the same `who` and `state`. */
	wr_branches roots;
	uint64_t total;
	struct wr_graph_item *items;
	struct wr_recursion recursion;
};

/** The report must outlive the graph. */
void wr_graph_build(struct wr_graph *graph, struct wr_name_table *names,
		    const struct wr_report *report, bool from_callers);
void wr_graph_free(struct wr_graph *graph);

/** The branches below one, for the caller to free. Chains that end at it are in none of them. */
wr_branches wr_graph_children(const struct wr_graph *graph, const struct wr_branch *branch);
/** If a branch starts with folded recursion: the fewest and most frames that this stands for. */
bool wr_graph_left_out(const struct wr_graph *graph, const struct wr_branch *branch,
		       uint64_t *fewest, uint64_t *most);
/** Add up the stats of a branch's rows. */
void wr_graph_stats(const struct wr_branch *branch, struct wr_stats *into);
