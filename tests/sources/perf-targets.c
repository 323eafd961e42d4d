/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whom a recording follows, where only its command line tells. */
#include "support/command.h"
#include "support/scenario.h"

static const struct {
	const char *cmdline, *kind;
} lines[] = {
	{ "perf sched record app", "system-wide" },
	{ "/usr/bin/perf_4.4 sched -v rec -o x app", "system-wide" },
	{ "perf timechart record app", "system-wide" },
	{ "perf sched record -p 100", "per task" },
	{ "perf lock record app", "per task" },
	{ "perf record app sched", "per task" },
};

/** The one CPU is never idle, so no event shows that all of it was recorded. */
TEST_EACH(some_tools_of_perf_record_all_cpus_without_saying_so, lines)
{
	struct builder *b = start_app((struct setup){ .cpus = 1, .cmdline = row->cmdline });

	sched_switch(b, AT(10, 0, APP), 'S', OTHER, NAP);
	finish_and_save(b);
	assert_contains(waitreport("info " BUILT).out, row->kind);
}
