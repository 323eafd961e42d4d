/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "session/advice.h"

#include "sources/perf/plan/plan.h"

/** Whom the recording was of, as perf and `waitreport record` both take it. */
static char *target_of(const struct wr_target *target, bool system_wide)
{
	enum {
		LONGEST = 100
	};
	WR_AUTO_FREE char *command =
		target->command.count ? wr_shell_words(target->command.words, target->command.count)
				      : NULL;

	// Given both, perf would follow -p and pass over -a.
	if (target->attached)
		return wr_strdup(system_wide ? "-- sleep 10" : "-p PID");
	return wr_format("-- %s", command && strlen(command) <= LONGEST ? command : "COMMAND");
}

char *wr_advise(const struct wr_scope *scope, unsigned int needs)
{
	const struct wr_offer offer = { .kernel = scope->contents->kernel };
	const struct wr_wish wish = { needs, scope->facts->system_wide };
	const bool system_wide = wr_plan_is_system_wide(&offer, &wish);
	WR_AUTO_FREE char *target = target_of(&scope->description->target, system_wide);
	wr_words words = { 0 };

	// Who has used our recorder may have no perf. It goes without tracepoints only if it must.
	if (scope->description->snapshot)
		return wr_format("%swaitreport record %s%s%s",
				 scope->contents->switches ? "" : "sudo ",
				 needs & WR_NEED_CPU ? "--cpu "
				 : system_wide       ? "-a "
						     : "",
				 needs & WR_NEED_WALL ? "--wall " : "", target);
	wr_plan_events(&words, &offer, &wish);

	WR_AUTO_FREE char *events = wr_shell_words((const char *const *)words.data, words.count);

	wr_words_free(&words);
	return wr_format("perf record %s%s %s", system_wide ? "-a " : "", events, target);
}
