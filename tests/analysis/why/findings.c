/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How parts are summed into findings, and put into words. */
#include "stage.h"

enum {
	FIRST = 101,
	SECOND = 102,
};

/** APP waits for FIRST from 2 to 50 ms, and for SECOND until 98. They sleep all that time. */
static const char *said_of_two(const char *first_name, const char *second_name,
			       const char *first_place, const char *second_place)
{
	raise_curtain();
	start_thread(1, APP, FIRST, first_name);
	await(2, APP, 0x8000, "main;first_step");
	nap(2, 50, FIRST, first_place);
	wake(50, FIRST, APP, 0);
	start_thread(50, APP, SECOND, second_name);
	await(50, APP, 0x9000, "main;second_step");
	nap(50, 98, SECOND, second_place);
	wake(98, SECOND, APP, 0);
	why_after_exit("");
	return why_text("");
}

TEST(the_threads_of_a_pool_share_a_finding)
{
	assert_contains(said_of_two("pool-1", "pool-12", "job", "job"),
			" 96%  96.0 ms  pool-* slept in job (timer)\n");
}

TEST(threads_with_other_names_do_not)
{
	const char *said = said_of_two("reader-1", "writer-1", "job", "job");

	assert_contains(said, " 48%  48.0 ms  reader-1 slept in job");
	assert_contains(said, " 48%  48.0 ms  writer-1 slept in job");
}

TEST(a_short_chain_reaches_the_frame_that_tells_it_from_its_neighbour)
{
	const char *said =
		said_of_two("worker", "worker", "run;commit;d;c;b;a", "run;vacuum;d;c;b;a");

	assert_contains(said,
			" 48%  48.0 ms  worker slept in a <- b <- c <- ... <- commit (timer)\n");
	assert_contains(said,
			" 48%  48.0 ms  worker slept in a <- b <- c <- ... <- vacuum (timer)\n");
}

TEST(a_chain_without_a_neighbour_stays_short)
{
	assert_contains(said_of_two("worker", "worker", "run;commit;d;c;b;a", "run;commit;d;c;b;a"),
			" 96%  96.0 ms  worker slept in a <- b <- c (timer)\n");
}

TEST(a_wait_for_a_cpu_names_who_took_it)
{
	raise_curtain();
	bystander(stage, OTHER, "neighbour");
	sched_switch(stage, on(10, APP), 'R', OTHER, NULL);
	sched_switch(stage, AT(90, 0, OTHER), 'R', APP, NULL);
	ck_assert_str_eq(cell(why_after_exit(""), 0, "preempted_by"), "neighbour");
	assert_contains(why_text(""), " 80%  80.0 ms  app waited for a CPU\n");
	assert_contains(why_text(""), "preempted by neighbour (80.0 ms)\n");
}

TEST(the_page_has_the_findings_of_the_text)
{
	said_of_two("pool-1", "pool-2", "job", "job");
	assert_contains(waitreport("--format html --symfs root " BUILT).out,
			"\"pool-* slept in job (timer)\"");
}
