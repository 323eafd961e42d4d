/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/view/figures.h"

#include <endian.h>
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

enum {
	/** The first number that has more than eight digits. */
	NINE_DIGITS = 100000000
};

/**
 * Write a number in `count` digits, from 1 to 8, with zeroes in front. It changes 8 bytes.
 *
 * The digits are found side by side in one word: the number is split into halves, those into
 * pairs, and those into digits. Each multiplication and shift divides all of the parts at once.
 */
static inline char *write_padded(char *at, uint32_t value, unsigned int count)
{
	const uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
	const uint64_t hundreds = halves * 10486 >> 20 & 0x7f0000007f;
	const uint64_t pairs = (halves - hundreds * 100) << 16 | hundreds;
	const uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
	const uint64_t digits = (pairs - tens * 10) << 8 | tens;
	const uint64_t text = htole64((digits | 0x3030303030303030) >> 8 * (8 - count));

	memcpy(at, &text, sizeof(text));
	return at + count;
}

static inline char *write_small(char *at, uint32_t value)
{
	if (value >= 10)
		return write_padded(at, value, count_digits(value));
	*at = (char)('0' + value);
	return at + 1;
}

char *wr_write_digits(char *at, uint64_t value)
{
	if (value < NINE_DIGITS)
		return write_small(at, (uint32_t)value);

	const uint64_t high = value / NINE_DIGITS;

	if (high < NINE_DIGITS)
		at = write_small(at, (uint32_t)high);
	else
		at = write_padded(write_small(at, (uint32_t)(high / NINE_DIGITS)),
				  (uint32_t)(high % NINE_DIGITS), 8);
	return write_padded(at, (uint32_t)(value % NINE_DIGITS), 8);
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
	at = wr_write_digits(at, value);
	// These have three digits, of which the last one or two move behind a point.
	if (step % 3 < 2) {
		at[0] = at[-1];
		at[-1] = at[-2];
		at[(int)(step % 3) - 2] = '.';
		at++;
	}
	memcpy(at, units[step / 3], sizeof(*units));
	return at + (units[step / 3][2] ? 3 : 2);
}

char *wr_write_timestamp(char *at, uint64_t ns)
{
	const uint32_t fraction = (uint32_t)(ns % WR_SECOND);

	at = wr_write_digits(at, ns / WR_SECOND);
	*at++ = '.';
	return write_padded(write_small(at, fraction / NINE_DIGITS), fraction % NINE_DIGITS, 8);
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

struct wr_word wr_file_size_text(uint64_t bytes)
{
	return bytes < 1000000 ? wr_word_of("%.0f kB", (double)bytes / 1e3)
			       : wr_word_of("%.1f MB", (double)bytes / 1e6);
}
