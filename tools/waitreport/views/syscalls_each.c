/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `syscalls --each` and `--slowest` as text: a line for each syscall, much as strace prints it. */
#include <inttypes.h>

#include "views/syscalls.h"

enum {
	START,
	DURATION,
	BOUND,
	WAIT,
	WAIT_BOUND,
	WHO,
	SYSCALL,
	ARGUMENTS,
	RESUMED,
	RESULT,
	ERROR,
	SUCCEEDED,
	FAILED,
	ADDRESS,
	CALLER,
	SOURCE,
	CHAIN,
	COLUMN_COUNT
};

static const char *const columns[COLUMN_COUNT + 1] = {
	[START] = "start_ns",  [DURATION] = "duration_ns",  [BOUND] = "bound",
	[WAIT] = "wait_ns",    [WAIT_BOUND] = "wait_bound", [WHO] = "comm",
	[SYSCALL] = "syscall", [ARGUMENTS] = "arguments",   [RESUMED] = "resumed",
	[RESULT] = "result",   [ERROR] = "error",           [SUCCEEDED] = "succeeded",
	[FAILED] = "failed",   [ADDRESS] = "address",       [CALLER] = "caller",
	[SOURCE] = "source",   [CHAIN] = "callchain",
};

static void print_titles(const struct text *text)
{
	text_styled(text, STYLE_STRONG, "%17s %*s %*s  %-24s %s", "START", time_width(text), "TIME",
		    time_width(text), "WAITING", "THREAD", "CALL");
	text_newline(text);
}

static void add_time(struct listing *listing, size_t column, size_t bounds_column)
{
	const struct wr_cell *time = listing_cell(listing, column);
	const wr_bounds bounds = (wr_bounds)listing_cell(listing, bounds_column)->number;
	struct wr_word figure;
	const char *end = time->type
				  ? write_bounded(figure.text, listing->text, time->number, bounds)
				  : stpcpy(figure.text, "-");

	line_add_figure(&listing->line, &figure, end, 1 + (size_t)time_width(listing->text));
}

/** Add a name between two fixed texts, all in one style. */
static WR_ALWAYS_INLINE void add_styled(struct listing *listing, enum style style,
					const char *before, size_t column, const char *after)
{
	if (listing->text->colour)
		line_add_words(&listing->line, style_start(style));
	line_add_words(&listing->line, before);
	listing_add_text(listing, listing_cell(listing, column), column == SOURCE);
	line_add_words(&listing->line, after);
	if (listing->text->colour)
		line_add_words(&listing->line, STYLE_END);
}

static void add_result(struct listing *listing)
{
	const char *error = listing_cell(listing, ERROR)->text;
	const struct wr_cell *address = listing_cell(listing, ADDRESS);
	line_buffer *line = &listing->line;

	if (listing_cell(listing, FAILED)->number) {
		add_styled(listing, STYLE_HOT, "-1 ", ERROR, "");
	} else if (!listing_cell(listing, SUCCEEDED)->number) {
		line_add_words(line, *error ? "? " : "?");
		line_add_safe(line, error);
	} else if (address->type) {
		line_add_words(line, wr_word_of("%#" PRIx64, address->number).text);
	} else {
		line_add_signed(line, listing_cell(listing, RESULT)->integer);
	}
}

/** In a large program the caller is a wrapper, and only its own callers tell the calls apart. */
static void add_outer_callers(struct listing *listing)
{
	enum {
		CALLERS = 3
	};
	const char *outer =
		strstr(listing_short_chain(listing, (uint32_t)listing_cell(listing, CHAIN)->number,
					   CALLERS),
		       " <- ");

	if (!outer)
		return;
	if (listing->text->colour)
		line_add_words(&listing->line, style_start(STYLE_FAINT));
	line_add_safe(&listing->line, outer);
	if (listing->text->colour)
		line_add_words(&listing->line, STYLE_END);
}

static void print_row(struct listing *listing)
{
	const struct wr_cell *arguments = listing_cell(listing, ARGUMENTS);
	const struct wr_cell *caller = listing_cell(listing, CALLER);
	const struct wr_cell *source = listing_cell(listing, SOURCE);
	line_buffer *line = &listing->line;
	struct wr_word start;

	line_add_figure(line, &start,
			wr_write_timestamp(start.text, listing_cell(listing, START)->number), 17);
	add_time(listing, DURATION, BOUND);
	add_time(listing, WAIT, WAIT_BOUND);
	line_add_words(line, "  ");
	listing_add_who(listing, wr_who_in(listing_cell(listing, WHO)), 24);
	line_add_words(line, " ");
	listing_add_text(listing, listing_cell(listing, SYSCALL), false);
	line_add_words(line, "(");
	line_add_safe(line, arguments->type ? arguments->text : "...");
	if (listing_cell(listing, RESUMED)->number)
		line_add_words(line, ") resumed = ");
	else
		line_add_words(line, ") = ");
	add_result(listing);
	if (*caller->text)
		add_styled(listing, STYLE_FAINT, "  in ", CALLER, "");
	if (*source->text)
		add_styled(listing, STYLE_FAINT, " (", SOURCE, ")");
	if (*caller->text && listing->settings->slowest)
		add_outer_callers(listing);
	line_write(line, listing->text->file);
}

const struct listing_layout each_syscall_layout = { columns, print_titles, print_row,
						    "No syscalls to show." };
