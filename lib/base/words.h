/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Command lines: building one word by word, and quoting one so that a user can paste it. */
#pragma once

#include "base/vec.h"

/** A list that owns its strings. All zeroes is an empty one. */
typedef WR_VEC(char *) wr_words;

/** Add one word at the end, whatever blanks it holds. */
void wr_words_add(wr_words *words, const char *format, ...) WR_PRINTF(2, 3);
void wr_words_free(wr_words *words);

/** The words on one line, each quoted if a shell would need that. The caller frees it. */
char *wr_shell_words(const char *const *words, size_t count);
