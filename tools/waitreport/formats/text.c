/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/text.h"

#include <inttypes.h>

#include "formats/safe.h"

struct word word_of(const char *format, ...)
{
	struct word word;
	va_list args;

	va_start(args, format);
	vsnprintf(word.text, sizeof(word.text), format, args);
	va_end(args);
	return word;
}

/** Listings have millions of these, and printf would take most of their time. */
static struct word decimal_text(uint64_t value, int decimals, const char *unit)
{
	struct word word;
	char digits[24], *at = word.text;
	int count = 0;

	for (; value || count <= decimals; value /= 10)
		digits[count++] = (char)('0' + value % 10);
	while (count--) {
		*at++ = digits[count];
		if (count && count == decimals)
			*at++ = '.';
	}
	memcpy(at, unit, strlen(unit) + 1);
	return word;
}

struct word duration_text(const struct text *text, uint64_t ns)
{
	static const char *const units[] = { " us", " ms", " s" };
	// The last digit is worth 10 ns at the first step, and a second at the last.
	const int last_step = 3 * WR_COUNT(units) - 1;
	uint64_t digit = 10;

	if (text->exact_times || ns < 1000)
		return decimal_text(ns, 0, " ns");
	for (int step = 0;; step++, digit *= 10) {
		const uint64_t value = ns / digit + (ns % digit >= digit / 2);

		if (value < 1000 || step == last_step)
			return decimal_text(value, 2 - step % 3, units[step / 3]);
	}
}

struct word bounded_text(const struct text *text, uint64_t ns, wr_bounds bounds)
{
	const bool upper = bounds & wr_bounds_of(WR_BOUND_AT_MOST);
	const bool lower = bounds & wr_bounds_of(WR_BOUND_AT_LEAST);

	if (!upper && !lower)
		return duration_text(text, ns);
	return word_of("%s%s",
		       upper && lower ? "~ "
		       : upper        ? "<= "
				      : ">= ",
		       duration_text(text, ns).text);
}

struct word timestamp_text(uint64_t ns)
{
	return decimal_text(ns, 9, "");
}

struct word count_text(uint64_t count, const char *noun)
{
	return word_of("%" PRIu64 " %s%s", count, noun, wr_plural(count));
}

double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

const char *who_text(struct wr_name_table *names, struct wr_who who)
{
	const char *name = who.comm ? wr_name_table_text(names, who.comm) : "[unnamed]";

	if (who.pid < 0 && who.tid < 0)
		return name;

	WR_AUTO_FREE char *words =
		wr_format("%s (%s %" PRId32 ")", name, who.tid < 0 ? "pid" : "tid",
			  who.tid < 0 ? who.pid : who.tid);

	return wr_name_table_text(names, wr_name_table_add_text(names, words));
}

static void put_coloured(const struct text *text, const char *code, const char *words)
{
	const bool coloured = text->colour && code;

	if (coloured)
		fprintf(text->file, "\033[%sm", code);
	put_safe(text->file, words);
	if (coloured)
		fputs("\033[m", text->file);
}

WR_PRINTF(3, 0)
static void put_formatted(const struct text *text, enum style style, const char *format,
			  va_list args)
{
	static const char *const codes[] = { NULL, "1", "2", "31", "33" };
	char brief[256];
	va_list again;

	va_copy(again, args);

	const bool fits = (size_t)vsnprintf(brief, sizeof(brief), format, again) < sizeof(brief);

	va_end(again);

	WR_AUTO_FREE char *words = fits ? NULL : wr_vformat(format, args);

	put_coloured(text, codes[style], fits ? brief : words);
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
		[WR_STATE_RUNNING] = "32",     [WR_STATE_SLEEP] = "34",
		[WR_STATE_BLOCKED] = "31",     [WR_STATE_IOWAIT] = "35",
		[WR_STATE_STOPPED] = "1;31",   [WR_STATE_IDLE] = "2",
		[WR_STATE_WAITING] = "36",     [WR_STATE_RUNQUEUE] = "33",
		[WR_STATE_PREEMPTED] = "1;33", [WR_STATE_UNKNOWN] = "2",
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
		put_safe(text->file, wr_name_table_text(text->names, callers[i]->label));
	}
}
