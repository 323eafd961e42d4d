/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses the command line by the table of options. No option may be shortened: one that is
 * unique today would stop working when another is added. */
#include "cli/options.h"

#include <unistd.h>

#include "base/name_list.h"
#include "cli/extensions.h"
#include "session/files.h"
#include "views/command.h"

struct parser {
	struct options *options;
	struct wr_query *query;
	char **next, **end;
};

static bool names_option(const char *list, const struct option_spec *spec)
{
	return list && wr_name_in(spec->name, list);
}

bool option_applies(const struct option_spec *spec, const struct command *command)
{
	return !wr_equal(option_section(spec), VIEW_SECTION) ||
	       names_option(command->takes, spec) || names_option(command->view->takes, spec);
}

static const struct option_spec *find_spec(const char *name, size_t length, char letter)
{
	for (const struct option_spec *spec = option_specs; spec < option_specs + option_spec_count;
	     spec++)
		if (letter ? spec->letter == letter
			   : strlen(spec->name) == length && memcmp(spec->name, name, length) == 0)
			return spec;
	return NULL;
}

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

/** Set the value, and each word up to the next option too, as a shell's pattern gives them. */
static struct wr_error *set_each(struct parser *parser, const char *name, const char *value)
{
	struct wr_error *error = wr_query_set(parser->query, name, value);

	while (!error && parser->next < parser->end && !is_option(*parser->next))
		error = wr_query_set(parser->query, name, *parser->next++);
	return error;
}

/** `value` is what was attached to the option, if anything. */
static struct wr_error *apply(struct parser *parser, const struct option_spec *spec,
			      const char *value)
{
	if (value && !spec->value)
		return wr_error_create("--%s takes no value", spec->name);
	if (spec->value && !value) {
		if (parser->next == parser->end)
			return wr_error_create("--%s needs a value: %s", spec->name, spec->value);
		value = *parser->next++;
	}
	wr_vec_push(&parser->options->given, (struct given_option){ spec, value });
	if (spec->takes_several)
		return set_each(parser, spec->name, value);
	if (!spec->parse && !spec->flag)
		return wr_query_set(parser->query, spec->name, value);
	if (!spec->parse) {
		*(bool *)((char *)parser->options + spec->flag) = true;
		return NULL;
	}

	const char *wanted = spec->parse(parser->options, value);

	return wanted ? wr_error_create("--%s takes %s, not '%s'", spec->name, wanted, value)
		      : NULL;
}

static struct wr_error *parse_long(struct parser *parser, const char *word)
{
	const size_t length = strcspn(word + 2, "=");
	const struct option_spec *spec = find_spec(word + 2, length, 0);

	if (!spec)
		return wr_error_create("there is no option %.*s", (int)length + 2, word);
	return apply(parser, spec, word[2 + length] ? word + 3 + length : NULL);
}

static struct wr_error *parse_short(struct parser *parser, const char *letters)
{
	struct wr_error *error = NULL;

	for (; *letters && !error; letters++) {
		const struct option_spec *spec = find_spec(NULL, 0, *letters);

		if (!spec)
			return wr_error_create("there is no option -%c", *letters);
		if (spec->value)
			return apply(parser, spec, letters[1] ? letters + 1 : NULL);
		error = apply(parser, spec, NULL);
	}
	return error;
}

static struct wr_error *parse_words(struct parser *parser)
{
	struct options *options = parser->options;
	struct wr_error *error = NULL;
	bool only_files = false, first = true;

	while (!error && parser->next < parser->end) {
		const char *word = *parser->next++;

		if (only_files || !is_option(word)) {
			const struct command *command =
				first && !only_files ? command_named(word) : NULL;

			options->view_named |= command != NULL;
			if (command)
				options->command = command;
			else
				wr_vec_push(&options->files, word);
			first = false;
		} else if (wr_equal(word, "--")) {
			only_files = true;
		} else {
			error = word[1] == '-' ? parse_long(parser, word)
					       : parse_short(parser, word + 1);
		}
	}
	return error;
}

static struct wr_error *refuse_option(const struct option_spec *spec, const struct command *command)
{
	WR_AUTO_FREE char *takers = wr_strdup("");

	for (size_t i = 0; i < command_count; i++)
		if (option_applies(spec, commands[i]))
			wr_append(&takers, " %s", commands[i]->view->name);
	return wr_error_create("--%s is not an option of %s, but of:%s", spec->name,
			       command->view->name, takers);
}

static struct wr_error *check(const struct parser *parser)
{
	const struct options *options = parser->options;
	const struct command *command = options->command;
	const struct wr_view *view = command->view;
	const char *first = options->files.data[0];

	// A word that is no file, before one that is, was meant as a view.
	if (!options->view_named && options->files.count > 1 && !strpbrk(first, "./-") &&
	    access(first, F_OK) < 0)
		return wr_error_create("there is no view or file called '%s'", first);
	wr_vec_each(given, &parser->options->given)
		if (!option_applies(given->spec, command))
			return refuse_option(given->spec, command);
	// To name a recording is the graver mistake, which opening the output reports.
	if (options->output && !options->format_given && promises_other_format(options->output) &&
	    !wr_belongs_to_recording(options->output))
		return refuse_extension(options->output, command_formats(command));
	if (!(command_formats(command) & FORMAT_BIT(options->format))) {
		WR_AUTO_FREE char *formats = format_list(command_formats(command));

		return wr_error_create("%s has no %s format; give --format %s", view->name,
				       format_name(options->format), formats);
	}
	if (view->inputs && options->files.count != view->inputs &&
	    !wr_query_settings(parser->query)->runs.count)
		return wr_error_create("%s takes %zu recordings: %s", view->name, view->inputs,
				       command->operands);
	return wr_query_check(parser->query, view);
}

struct wr_error *options_parse(struct options *options, struct wr_query *query, int argc,
			       char **argv)
{
	struct parser parser = { options, query, argv + (argc > 0), argv + argc };

	*options = (struct options){ .command = commands[0], .percent_limit = 0.5 };

	struct wr_error *error = parse_words(&parser);
	const struct wr_settings *settings = wr_query_settings(query);

	if (!options->files.count && !settings->runs.count)
		wr_vec_push(&options->files, "perf.data");
	for (size_t i = 0; i < options->files.count && !error; i++)
		error = wr_query_add_path(query, options->files.data[i]);
	// The query has these already, but the output has to be kept off them too.
	wr_vec_each(run, &settings->runs)
		wr_vec_push(&options->files, run->path);
	if (options->output && !options->format_given)
		options->format = format_of_file(options->output);
	if (!error && !options->help && !options->version)
		error = check(&parser);
	return error;
}

void options_free(struct options *options)
{
	wr_vec_free(&options->files);
	wr_vec_free(&options->given);
}
