/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/graph.h"

#include <inttypes.h>

struct printer {
	const struct text *text;
	const struct wr_graph *graph;
	double percent_limit;
	/** What starts each line: spaces, and a bar for each branch that is still to come. */
	WR_VEC(char) margin;
};

static void widen(struct printer *printer, const char *columns)
{
	for (; *columns; columns++)
		wr_vec_push(&printer->margin, *columns);
}

static void start_line(const struct printer *printer, const char *start)
{
	fwrite_unlocked(printer->margin.data, 1, printer->margin.count, printer->text->file);
	fputs_unlocked(start, printer->text->file);
}

static double share(const struct printer *printer, const struct wr_branch *branch)
{
	return wr_percent_of(branch->total, printer->graph->total);
}

static enum style heat(double percent)
{
	return percent >= 20 ? STYLE_HOT : percent >= 5 ? STYLE_WARM : STYLE_PLAIN;
}

static void print_recursion(const struct text *text, uint64_t fewest, uint64_t most)
{
	if (fewest == most)
		text_styled(text, STYLE_STRONG, "[recursion: %" PRIu64 " more frame%s]", most,
			    wr_plural(most));
	else
		text_styled(text, STYLE_STRONG,
			    "[recursion: %" PRIu64 " to %" PRIu64 " more frames]", fewest, most);
	text_newline(text);
}

/** The frame that a branch starts with. */
static void print_frame(const struct printer *printer, const struct wr_branch *branch)
{
	const struct wr_named_frame *frame =
		wr_name_table_frame(printer->graph->names, branch->frame);
	uint64_t fewest, most;

	if (wr_graph_left_out(printer->graph, branch, &fewest, &most)) {
		print_recursion(printer->text, fewest, most);
		return;
	}
	text_styled(printer->text,
		    frame->remark   ? STYLE_STRONG
		    : frame->kernel ? STYLE_FAINT
				    : STYLE_PLAIN,
		    "%s%s", wr_name_table_text(printer->graph->names, frame->label),
		    frame->inlined ? " (inlined)" : "");
	text_newline(printer->text);
}

static void print_fork(const struct printer *printer, const struct wr_branch *branch, bool last)
{
	const struct text *text = printer->text;

	start_line(printer, "|\n");
	start_line(printer, last ? " --" : "|--");
	text_styled(text, heat(share(printer, branch)), "%5.2f%%", share(printer, branch));
	text_printf(text, " (%s)-- ", bounded_text(text, branch->total, branch->bounds).text);
}

/** How a chain's waits vary, where there are several. */
static void print_spread(const struct printer *printer, const struct wr_branch *leaf)
{
	const struct text *text = printer->text;
	struct wr_stats stats = { 0 };

	if (leaf->count < 2 || !leaf->items->row->stats.cells ||
	    !wr_is_wait(leaf->items->row->key.state))
		return;
	wr_graph_stats(leaf, &stats);
	start_line(printer, "");
	text_styled(text, STYLE_FAINT, "(%s: p50 %s, p99 %s, max %s)",
		    wr_count_text(stats.count, "wait").text,
		    bounded_text(text, wr_stats_percentile(&stats, 50), leaf->bounds).text,
		    bounded_text(text, wr_stats_percentile(&stats, 99), leaf->bounds).text,
		    bounded_text(text, stats.max, leaf->bounds).text);
	text_newline(text);
	wr_stats_free(&stats);
}

static void absorb(struct wr_branch *sum, const struct wr_branch *branch)
{
	sum->total += branch->total;
	sum->count += branch->count;
	sum->item_count += branch->item_count;
	sum->bounds |= branch->bounds;
}

/** How many to show; the others are summed in *rest. */
static size_t count_shown(const struct printer *printer, const wr_branches *branches,
			  struct wr_branch *rest)
{
	size_t shown = 0;

	*rest = (struct wr_branch){ 0 };
	while (shown < branches->count &&
	       share(printer, &branches->data[shown]) >= printer->percent_limit)
		shown++;
	for (size_t i = shown; i < branches->count; i++)
		absorb(rest, &branches->data[i]);
	return shown;
}

