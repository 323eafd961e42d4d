/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/view/figures.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const uint64_t powers_of_ten[] = {
	// clang-format off
	1U, 10U, 100U, 1000U, 10000U, 100000U, 1000000U, 10000000U, 100000000U, 1000000000U,
	10000000000U, 100000000000U, 1000000000000U, 10000000000000U, 100000000000000U,
	1000000000000000U, 10000000000000000U, 100000000000000000U, 1000000000000000000U,
	10000000000000000000U,
	// clang-format on
};

static unsigned int count_digits(uint64_t value)
{
	// 1233 / 4096 is just under log10(2), so this is the number of digits or one less.
	const unsigned int guess = (unsigned int)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + ((value | 1) >= powers_of_ten[guess]);
}

/** Write the last `count` digits of a number, with zeroes in front if it has fewer. */
static inline char *write_padded(char *at, uint64_t value, unsigned int count)
{
#define DECADE(tens)                                                                               \
	tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
	static const char pairs[] = DECADE("0") DECADE("1") DECADE("2") DECADE("3") DECADE("4")
		DECADE("5") DECADE("6") DECADE("7") DECADE("8") DECADE("9");
	unsigned int left = count;

	for (; left >= 2; left -= 2, value /= 100)
		memcpy(at + left - 2, &pairs[value % 100 * 2], 2);
	if (left)
		*at = (char)('0' + value % 10);
	return at + count;
}

char *wr_write_digits(char *at, uint64_t value)
{
	return write_padded(at, value, count_digits(value));
}

struct wr_word wr_word_of(const char *format, ...)
{
	struct wr_word word;
	va_list args;

	va_start(args, format);
	vsnprintf(word.text, sizeof(word.text), format, args);
	va_end(args);
	return word;
}

char *wr_write_duration(char *at, uint64_t ns, bool exact)
{
	static const char units[][4] = { " us", " ms", " s" };
	// The last digit is worth 10 ns at the first step, and a second at the last.
	const unsigned int last_step = 3 * WR_COUNT(units) - 1;

	if (exact || ns < 1000)
		return stpcpy(wr_write_digits(at, ns), " ns");

	unsigned int step = (unsigned int)wr_min(count_digits(ns) - 4, last_step);
	const uint64_t digit = powers_of_ten[step + 1];
	uint64_t value = ns / digit + (ns % digit >= digit / 2);

	// Rounding up made a fourth digit.
	if (value == 1000 && step < last_step) {
		value = 100;
		step++;
	}
	if (step % 3 == 0) {
		at = write_padded(at, value / 100, 1);
		at = write_padded(stpcpy(at, "."), value, 2);
	} else if (step % 3 == 1) {
		at = write_padded(at, value / 10, 2);
		at = write_padded(stpcpy(at, "."), value, 1);
	} else {
		at = wr_write_digits(at, value);
	}
	memcpy(at, units[step / 3], sizeof(*units));
	return at + (units[step / 3][2] ? 3 : 2);
}

char *wr_write_timestamp(char *at, uint64_t ns)
{
	return write_padded(stpcpy(wr_write_digits(at, ns / WR_SECOND), "."), ns % WR_SECOND, 9);
}

struct wr_word wr_duration_text(uint64_t ns, bool exact)
{
	struct wr_word word;

	*wr_write_duration(word.text, ns, exact) = '\0';
	return word;
}

struct wr_word wr_timestamp_text(uint64_t ns)
{
	struct wr_word word;

	*wr_write_timestamp(word.text, ns) = '\0';
	return word;
}

struct wr_word wr_count_text(uint64_t count, const char *noun)
{
	return wr_word_of("%" PRIu64 " %s%s", count, noun, wr_plural(count));
}
