/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/text.h"

#include <inttypes.h>

#include "formats/safe.h"

char *write_bounded(char *at, const struct text *text, uint64_t ns, wr_bounds bounds)
{
	const bool upper = bounds & wr_bounds_of(WR_BOUND_AT_MOST);
	const bool lower = bounds & wr_bounds_of(WR_BOUND_AT_LEAST);

	if (upper || lower)
		at = stpcpy(at, upper && lower ? "~ " : upper ? "<= " : ">= ");
	return wr_write_duration(at, ns, text->exact_times);
}

struct wr_word bounded_text(const struct text *text, uint64_t ns, wr_bounds bounds)
{
	struct wr_word word;

	*write_bounded(word.text, text, ns, bounds) = '\0';
	return word;
}

bool terminals_have_colour(void)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return !(no_colour && *no_colour) && !(terminal && wr_equal(terminal, "dumb"));
}

const char *style_start(enum style style)
{
	static const char *const codes[] = { NULL, "\033[1m", "\033[2m", "\033[31m", "\033[33m" };

	return codes[style];
}

static void put_coloured(const struct text *text, const char *code, const char *words)
{
	const bool coloured = text->colour && code;

	if (coloured)
		fputs(code, text->file);
	put_safe(text->file, words);
	if (coloured)
		fputs(STYLE_END, text->file);
}

WR_PRINTF(3, 0)
static void put_formatted(const struct text *text, enum style style, const char *format,
			  va_list args)
{
	char brief[256];
	va_list again;

	va_copy(again, args);

	const bool fits = (size_t)vsnprintf(brief, sizeof(brief), format, again) < sizeof(brief);

	va_end(again);

	WR_AUTO_FREE char *words = fits ? NULL : wr_vformat(format, args);

	put_coloured(text, style_start(style), fits ? brief : words);
}

void text_printf(const struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_formatted(text, STYLE_PLAIN, format, args);
	va_end(args);
}

void text_styled(const struct text *text, enum style style, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_formatted(text, style, format, args);
	va_end(args);
}

void text_line(const struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_formatted(text, STYLE_PLAIN, format, args);
	va_end(args);
	text_newline(text);
}

void text_newline(const struct text *text)
{
	putc_unlocked('\n', text->file);
}

static void put_spaces(const struct text *text, size_t count)
{
	while (count--)
		putc_unlocked(' ', text->file);
}

void text_padded(const struct text *text, const char *cell, int width)
{
	const size_t spaces = wr_minus((size_t)abs(width), safe_width(cell));

	put_spaces(text, width > 0 ? spaces : 0);
	put_safe(text->file, cell);
	put_spaces(text, width < 0 ? spaces : 0);
}

void text_in_state_colour(const struct text *text, enum wr_state state, const char *words)
{
	static const char *const codes[WR_STATE_COUNT] = {
		[WR_STATE_RUNNING] = "\033[32m",     [WR_STATE_SLEEP] = "\033[34m",
		[WR_STATE_BLOCKED] = "\033[31m",     [WR_STATE_IOWAIT] = "\033[35m",
		[WR_STATE_STOPPED] = "\033[1;31m",   [WR_STATE_IDLE] = "\033[2m",
		[WR_STATE_WAITING] = "\033[36m",     [WR_STATE_RUNQUEUE] = "\033[33m",
		[WR_STATE_PREEMPTED] = "\033[1;33m", [WR_STATE_UNKNOWN] = "\033[2m",
	};

	put_coloured(text, codes[state], words);
}

void text_state(const struct text *text, enum wr_state state, int width)
{
	text_in_state_colour(text, state, wr_state_name(state));
	put_spaces(text, wr_minus((size_t)width, strlen(wr_state_name(state))));
}

void text_callers(const struct text *text, uint32_t named_chain, size_t most)
{
	WR_AUTO_FREE const struct wr_named_frame **callers =
		wr_alloc(most, sizeof(const struct wr_named_frame *));
	const size_t count = wr_name_table_callers(text->names, named_chain, callers, most);

	for (size_t i = 0; i < count; i++) {
		put_safe(text->file, i ? " <- " : "");
		put_safe(text->file, wr_name_table_text(text->names, callers[i]->brief));
	}
}
