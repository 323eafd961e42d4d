/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When memory runs out, the command says just that, or gives the same result as ever. starve.c
 * refuses one request after another, each in a run of its own.
 */
#include <unistd.h>

#include "support/command.h"
#include "support/suite.h"

static const struct {
	const char *by, *arguments, *recording;
} trials[] = {
	{ "places", "--inline --lines --format json", "demo/naps.data" },
	{ "places", "why -o out", "6.1/sleeps-zstd.data" },
	{ "places", "syscalls --format json", "6.1/sleeps-syscall-ends.data" },
	{ "peaks", "--format html", "6.1/sleeps-pipe.data" },
};

static struct run starved(const char *by, const char *arguments, unsigned int at)
{
	unlink("starved");
	unlink("out");
	return shell("LD_PRELOAD='%s' STARVE_BY=%s STARVE_AT=%u waitreport %s", STARVE, by, at,
		     arguments);
}

static const char *file_or_nothing(const char *path)
{
	return access(path, F_OK) ? "" : read_file(path, NULL);
}

TEST_EACH(running_out_of_memory_is_its_own_error, trials)
{
	const char *arguments = text("%s %s", row->arguments, fixture(row->recording));
	const struct run fed = starved(row->by, arguments, 0);
	const char *const whole_file = file_or_nothing("out");
	const char *const complaint = text("waitreport: %s\n", wr_error_no_memory.message);
	unsigned int failures = 0;

	ck_assert_int_eq(fed.status, 0);
	for (unsigned int at = 1;; at++) {
		const struct run run = starved(row->by, arguments, at);
		const char *file = file_or_nothing("out");

		if (access("starved", F_OK))
			break;
		if (!run.status && wr_equal(run.out, fed.out) && wr_equal(run.err, fed.err) &&
		    wr_equal(file, whole_file))
			continue;
		ck_assert_msg(run.status == 1 && wr_ends_with(run.err, complaint) && !*file,
			      "request %u: exit %d: %.300s", at, run.status, run.err);

		// The warnings before the error must be those of a whole run.
		const char *before =
			text("%.*s", (int)(strlen(run.err) - strlen(complaint)), run.err);

		assert_contains(fed.err, before);
		failures++;
	}
	ck_assert_uint_gt(failures, 20);
	ck_assert_str_eq(shell("ls -A | grep waitreport-").out, "");
}
