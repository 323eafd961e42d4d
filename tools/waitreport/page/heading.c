/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/heading.h"

#include "base/words.h"

static void put_messages(struct json *json, const char *key, const struct wr_pool *messages)
{
	json_open(json_key(json, key), '[');
	for (uint32_t i = 1; i <= wr_pool_count(messages); i++)
		json_string(json, wr_pool_text(messages, i));
	json_close(json, ']');
}

static void put_summary(struct json *json, const struct app *app)
{
	const struct wr_summary *summary = &app->reading->summary;

	json_open(json_key(json, "summary"), '{');
	json_number(json_key(json, "threads"), summary->threads);
	json_number(json_key(json, "waits"), wr_summary_waits(summary));
	json_number(json_key(json, "at_most"), summary->waits_by_bound[WR_BOUND_AT_MOST]);
	json_number(json_key(json, "at_least"), summary->waits_by_bound[WR_BOUND_AT_LEAST]);
	json_number(json_key(json, "repeats_removed"), app->reading->overview.repeats_removed);
	json_number(json_key(json, "lost"), app->reading->overview.lost);
	json_open(json_key(json, "states"), '[');
	for (int state = 0; state < WR_STATE_COUNT; state++) {
		json_open(json, '[');
		json_number(json, summary->states[state].total);
		json_number(json, summary->states[state].bounds);
		json_close(json, ']');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_words(struct json *json)
{
	json_open(json_key(json, "states"), '[');
	for (enum wr_state state = 0; wr_state_name(state); state++)
		json_string(json, wr_state_name(state));
	json_close(json, ']');
	json_open(json_key(json, "endings"), '[');
	for (enum wr_ending ending = 0; wr_ending_name(ending); ending++)
		json_string(json, wr_ending_name(ending));
	json_close(json, ']');
}

/** [name, what it is about, the words for a shell] of each option that changes the figures or the
 * names. */
static void put_options(struct json *json, const struct options *options)
{
	json_open(json_key(json, "options"), '[');
	wr_vec_each(given, &options->given) {
		const char *section = option_section(given->spec);
		WR_AUTO_FREE char *name = wr_format("--%s", given->spec->name);
		WR_AUTO_FREE char *words = wr_shell_words(
			(const char *const[]){ name, given->value }, given->value ? 2 : 1);

		// The others are the query's settings.
		if (given->spec->parse || given->spec->flag)
			continue;
		json_open(json, '[');
		json_string(json, given->spec->name);
		json_string(json, wr_equal(section, FILTER_SECTION) ? "filter"
				  : wr_equal(section, VIEW_SECTION) ? "view"
								    : "names");
		json_string(json, words);
		json_close(json, ']');
	}
	json_close(json, ']');
}

static void put_inputs(struct json *json, const struct options *options)
{
	json_open(json_key(json, "inputs"), '[');
	wr_vec_each(file, &options->files) {
		WR_AUTO_FREE char *path =
			wr_format("%s%s", **file == '-' && (*file)[1] ? "./" : "", *file);
		WR_AUTO_FREE char *word = wr_shell_words((const char *const[]){ path }, 1);

		json_string(json, word);
	}
	json_close(json, ']');
}

void page_write_heading(struct json *json, const struct app *app, const char *view)
{
	const struct wr_overview *overview = &app->reading->overview;

	json_string(json_key(json, "version"), WR_VERSION);
	json_string(json_key(json, "view"), view);
	put_options(json, &app->options);
	put_inputs(json, &app->options);
	put_words(json);
	json_string(json_key(json, "name"), wr_basename(overview->name));
	json_string(json_key(json, "subject"), overview->subject);
	json_string(json_key(json, "machine"), overview->machine);
	json_number(json_key(json, "recordings"), overview->recordings);
	json_number(json_key(json, "length"), overview->length);
	put_summary(json, app);
	put_messages(json, "warnings", &app->diag.warnings);
	put_messages(json, "notes", &app->diag.notes);
}
