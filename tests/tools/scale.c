/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Results stay right at sizes far above those of the other tests. */
#include "support/command.h"
#include "support/scenario.h"

enum {
#ifdef __SANITIZE_ADDRESS__
	/* Building the full size would take a minute, and runs no other code. */
	MANY = 10000,
#else
	MANY = 100000,
#endif
	MANY_CPUS = 1024,
	FIRST_TID = 1000,
	READ_SYSCALL = 0,
};

static void assert_sleeps(const char *arguments, uint64_t count, uint64_t each)
{
	const struct table rows = csv("--by name --state sleep %s " BUILT, arguments);

	ck_assert_uint_eq(total(rows, "count"), count);
	ck_assert_uint_eq(total(rows, "total_ns"), count * each);
	ck_assert_str_eq(distinct(rows, "bound"), "exact");
}

static const struct {
	bool processes;
	int32_t cpus;
	enum container container;
} crowds[] = {
	{ false, 4 },
	{ true, 4, CONTAINER_PIPE },
	{ true, MANY_CPUS },
	{ false, MANY_CPUS, CONTAINER_FOLDER },
};

/* All are asleep at once. Times are multiples of 1/64 ms, which a double holds exactly. */
TEST_EACH(a_hundred_thousand_threads_each_get_their_wait, crowds)
{
	struct builder *b = start_app((struct setup){
		.system_wide = true, .cpus = (uint32_t)row->cpus, .container = row->container });
	const double step = 1.0 / 64;

	for (int32_t i = 0; i < MANY; i++) {
		const int32_t tid = FIRST_TID + i, cpu = 1 + i % (row->cpus - 1);
		const double ms = 1 + 4 * step * i;

		fork_thread(b, AT(ms, 0, APP), row->processes ? tid : APP, tid);
		run_on(b, ms + step, cpu, tid);
		sys_enter(b, AT(ms + 2 * step, cpu, tid), READ_SYSCALL, (const uint64_t[6]){ 3 });
		sched_switch(b, AT(ms + 3 * step, cpu, tid), 'S', IDLE, READ);
	}
	for (int32_t i = 0; i < MANY; i++) {
		const int32_t tid = FIRST_TID + i, cpu = 1 + i % (row->cpus - 1);
		const double ms = 10001 + 4 * step * i + 3 * step;

		sched_waking(b, AT(ms, 0, APP), tid);
		run_on(b, ms + step, cpu, tid);
		sys_exit(b, AT(ms + 2 * step, cpu, tid), READ_SYSCALL, 1);
		exit_thread(b, AT(ms + 3 * step, cpu, tid));
		sched_switch(b, AT(ms + 3 * step, cpu, tid), 'X', IDLE, NULL);
	}
	exit_thread(b, AT(20000, 0, APP));
	if (row->container != CONTAINER_FOLDER)
		arrange_in_rounds(b, MS(500));
	save(b, "perf.data");
	assert_sleeps("", MANY, MS(10000));
	assert_sleeps(text("--tid %d", FIRST_TID + MANY - 1), 1, MS(10000));
}

TEST(a_hundred_thousand_mappings_are_told_apart_in_each_of_a_thousand_children)
{
	enum {
		CHILDREN = 1000,
		BASE = 0x10000000,
		PAGE = 0x1000,
		CHECKED = MANY / 100 * 54 + 321,
	};
	struct builder *b = system_wide();

	for (int i = MANY; i--;)
		map_file(b, AT(1, 0, APP), BASE + (uint64_t)i * PAGE, PAGE, 0,
			 text("/absent/lib%d.so", i));
	for (int32_t i = 0; i < MANY; i++) {
		const int32_t tid = FIRST_TID + i % CHILDREN;
		const double ms = 2 + 4 * i;

		if (i < CHILDREN)
			fork_thread(b, AT(ms, 0, APP), tid, tid);
		else
			sched_waking(b, AT(ms, 0, APP), tid);
		run_on(b, ms + 1, 1, tid);
		sched_switch(b, AT(ms + 2, 1, tid), 'S', IDLE,
			     text("%#x;" READ, BASE + i * PAGE + 16));
	}
	save(b, "perf.data");

	const struct table rows = where(csv("--state sleep " BUILT), "bound", "exact");

	ck_assert_uint_eq(rows.count, MANY - CHILDREN);
	ck_assert_uint_eq(total(rows, "total_ns"), rows.count * MS(4 * CHILDREN - 2));
	ck_assert_uint_eq(number(under(rows, text("[lib%d.so]", CHECKED)), 0, "tid"),
			  FIRST_TID + CHECKED % CHILDREN);
}

/** The report puts `blocked` spans off until it has the kernel's names, but only so many. */
TEST(many_blocked_waits_are_each_told_from_io)
{
	enum {
		WAITS = 40000
	};
	struct builder *b = per_task();

	for (int i = 0; i < WAITS; i++) {
		sched_switch(b, AT(1 + i, 0, APP), 'D', IDLE,
			     i % 4 ? "down_read;schedule" : "io_schedule;schedule");
		switch_in(b, AT(1.5 + i, 0, APP), IDLE);
	}
	save(b, "perf.data");

	const struct table rows = csv(BUILT);

	ck_assert_uint_eq(total(where(rows, "state", "iowait"), "count"), WAITS / 4);
	ck_assert_uint_eq(total(where(rows, "state", "blocked"), "count"), WAITS / 4 * 3);
	ck_assert_uint_eq(total(csv("--state iowait " BUILT), "total_ns"), WAITS / 4 * WR_MS / 2);
}
