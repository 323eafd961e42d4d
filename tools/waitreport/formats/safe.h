/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names from a recording are any bytes at all. This is the one place that makes them fit to show.
 */
#pragma once

#include <stdio.h>

#include "base/util.h"

enum {
	REPLACEMENT_CHARACTER = 0xfffd
};

/** The character at *text, which moves past it. A byte that is not UTF-8 gives the replacement. */
uint32_t next_character(const char **text);
void put_character(FILE *out, uint32_t character);
/** Control characters, and those that would reorder or break the text around them. */
bool is_control(uint32_t character);

/** Such a byte needs no escape anywhere, and fills one column. */
static inline bool is_printable_ascii(char byte)
{
	return byte >= ' ' && byte <= '~';
}

/** Write text as valid UTF-8, with controls as escapes such as \n and \x1b. */
void put_safe(FILE *out, const char *text);
/** The same as a string, to be freed; but the ASCII controls in `kept` stay as they are. */
char *safe_copy(const char *text, const char *kept);
/** How many columns of a terminal put_safe() fills. */
size_t safe_width(const char *text);
