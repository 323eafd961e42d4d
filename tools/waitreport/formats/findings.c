/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/findings.h"

#include "formats/safe.h"

#define HOP_MARK " <- "

enum {
	LINE_WIDTH = 110
};

struct printer {
	const struct text *text;
	/** The width of the times; and the column at which a finding's words start. */
	int time_width, margin;
};

static const char *words_of(const struct printer *printer, uint32_t text)
{
	return wr_name_table_text(printer->text->names, text);
}

static void print_figures(const struct printer *printer, uint64_t total, uint64_t whole,
			  wr_bounds bounds)
{
	const double percent = wr_percent_of(total, whole);

	if (whole)
		text_styled(printer->text,
			    percent >= 50   ? STYLE_HOT
			    : percent >= 10 ? STYLE_WARM
					    : STYLE_PLAIN,
			    "%3.0f%%  ", percent);
	else
		text_padded(printer->text, "", (int)strlen("100%  "));
	text_padded(printer->text, bounded_text(printer->text, total, bounds).text,
		    printer->time_width);
	text_printf(printer->text, "  ");
}

/** A long route is broken between its hops. */
static void print_route(const struct printer *printer, const char *route)
{
	size_t column = (size_t)printer->margin;

	for (const char *hop = route, *next; *hop; hop = next) {
		next = strstr(hop + 1, HOP_MARK);
		next = next ? next : hop + strlen(hop);

		WR_AUTO_FREE char *piece = wr_strndup(hop, (size_t)(next - hop));

		column += safe_width(piece);
		if (hop != route && column > LINE_WIDTH) {
			text_newline(printer->text);
			text_padded(printer->text, "", printer->margin);
			column = (size_t)printer->margin + safe_width(piece);
		}
		text_styled(printer->text, STYLE_FAINT, "%s", piece);
	}
}

static void print_finding(const struct printer *printer, const struct wr_finding *finding)
{
	const struct text *text = printer->text;

	print_figures(printer, finding->total, finding->whole, finding->bounds);
	text_styled(text, STYLE_STRONG, "%s ", words_of(printer, finding->who));
	if (finding->kind == WR_FINDING_DEADLOCK)
		text_styled(text, STYLE_HOT, "%s", words_of(printer, finding->verb));
	else
		text_in_state_colour(text, finding->state, words_of(printer, finding->verb));
	text_line(text, "%s", words_of(printer, finding->rest));
	for (size_t i = 0; i < finding->detail_count; i++) {
		text_padded(text, "", printer->margin);
		if (i < finding->first_route)
			text_printf(text, "%s", words_of(printer, finding->details[i]));
		else
			print_route(printer, words_of(printer, finding->details[i]));
		text_newline(text);
	}
}

/** `place` is its place among those of its kind. */
static bool is_shown(const struct wr_finding *finding, size_t place, struct findings_limits limits)
{
	return place < (finding->kind >= WR_FINDING_REQUESTS ? limits.most_aside : limits.most) &&
	       (!finding->whole ||
		wr_percent_of(finding->total, finding->whole) >= limits.least_percent);
}

static void print_kind(const struct printer *printer, const struct wr_findings *findings,
		       enum wr_finding_kind kind, struct findings_limits limits)
{
	size_t place = 0, left_out = 0;
	uint64_t rest = 0, whole = 0;
	bool are_small = true;

	wr_vec_each(finding, &findings->list) {
		if (finding->kind != kind)
			continue;
		if (!place && kind == WR_FINDING_IDLE && !is_shown(finding, 0, limits))
			return;
		if (!place && kind > WR_FINDING_MAIN)
			text_line(printer->text, "%s", words_of(printer, findings->headings[kind]));
		if (is_shown(finding, place++, limits)) {
			print_finding(printer, finding);
			continue;
		}
		left_out++;
		rest += finding->total;
		whole = finding->whole;
		are_small &= !is_shown(finding, 0, limits);
	}
	if (!left_out)
		return;
	print_figures(printer, rest, whole, 0);
	if (are_small)
		text_line(printer->text, "[%zu more below %g%%]", left_out, limits.least_percent);
	else
		text_line(printer->text, "[%zu more]", left_out);
}

void print_findings(const struct text *text, const struct wr_findings *findings,
		    struct findings_limits limits)
{
	struct printer printer = { text };

	wr_vec_each(finding, &findings->list)
		if (is_shown(finding, 0, limits))
			printer.time_width = (int)wr_max(
				(uint64_t)printer.time_width,
				strlen(bounded_text(text, finding->total, finding->bounds).text));
	printer.margin = printer.time_width + (int)strlen("100%    ");
	text_styled(text, STYLE_STRONG, "%s",
		    words_of(&printer, findings->headings[WR_FINDING_MAIN]));
	text_newline(text);
	for (enum wr_finding_kind kind = 0; kind < WR_FINDING_KIND_COUNT; kind++)
		print_kind(&printer, findings, kind, limits);
}
