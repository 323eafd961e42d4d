/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/line.h"

#include "formats/safe.h"

void line_add_safe(line_buffer *line, const char *text)
{
	const char *start = text;

	while (is_printable_ascii(*text))
		text++;
	line_add(line, start, (size_t)(text - start));
	if (wr_unlikely(*text)) {
		WR_AUTO_FREE char *rest = safe_copy(text, "");

		line_add_words(line, rest);
	}
}

void line_add_frame(line_buffer *line, const char *function, size_t index)
{
	char *end = line_room(line, strlen(function) + 1);

	if (index)
		*end++ = ';';
	for (; *function; function++)
		*end++ = *function == ';' ? ':' : *function;
	line_extend(line, end);
}
