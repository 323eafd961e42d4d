/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "advice.h"

char *shell_words(const char *const *words, size_t count)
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

/** Whom the recording was of, as perf and `waitreport record` both take it. */
static char *target_of(const struct wr_target *target, bool system_wide)
{
	enum {
		LONGEST = 100
	};
	WR_AUTO_FREE char *command =
		target->command.count ? shell_words(target->command.words, target->command.count)
				      : NULL;

	// Given both, perf would follow -p and pass over -a.
	if (target->attached)
		return wr_strdup(system_wide ? "-- sleep 10" : "-p PID");
	return wr_format("-- %s", command && strlen(command) <= LONGEST ? command : "COMMAND");
}

char *advice_line(const struct app *app, unsigned int needs)
{
	const struct offer offer = { .kernel = app->scope.contents->kernel };
	const struct wish wish = { needs, app->scope.facts->system_wide };
	const bool system_wide = plan_is_system_wide(&offer, &wish);
	word_list words = { 0 };

	plan_events(&words, &offer, &wish);

	WR_AUTO_FREE char *events = shell_words((const char *const *)words.data, words.count);
	WR_AUTO_FREE char *target = target_of(&app->scope.description->target, system_wide);

	free_words(&words);
	return wr_format("perf record %s%s %s", system_wide ? "-a " : "", events, target);
}

struct wr_error *advice_refuse(const struct app *app, unsigned int needs, const char *problem)
{
	WR_AUTO_FREE char *line = advice_line(app, needs);

	return wr_error_create("%s %s; use `waitreport record%s%s`, or record with: %s", app->name,
			       problem,
			       needs & NEED_CPU        ? " --cpu"
			       : needs & NEED_ALL_CPUS ? " -a"
						       : "",
			       needs & NEED_WALL ? " --wall" : "", line);
}
