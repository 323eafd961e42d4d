/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/header/foreign.h"

#include <regex.h>

#include "base/alloc.h"

#define RECORD_AGAIN "run the program under `waitreport record -- COMMAND`"
#define NAME_THE_INPUT "name the perf.data file that it was made from"

/** Each pattern is matched against the lines of the file's head. The first that fits counts. */
static const struct {
	const char *pattern, *what, *remedy;
} kinds[] = {
	{ "^\027\010Dtracing", "a trace.dat of trace-cmd", RECORD_AGAIN },
	{ "^\177ELF", "a program", "to record it, use `waitreport record -- COMMAND`" },
	{ "^# tracer: |^ *[^ ].*-[0-9]+ +(\\( *[-0-9]+\\) )?\\[[0-9]+\\] ([^ ]+ )? *[0-9]+\\.[0-9]+: ",
	  "the text of ftrace or `trace-cmd report`", RECORD_AGAIN },
	// A pid and a time may come first. With -c there is only a table.
	{ "^(\\[pid +[0-9]+\\] +|[0-9]+ +)?( *[0-9][0-9:.]+ )?"
	  "([a-z_][a-z_0-9]*\\(.*(\\) += |<unfinished)|<\\.\\.\\. [a-z_0-9]+ resumed>)|"
	  "^% time +seconds +usecs/call|^strace: Process",
	  "the output of strace", RECORD_AGAIN ", and see `waitreport syscalls`" },
	{ "^# (Samples: |Total Lost Samples: |To display the perf.data header)",
	  "the output of `perf report`", NAME_THE_INPUT },
	// A thread, its ids, perhaps a CPU, and a time; or what --header prints.
	{ "^ *[^ ].* +-?[0-9]+(/-?[0-9]+)? +(\\[-?[0-9]+\\] +)?[0-9]+\\.[0-9]{6,9}: |^# captured on *:",
	  "the output of `perf script`", NAME_THE_INPUT },
	{ "^ +time +cpu +task name|^ +Task +\\| +Runtime ms", "the output of `perf sched`",
	  NAME_THE_INPUT },
	{ "Performance counter stats for", "the output of `perf stat`", RECORD_AGAIN },
	{ "^[^ ;][^;]*(;[^;]+)+ [0-9]+\r?$", "a file of folded stacks", NAME_THE_INPUT },
};

static bool matches(const char *pattern, const char *text)
{
	regex_t compiled;

	// The patterns are sound, so only memory can be lacking.
	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB))
		wr_out_of_memory();

	const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;

	regfree(&compiled);
	return found;
}

struct wr_error *wr_foreign_error(const uint8_t *bytes, size_t size)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	WR_AUTO_FREE char *head =
		wr_strndup((const char *)bytes, wr_min(size, WR_FOREIGN_HEAD_SIZE));
	const char *text =
		head + (wr_starts_with(head, byte_order_mark) ? strlen(byte_order_mark) : 0);

	for (size_t i = 0; i < WR_COUNT(kinds); i++)
		if (matches(kinds[i].pattern, text))
			return wr_error_create("it is %s, not a perf.data file; %s", kinds[i].what,
					       kinds[i].remedy);
	return wr_error_create("it is not a perf.data file; name the file that perf record wrote");
}
