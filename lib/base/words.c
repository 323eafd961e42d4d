/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/words.h"

void wr_words_add(wr_words *words, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	wr_vec_push(words, wr_vformat(format, args));
	va_end(args);
}

void wr_words_free(wr_words *words)
{
	wr_vec_each(word, words)
		free(*word);
	wr_vec_free(words);
}

char *wr_shell_words(const char *const *words, size_t count)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
	WR_VEC(char) line = { 0 };

	for (size_t i = 0; i < count; i++) {
		const bool quoted = !*words[i] || words[i][strspn(words[i], plain)];

		if (i)
			wr_vec_push(&line, ' ');
		if (quoted)
			wr_vec_push(&line, '\'');
		for (const char *at = words[i]; *at; at++)
			for (const char *escape = *at == '\'' ? "'\\''" : (char[]){ *at, 0 };
			     *escape; escape++)
				wr_vec_push(&line, *escape);
		if (quoted)
			wr_vec_push(&line, '\'');
	}
	wr_vec_push(&line, '\0');
	return line.data;
}
