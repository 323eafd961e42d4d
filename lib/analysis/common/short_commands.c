/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/short_commands.h"

#include "base/intern.h"

enum {
	LONGEST = 72
};

static void add_words(struct wr_pool *words, const char *line)
{
	for (size_t length; *(line += strspn(line, " ")); line += length)
		wr_intern(words, line, length = strcspn(line, " "));
}

/** Options, and the names that compilers make up for their temporary files, seldom tell. */
static bool may_tell(const char *word)
{
	return *word != '-' && !wr_starts_with(word, "/tmp/cc");
}

char *wr_short_command(const char *line, const char *other)
{
	if (strlen(line) <= LONGEST)
		return wr_strdup(line);

	WR_AUTO_FREE char *copy = wr_strdup(line);
	char *rest = copy, *text = wr_strdup(wr_basename(strsep(&rest, " ")));
	struct wr_pool common = { 0 };
	bool has_skipped = false;

	add_words(&common, wr_equal(line, other) ? "" : other);
	while (rest) {
		const char *word = strsep(&rest, " ");
		const char *shown = strlen(word) > LONGEST / 2 ? wr_basename(word) : word;
		const bool tells = *word && may_tell(word) &&
				   !wr_pool_find(&common, word, strlen(word)) &&
				   strlen(text) + strlen(shown) < LONGEST;

		if (tells) {
			wr_append(&text, "%s %s", has_skipped ? " ..." : "", shown);
			wr_intern_text(&common, word);
		}
		has_skipped = !tells;
	}
	if (has_skipped)
		wr_append(&text, " ...");
	wr_pool_free(&common);
	return text;
}
