/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/text_table.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *wr_first_line(char *text, size_t size)
{
	// Lines may end in CR alone.
	if (!memchr(text, '\n', size))
		for (char *at = text; (at = strchr(at, '\r'));)
			*at = '\n';
	while (wr_starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	return text;
}

char *wr_cut_line(char **text, char *end)
{
	char *line = *text;

	if (line >= end)
		return NULL;

	char *stop = memchr(line, '\n', (size_t)(end - line));

	*text = stop ? stop + 1 : end;
	stop = stop ? stop : end;
	while (stop > line && (stop[-1] == '\r' || wr_is_blank(stop[-1])))
		stop--;
	*stop = '\0';
	return wr_skip_blanks(line);
}

/*
 * A digit's value, or -1. A table is faster than comparisons, whose branches cannot be predicted
 * here.
 */
static int hex_digit(char c)
{
	// clang-format off
	static const uint8_t plus_one[256] = {
		['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
		['A'] = 11, 12, 13, 14, 15, 16,
		['a'] = 11, 12, 13, 14, 15, 16,
	};
	// clang-format on

	return plus_one[(uint8_t)c] - 1;
}

bool wr_cut_hex(char **text, uint64_t *ret)
{
	char *const start = *text + ((*text)[0] == '0' && ((*text)[1] | 0x20) == 'x' ? 2 : 0);
	char *at = start;
	uint64_t value = 0;

	for (int digit; (digit = hex_digit(*at)) >= 0; at++)
		value = value << 4 | (uint64_t)digit;
	if (at == start || at - start > 16 || !wr_is_blank(*at))
		return false;
	*text = wr_skip_blanks(at);
	*ret = value;
	return true;
}