/** The chains of `branch` that are in none of its children. They sort first. */
static struct wr_branch ending_at(const struct wr_branch *branch, const wr_branches *children)
{
	struct wr_branch own = { .items = branch->items, .item_count = branch->item_count };

	wr_vec_each(child, children)
		own.item_count -= child->item_count;
	for (size_t i = 0; i < own.item_count; i++) {
		own.total += own.items[i].row->stats.total;
		own.bounds |= wr_bounds_of(own.items[i].row->key.bound);
	}
	return own;
}

static void print_below(struct printer *printer, struct wr_branch branch);

// NOLINTNEXTLINE(misc-no-recursion): as deep as a chain forks, and chains have a limit
static void print_forks(struct printer *printer, const struct wr_branch *branch,
			const wr_branches *children)
{
	const struct wr_branch own = ending_at(branch, children);
	const bool shows_own = own.item_count && share(printer, &own) >= printer->percent_limit;
	const size_t margin = printer->margin.count;
	struct wr_branch rest;
	const size_t shown = count_shown(printer, children, &rest);

	for (size_t i = 0; i < shown; i++) {
		const bool last = i + 1 == children->count && !shows_own;

		print_fork(printer, &children->data[i], last);
		print_frame(printer, &children->data[i]);
		widen(printer, last ? "           " : "|          ");
		print_below(printer, children->data[i]);
		printer->margin.count = margin;
	}
	if (shows_own) {
		print_fork(printer, &own, shown == children->count);
		text_line(printer->text,
			  branch->depth ? "[the chain ends here]" : "[no call chain]");
	}
	if (shown < children->count) {
		print_fork(printer, &rest, true);
		text_line(printer->text, "[%zu below %g%%]", children->count - shown,
			  printer->percent_limit);
	}
}

// NOLINTNEXTLINE(misc-no-recursion): see print_forks()
static void print_below(struct printer *printer, struct wr_branch branch)
{
	wr_branches children = wr_graph_children(printer->graph, &branch);

	while (children.count == 1 && children.data[0].item_count == branch.item_count) {
		if (!branch.depth) {
			start_line(printer, "|\n");
			start_line(printer, "---");
			widen(printer, "   ");
		} else {
			start_line(printer, "");
		}
		branch = children.data[0];
		print_frame(printer, &branch);
		wr_vec_free(&children);
		children = wr_graph_children(printer->graph, &branch);
	}
	if (children.count)
		print_forks(printer, &branch, &children);
	else
		print_spread(printer, &branch);
	wr_vec_free(&children);
}

static void print_root_line(const struct printer *printer, const struct wr_branch *root,
			    const char *noun)
{
	const struct text *text = printer->text;

	text_styled(text, heat(share(printer, root)), "%6.2f%%", share(printer, root));
	text_printf(text, "    %s    ", bounded_text(text, root->total, root->bounds).text);
	if (noun)
		text_printf(text, "%s    ", wr_count_text(root->count, noun).text);
}

void print_graph(const struct text *text, const struct wr_graph *graph, double percent_limit)
{
	struct printer printer = { text, graph, percent_limit };
	struct wr_branch rest;
	const size_t shown = count_shown(&printer, &graph->roots, &rest);

	for (size_t i = 0; i < shown; i++) {
		const struct wr_branch *root = &graph->roots.data[i];
		const struct wr_report_key *key = &root->items->row->key;

		if (i)
			text_newline(text);
		print_root_line(&printer, root, wr_is_wait(key->state) ? "wait" : NULL);
		text_styled(text, STYLE_STRONG, "%s", wr_who_text(text->names, key->who));
		text_printf(text, "    ");
		text_state(text, key->state, 0);
		text_newline(text);
		printer.margin.count = 0;
		widen(&printer, "        ");
		print_below(&printer, *root);
	}
	if (shown < graph->roots.count) {
		text_newline(text);
		print_root_line(&printer, &rest, NULL);
		text_line(text, "[%zu below %g%%; --percent-limit 0 shows all]",
			  graph->roots.count - shown, percent_limit);
	}
	wr_vec_free(&printer.margin);
}
