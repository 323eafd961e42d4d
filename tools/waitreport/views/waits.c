/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The waits view as text: a line for each wait. */
#include "views/command.h"

enum {
	MOST_CALLERS = 4
};

enum {
	START,
	DURATION,
	BOUND,
	WHO,
	STATE,
	SYSCALL,
	WAKER,
	WAKER_CHAIN,
	CHAIN,
	COLUMN_COUNT
};

static const char *const columns[COLUMN_COUNT + 1] = {
	[START] = "start_ns",  [DURATION] = "duration_ns",
	[BOUND] = "bound",     [WHO] = "comm",
	[STATE] = "state",     [SYSCALL] = "syscall",
	[WAKER] = "waker",     [WAKER_CHAIN] = "waker_callchain",
	[CHAIN] = "callchain",
};

static void print_titles(const struct text *text)
{
	text_styled(text, STYLE_STRONG, "%17s  %*s  %-26s %-10s %-16s %-26s %s", "START",
		    time_width(text), "TIME", "THREAD", "STATE", "SYSCALL", "WOKEN BY", "WHERE");
	text_newline(text);
}

static const char *text_or_dash(const struct listing *listing, size_t column)
{
	const char *text = listing_cell(listing, column)->text;

	return *text ? text : "-";
}

static void print_row(struct listing *listing)
{
	const struct text *text = listing->text;
	const uint32_t chain = (uint32_t)listing_cell(listing, CHAIN)->number;
	const uint32_t waker_chain = (uint32_t)listing_cell(listing, WAKER_CHAIN)->number;

	text_printf(text, "%17s  %*s  ",
		    wr_timestamp_text(listing_cell(listing, START)->number).text, time_width(text),
		    bounded_text(text, listing_cell(listing, DURATION)->number,
				 (wr_bounds)listing_cell(listing, BOUND)->number)
			    .text);
	text_padded(text, wr_who_text(text->names, wr_who_in(listing_cell(listing, WHO))), -26);
	text_printf(text, " ");
	text_state(text, (enum wr_state)listing_cell(listing, STATE)->number, 11);
	text_padded(text, text_or_dash(listing, SYSCALL), -16);
	text_printf(text, " ");
	text_padded(text, text_or_dash(listing, WAKER), -26);
	text_printf(text, " %s", chain ? listing_short_chain(listing, chain, MOST_CALLERS) : "-");
	text_newline(text);
	if (listing->settings->slowest && waker_chain) {
		text_printf(text, "%*s  woken from ", 19 + time_width(text), "");
		text_callers(text, waker_chain, MOST_CALLERS);
		text_newline(text);
	}
}

static const struct listing_layout layout = { columns, print_titles, print_row,
					      "No waits to show." };

const struct command waits_command = {
	.view = &wr_waits_view,
	.summary = "single waits, in the order of their ends",
	.examples = "  waitreport waits --slowest 10\n"
		    "  waitreport waits --tid 1234 --time +2,+2.5 --csv\n",
	.listing = &layout,
};
