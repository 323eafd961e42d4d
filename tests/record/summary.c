/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The digest of a recording, as `waitreport record` prints it when it is done. */
#include "record/machine.h"

/** The mock perf "records" what was built. It cannot set the clock, so nothing is clipped. */
static const char *summary_of(struct builder *b, const char *subject)
{
	exit_thread(b, AT(100, 0, APP));
	save(b, "canned");
	put("options", "--event <event>\n--switch-events \n--control <fd>\n");
	add_process();
	return waitreport("record --duration 1ms %s", subject).err;
}

static struct builder *new_recording(void)
{
	new_machine();
	return start_app((struct setup){ .switch_events = true });
}

static void wait_in(struct builder *b, int64_t syscall, char state, double from, double to)
{
	sys_enter(b, AT(from, 0, APP), syscall, NULL);
	sched_switch(b, AT(from, 0, APP), state, IDLE, NAP);
	switch_in(b, AT(to, 0, APP), IDLE);
	sys_exit(b, AT(to, 0, APP), syscall, 0);
}

enum {
	NR_READ = 0,
	NR_FSYNC = 74,
	NR_FUTEX = 202,
};

TEST(it_has_the_first_findings_of_why)
{
	struct builder *b = new_recording();

	wait_in(b, NR_READ, 'D', 30, 60);
	wait_in(b, NR_FUTEX, 'S', 70, 75);
	wait_in(b, NR_FSYNC, 'D', 80, 80.05);

	const char *summary = summary_of(b, "-p 100");
	const char *findings = waitreport("why -q --percent-limit 2").out;

	assert_contains(findings, " 30%  30.0 ms  app was blocked (read");
	assert_contains(summary, findings);
	assert_lacks(summary, "fsync");
}

TEST(time_in_the_run_queue_is_not_called_sleep)
{
	struct builder *b = new_recording();

	sched_switch(b, AT(10, 0, APP), 'S', IDLE, NAP);
	sched_waking(b, (struct at){ TIME(20), 0, IDLE, IN_HARD_IRQ }, APP);
	switch_in(b, AT(80, 0, APP), IDLE);

	const char *summary = summary_of(b, "-p 100");

	assert_contains(summary, " 60%  60.0 ms  app waited for a CPU\n");
	assert_contains(summary, " 10%  10.0 ms  app slept");
}

/** Of 100 ms, this many are spent in a syscall, and the rest running. */
static const struct {
	int64_t syscall;
	double ms;
	const char *step;
	bool suggested;
} steps[] = {
	{ NR_FUTEX, 11, "waitreport locks ", true },
	{ NR_FUTEX, 9, "waitreport locks ", false },
	{ NR_FUTEX, 11, "waitreport files ", false },
	{ NR_READ, 11, "waitreport files ", true },
	{ NR_READ, 49, "Next: waitreport record --wall ... ", true },
	{ NR_READ, 51, "--wall", false },
};

TEST_EACH(a_view_is_suggested_if_it_explains_enough, steps)
{
	struct builder *b = new_recording();

	wait_in(b, row->syscall, 'S', 10, 10 + row->ms);

	const char *summary = summary_of(b, "-p 100");

	ck_assert_msg((strstr(summary, row->step) != NULL) == row->suggested, "%s", summary);
	assert_contains(summary, "waitreport report ");
}
