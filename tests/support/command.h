/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Running the waitreport command as a user does. Results live until the test ends. */
#pragma once

#include "support/table.h"

struct run {
	/** The exit status, or 128 plus the signal. */
	int status;
	const char *out, *err;
};

/** Run a line of sh, in which `waitreport` is the command under test. */
struct run shell(const char *format, ...) WR_PRINTF(1, 2);

/** Run waitreport with these arguments, as sh reads them. It must succeed. */
struct run waitreport(const char *format, ...) WR_PRINTF(1, 2);

/** The same with --csv, parsed. */
struct table csv(const char *format, ...) WR_PRINTF(1, 2);

/** Skip the whole test program, and say `why`, unless a line of sh succeeds. */
#define REQUIRE(line, why)                                                                         \
	__attribute__((constructor)) static void require(void)                                     \
	{                                                                                          \
		skip_all_unless(line, why);                                                        \
	}

void skip_all_unless(const char *line, const char *why);

/** The path of a file in tests/fixtures. */
const char *fixture_path(const char *name);

/** The arguments that name a recording there, such as "6.1/lives.data", and its symbols. */
const char *fixture(const char *name);

/** The arguments for what save() wrote to "perf.data". */
#define BUILT "--kallsyms kallsyms perf.data"

/** The value of the first key of that name in a JSON text, which must be a whole number. */
uint64_t json_number(const char *json, const char *key);

/** The run ended with this status and no result, and its message has these words. */
void assert_refused(struct run run, int status, const char *words);

/** Copy "perf.data" to "again.data", with a byte after its end, so that it counts as another. */
void save_again(void);
