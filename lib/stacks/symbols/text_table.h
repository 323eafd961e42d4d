/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reading symbol tables that are text, such as kallsyms and perf maps. They can have millions of
 * lines, so the text is cut up in place and nothing is copied.
 */
#pragma once

#include "base/util.h"

static inline bool wr_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline char *wr_skip_blanks(char *text)
{
	while (wr_is_blank(*text))
		text++;
	return text;
}

/** Where the lines of a file's text begin, which is after any byte-order mark. */
char *wr_first_line(char *text, size_t size);
/** Cut the next line off *text, without the blanks around it and its CR or LF. NULL at `end`. */
char *wr_cut_line(char **text, char *end);
/** Read a hex number and the blanks after it. False unless both are there. */
bool wr_cut_hex(char **text, uint64_t *ret);
