/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Figures are written without printf, for speed. Here printf says what they should be. */
#include <inttypes.h>

#include "analysis/view/figures.h"
#include "support/suite.h"

static void check_number(uint64_t value)
{
	const struct wr_word time =
		wr_word_of("%" PRIu64 ".%09" PRIu64, value / 1000000000, value % 1000000000);
	struct wr_word digits;

	*wr_write_digits(digits.text, value) = '\0';
	if (!wr_equal(digits.text, wr_word_of("%" PRIu64, value).text) ||
	    !wr_equal(wr_timestamp_text(value).text, time.text))
		ck_abort_msg("%" PRIu64 " is written as %s and %s", value, digits.text,
			     wr_timestamp_text(value).text);
}

TEST(numbers_of_every_length_have_their_digits)
{
	// Every group of four digits, in every place.
	for (uint64_t group = 0; group < 10000; group++)
		for (uint64_t place = 1; place <= UINT64_MAX / 10000; place *= 10) {
			check_number(group * place);
			check_number(group * place - 1);
		}
	check_number(UINT64_C(10000000000000000000));
}

static const struct {
	uint64_t ns;
	const char *text;
} durations[] = {
	{ 0, "0 ns" },
	{ 999, "999 ns" },
	{ 1000, "1.00 us" },
	{ 1235, "1.24 us" },
	{ 9995, "10.0 us" },
	{ 12345, "12.3 us" },
	{ 99950, "100 us" },
	{ 999500, "1.00 ms" },
	{ 1050000000, "1.05 s" },
	{ 12345000000000, "12345 s" },
};

TEST_EACH(a_duration_has_three_digits, durations)
{
	const struct wr_word text = wr_duration_text(row->ns, false);

	ck_assert_str_eq(text.text, row->text);
}
