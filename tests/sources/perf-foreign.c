/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Files that are no recordings of events are named for what they are. */
#include "support/builder.h"
#include "support/command.h"
#include "support/suite.h"

static const struct {
	const char *content, *named;
} files[] = {
	{ "p 1234 [001] 77.123456: sched:sched_switch: prev_comm=p prev_pid=1234 ==> next_pid=0\n"
	  "\tffffffff81000000 __schedule+0x1 ([kernel.kallsyms])\n",
	  "`perf script`" },
	{ "     Web Content  12/13  77.123456789:     250000 cpu-clock:  7f00 f (/bin/a)\r\n",
	  "`perf script`" },
	{ "\xef\xbb\xbfp 1234 77.123456: PERF_RECORD_SWITCH OUT", "`perf script`" },
	{ "# ========\n# captured on    : Fri Dec 25\n", "`perf script`" },
	{ "# To display the perf.data header info, please use --header\n", "`perf report`" },
	{ "           time    cpu  task name    wait time\n", "`perf sched`" },
	{ "\n Performance counter stats for 'true':\n", "`perf stat`" },
	{ "execve(\"./p\", [\"./p\"], 0x7ffc /* 3 vars */) = 0 <0.000100>\n", "strace" },
	{ "1234  12:00:01.000200 futex(0x5000, FUTEX_WAIT, 2, NULL <unfinished ...>\n", "strace" },
	{ "[pid  1234] <... read resumed>\"\", 1) = 0\n", "strace" },
	{ "     0.000123 brk(NULL)           = 0x55d0\n", "strace" },
	{ "% time     seconds  usecs/call     calls    errors syscall\n", "strace" },
	{ "\027\010Dtracing6", "trace-cmd" },
	{ "# tracer: nop\n", "ftrace" },
	{ "cpus=2\n  <idle>-0  [001] d..2.  77.123456: sched_switch: prev_comm=swapper\n",
	  "ftrace" },
	{ "\177ELF\2\1\1", "a program" },
	{ "main;work;nap 120\n", "folded stacks" },
	{ "Minutes of 12 May: f(x) is 3.5; we meet at 10.30: be there.\n",
	  "it is not a perf.data" },
};

TEST_EACH(another_tools_file_is_named_with_what_to_do, files)
{
	write_file("input", row->content, strlen(row->content));
	assert_refused(shell("waitreport input"), 1, row->named);
	assert_refused(shell("gzip <input | waitreport -"), 1, row->named);
}

TEST(a_file_of_perf_stat_is_named_by_every_view_that_cannot_use_it)
{
	enum {
		STAT_CONFIG = 75
	};
	const uint64_t no_terms = 0;
	struct builder *b = new_builder((struct setup){ .container = CONTAINER_PIPE });

	add_event(b, (struct event){ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES });
	add_record(b, AT(0, 0, 0), STAT_CONFIG, 0, &no_terms, sizeof(no_terms));
	save(b, "perf.data");
	assert_refused(shell("waitreport"), 1, "`perf stat record`");
	assert_refused(shell("waitreport files"), 1, "`perf stat record`");
	assert_contains(shell("waitreport info").out, "perf stat pipe");
}
