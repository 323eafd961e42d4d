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

struct word duration_text(const struct text *text, uint64_t ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	double value = (double)ns / 1000;
	size_t unit = 0;

	if (text->exact_times || ns < 1000)
		return word_of("%" PRIu64 " ns", ns);
	for (; unit + 1 < WR_COUNT(units) && value >= 999.5; unit++)
		value /= 1000;
	return word_of("%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, units[unit]);
}

struct word bounded_text(const struct text *text, uint64_t ns, wr_bounds bounds)
{
	const bool upper = bounds & wr_bounds_of(WR_BOUND_AT_MOST);
	const bool lower = bounds & wr_bounds_of(WR_BOUND_AT_LEAST);

	return word_of("%s%s",
		       upper && lower ? "~ "
		       : upper        ? "<= "
		       : lower        ? ">= "
				      : "",
		       duration_text(text, ns).text);
}

struct word timestamp_text(uint64_t ns)
{
	return word_of("%" PRIu64 ".%09" PRIu64, ns / WR_SECOND, ns % WR_SECOND);
}

struct word count_text(uint64_t count, const char *noun)
{
	return word_of("%" PRIu64 " %s%s", count, noun, wr_plural(count));
}

double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

const char *who_text(struct wr_catalog *catalog, struct wr_who who)
{
	const char *name = who.comm ? wr_catalog_text(catalog, who.comm) : "[unnamed]";

	if (who.pid < 0 && who.tid < 0)
		return name;

	WR_AUTO_FREE char *words =
		wr_format("%s (%s %" PRId32 ")", name, who.tid < 0 ? "pid" : "tid",
			  who.tid < 0 ? who.pid : who.tid);

	return wr_catalog_text(catalog, wr_catalog_add_text(catalog, words));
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
	WR_AUTO_FREE char *words = wr_vformat(format, args);

	put_coloured(text, codes[style], words);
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

void text_callers(const struct text *text, uint32_t stack, size_t most)
{
	WR_AUTO_FREE const struct wr_site **callers =
		wr_alloc(most, sizeof(const struct wr_site *));
	const size_t count = wr_catalog_callers(text->catalog, stack, callers, most);

	for (size_t i = 0; i < count; i++) {
		put_safe(text->file, i ? " <- " : "");
		put_safe(text->file, wr_catalog_text(text->catalog, callers[i]->label));
	}
}
