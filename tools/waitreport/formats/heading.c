/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/heading.h"

#include <inttypes.h>

static void print_states(const struct text *text, const struct wr_summary *summary)
{
	bool printed[WR_STATE_COUNT] = { false };
	const char *separator = "";

	text_printf(text, "Time of %" PRIu64 " thread%s:", summary->threads,
		    wr_plural(summary->threads));
	for (int i = 0; i < WR_STATE_COUNT; i++) {
		int largest = -1;

		for (int state = 0; state < WR_STATE_COUNT; state++)
			if (!printed[state] && summary->states[state].count &&
			    (largest < 0 ||
			     summary->states[state].total > summary->states[largest].total))
				largest = state;
		if (largest < 0)
			break;
		printed[largest] = true;
		text_printf(text, "%s ", separator);
		text_state(text, (enum wr_state)largest, 0);
		text_printf(text, " %s",
			    bounded_text(text, summary->states[largest].total,
					 summary->states[largest].bounds)
				    .text);
		separator = ",";
	}
	text_newline(text);
}

void print_heading(const struct text *text, const struct wr_reading *reading)
{
	const struct wr_overview *overview = &reading->overview;
	const struct wr_summary *summary = &reading->summary;
	const uint64_t at_most = summary->waits_by_bound[WR_BOUND_AT_MOST];
	const uint64_t at_least = summary->waits_by_bound[WR_BOUND_AT_LEAST];

	if (overview->recordings > 1)
		text_printf(text, "Recorded: %s in %zu recordings, the first of %s",
			    duration_text(text, overview->length).text, overview->recordings,
			    overview->subject);
	else
		text_printf(text, "Recorded: %s of %s%s",
			    duration_text(text, overview->length).text, overview->subject,
			    overview->machine);
	text_newline(text);
	if (overview->has_waits && summary->threads)
		print_states(text, summary);
	if (at_most || at_least)
		text_line(text,
			  "Bounds: of %" PRIu64 " waits, %" PRIu64 " took at most (<=) and %" PRIu64
			  " at least (>=) the time shown; ~ marks sums of both",
			  wr_summary_waits(summary), at_most, at_least);
	if (overview->repeats_removed || overview->lost)
		text_line(text, "Records: %" PRIu64 " repeat%s removed, %" PRIu64 " lost",
			  overview->repeats_removed, wr_plural(overview->repeats_removed),
			  overview->lost);
	text_newline(text);
}
