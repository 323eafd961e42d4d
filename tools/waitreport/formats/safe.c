/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/safe.h"

#include "base/alloc.h"

enum {
	LONGEST_FORM = 8
};

uint32_t next_character(const char **text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)(*text)++;
	const size_t length = bytes[0] >= 0xf8   ? 0
			      : bytes[0] >= 0xf0 ? 4
			      : bytes[0] >= 0xe0 ? 3
			      : bytes[0] >= 0xc0 ? 2
						 : 0;
	uint32_t character = bytes[0] & (0x7fU >> length);

	if (!length)
		return bytes[0] < 0x80 ? character : REPLACEMENT_CHARACTER;
	for (size_t i = 1; i < length; i++, ++*text) {
		if ((bytes[i] & 0xc0) != 0x80)
			return REPLACEMENT_CHARACTER;
		character = character << 6 | (bytes[i] & 0x3f);
	}
	if (character < smallest[length] || character > 0x10ffff ||
	    (character >= 0xd800 && character < 0xe000))
		return REPLACEMENT_CHARACTER;
	return character;
}

static size_t encode(uint32_t character, char *form)
{
	const size_t length = character < 0x80      ? 1
			      : character < 0x800   ? 2
			      : character < 0x10000 ? 3
						    : 4;

	for (size_t i = length - 1; i; i--, character >>= 6)
		form[i] = (char)(0x80 | (character & 0x3f));
	form[0] = (char)(length == 1 ? character : 0xff00U >> length | character);
	return length;
}

void put_character(FILE *out, uint32_t character)
{
	char form[LONGEST_FORM];

	fwrite_unlocked(form, 1, encode(character, form), out);
}

bool is_control(uint32_t character)
{
	return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
	       (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

static size_t safe_form(uint32_t character, char *form)
{
	static const char letters[] = { ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r' };

	if (!is_control(character))
		return encode(character, form);
	if (character < sizeof(letters) && letters[character])
		return (size_t)snprintf(form, LONGEST_FORM, "\\%c", letters[character]);
	return (size_t)snprintf(form, LONGEST_FORM, character < 0x80 ? "\\x%02x" : "\\u%04x",
				character & 0xffff);
}

void put_safe(FILE *out, const char *text)
{
	char form[LONGEST_FORM];

	while (*text) {
		if (is_printable_ascii(*text))
			putc_unlocked(*text++, out);
		else
			fwrite_unlocked(form, 1, safe_form(next_character(&text), form), out);
	}
}

char *safe_copy(const char *text, const char *kept)
{
	char *copy = wr_alloc(strlen(text) + 2, 4), *end = copy;

	while (*text) {
		if (is_printable_ascii(*text) || strchr(kept, *text))
			*end++ = *text++;
		else
			end += safe_form(next_character(&text), end);
	}
	return copy;
}

/** Enough to line up columns without a locale: marks take no room, East Asian text and emoji two.
 */
static size_t width_of(uint32_t character)
{
	static const uint32_t wide[][2] = { { 0x1100, 0x115f },  { 0x2e80, 0xa4cf },
					    { 0xac00, 0xd7a3 },  { 0xf900, 0xfaff },
					    { 0xff00, 0xff60 },  { 0x1f300, 0x1faff },
					    { 0x20000, 0x3ffff } };

	for (size_t i = 0; i < WR_COUNT(wide) && character >= wide[i][0]; i++)
		if (character <= wide[i][1])
			return 2;
	return character < 0x300 || character > 0x36f;
}

size_t safe_width(const char *text)
{
	char form[LONGEST_FORM];
	size_t width = 0;

	for (; is_printable_ascii(*text); text++)
		width++;
	while (*text) {
		const uint32_t character = next_character(&text);

		width += is_control(character) ? safe_form(character, form) : width_of(character);
	}
	return width;
}
