/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --last: the stretch that is kept reads as a recording that began there. */
#include "record/own/feeder.h"

enum {
	PARKED = APP + 1,
	GONE = APP + 2,
};

static const struct wr_recorder_request last_800ms = { .last = MS(800) };

/** APP naps for 8 ms in every 10. */
static void nap_between(struct builder *b, int from, int to, int64_t syscall)
{
	for (int ms = from; ms < to; ms += 10)
		sleep_in(b, APP, ms + 1, ms + 9, syscall, ARGS(3), 0);
}

static void fly(struct feeder *feeder, double ms)
{
	feed(feeder, ms);
	ck_assert_int_eq(land(feeder), 0);
}

TEST(only_the_latest_stretch_is_kept)
{
	struct builder *b = attached_app();

	nap_between(b, 0, 2000, NR_FSYNC);
	nap_between(b, 2000, 3000, NR_NANOSLEEP);
	fly(new_feeder(b, last_800ms), 3000);

	const struct table thread = csv("threads --strict");

	ck_assert_str_eq(distinct(csv("--state sleep"), "syscall"), "nanosleep");
	assert_between(number(thread, 0, "lifetime_ns"), MS(800), MS(1010));
	ck_assert_uint_eq(number(thread, 0, "start_ns") + number(thread, 0, "lifetime_ns"),
			  TIME(3000));
	ck_assert_uint_eq(number(thread, 0, "unknown_ns"), 0);
}

/** perf gives up at one that does not. Silent legs are where they would come from. */
TEST(each_compressed_record_yields_bytes_by_itself)
{
	struct builder *b = attached_app();

	nap_between(b, 0, 100, NR_NANOSLEEP);
	fly(new_feeder(b, last_800ms), 3000);

	const uint8_t *bytes = (const uint8_t *)read_file("perf.data", NULL);
	const uint8_t *at = bytes + wr_load64(bytes + 40, false),
		      *end = at + wr_load64(bytes + 48, false);
	ZSTD_DCtx *zstd = ZSTD_createDCtx();
	void *room = keep(wr_alloc(WR_MIB, 1));
	size_t count = 0;

	for (; at < end; at += wr_load16(at + 6, false)) {
		ZSTD_outBuffer out = { room, WR_MIB, 0 };

		if (wr_load32(at, false) != WR_PERF_COMPRESSED)
			continue;
		ZSTD_decompressStream(zstd, &out,
				      &(ZSTD_inBuffer){ at + 8, wr_load16(at + 6, false) - 8U, 0 });
		ck_assert_uint_gt(out.pos, 0);
		count++;
	}
	ZSTD_freeDCtx(zstd);
	ck_assert_uint_ge(count, 8);
}

TEST(a_recording_that_is_shorter_is_kept_whole)
{
	struct builder *b = attached_app();

	nap_between(b, 0, 700, NR_NANOSLEEP);
	fly(new_feeder(b, last_800ms), 700);
	ck_assert_uint_eq(total(where(csv("--state sleep"), "bound", "exact"), "total_ns"),
			  MS(560));
}

TEST(a_thread_that_is_parked_throughout_has_its_name_chain_and_lock)
{
	struct builder *b = attached_app();

	map_file(b, AT(0.1, 0, APP), 0x400000, 0x10000, 0, "/bin/app");
	fork_thread(b, AT(0.2, 0, APP), APP, PARKED);
	fork_thread(b, AT(0.2, 0, APP), APP, GONE);
	rename_thread(b, AT(0.3, 1, PARKED), "parked");
	fall_asleep(b, AT(0.4, 1, PARKED), 'S', NR_FUTEX, ARGS(0x7000, 0x80, 2), 0);
	exit_thread(b, AT(0.5, 2, GONE));
	nap_between(b, 0, 3000, NR_NANOSLEEP);
	fly(new_feeder(b, last_800ms), 3000);

	const struct table parked = csv("--comm parked");

	ck_assert_str_eq(distinct(csv("threads"), "comm"), "app parked");
	ck_assert_uint_eq(parked.count, 1);
	ck_assert_str_eq(cell(parked, 0, "state"), "sleep");
	ck_assert_str_eq(cell(parked, 0, "bound"), "at-least");
	ck_assert_str_eq(cell(parked, 0, "callchain"), "[app];schedule");
	ck_assert_uint_eq(number(parked, 0, "total_ns"),
			  number(csv("threads --comm app"), 0, "lifetime_ns"));
	ck_assert_str_eq(distinct(csv("locks"), "lock"), "0x7000");
}

TEST(a_thread_that_was_parked_before_the_recording_stays)
{
	struct builder *b = attached_app();

	existing_thread(b, APP, PARKED, "parked");
	nap_between(b, 0, 3000, NR_NANOSLEEP);

	struct feeder *feeder = new_feeder(b, last_800ms);

	wr_vec_push(&feeder->snapshot.threads,
		    (struct wr_snapshot_thread){ APP, PARKED, TIME(0), WR_STATE_BLOCKED, true,
						 NR_FSYNC });
	wr_vec_push(&feeder->snapshot.threads.data->kernel, "jbd2_log_wait_commit");
	fly(feeder, 3000);

	const struct table parked = csv("--comm parked");

	ck_assert_str_eq(distinct(parked, "state"), "blocked");
	ck_assert_str_eq(distinct(parked, "syscall"), "fsync");
	ck_assert_str_eq(distinct(parked, "callchain"), "jbd2_log_wait_commit");
}

TEST(a_process_has_the_mappings_that_it_inherited_and_not_those_from_before_its_exec)
{
	struct builder *b = attached_app();

	map_file(b, AT(0.1, 0, APP), 0x400000, 0x10000, 0, "/bin/old");
	fork_thread(b, AT(0.2, 0, APP), OTHER, OTHER);
	fall_asleep(b, AT(0.3, 1, OTHER), 'S', NR_READ, NULL, 0);
	exec_program(b, AT(0.4, 0, APP), "new");
	for (int i = 0; i < 1000; i++)
		map_file(b, AT(0.5, 0, APP), 0x400000, 0x10000, 0,
			 i < 999 ? "/bin/between" : "/bin/new");
	nap_between(b, 0, 3000, NR_NANOSLEEP);
	fly(new_feeder(b, last_800ms), 3000);
	ck_assert_str_eq(distinct(csv("--comm app"), "callchain"), "[old];schedule");
	ck_assert_str_eq(distinct(csv("--comm new --state sleep"), "callchain"), "[new];schedule");
}

TEST_TIMES(a_descriptor_keeps_its_name_unless_it_was_closed, 2)
{
	struct builder *b = attached_app();

	sys_enter(b, AT(0.1, 0, APP), NR_CLOSE, ARGS(turn ? 3 : 4));
	sys_exit(b, AT(0.2, 0, APP), NR_CLOSE, 0);
	nap_between(b, 0, 3000, NR_FSYNC);

	struct feeder *feeder = new_feeder(b, last_800ms);

	wr_vec_push(&feeder->snapshot.processes, (struct wr_snapshot_process){ APP, TIME(0) });
	wr_vec_push(&feeder->snapshot.processes.data->descriptors,
		    (struct wr_snapshot_descriptor){ 3, false, "file", "/var/log/first", "" });
	fly(feeder, 3000);
	ck_assert_int_eq(strstr(distinct(csv("files"), "target"), "/var/log/first") == NULL, turn);
}

TEST(what_it_holds_does_not_grow_with_time_or_with_processes_that_have_ended)
{
	struct builder *b = attached_app();

	for (int ms = 0; ms < 20000; ms += 10) {
		fork_thread(b, AT(ms + 0.1, 0, APP), 1000 + ms, 1000 + ms);
		map_file(b, AT(ms + 0.2, 0, APP), 0x400000, 0x10000, 0, "/bin/app");
		exit_thread(b, AT(ms + 0.3, 1, 1000 + ms));
		nap_between(b, ms, ms + 10, NR_NANOSLEEP);
	}

	struct feeder *feeder = new_feeder(b, last_800ms);
	const struct wr_flight *flight = &feeder->intake.output.flight;

	feed(feeder, 2000);

	const uint64_t early = wr_flight_size(flight);

	feed(feeder, 20000);
	assert_between(wr_flight_size(flight), early / 2, early * 3 / 2);
	ck_assert_uint_eq(flight->past.processes.count, 1);
	ck_assert_int_eq(land(feeder), 0);
}

TEST(with_max_size_the_end_is_kept)
{
	struct builder *b = attached_app();
	uint64_t seed = 1;
	size_t size;

	for (int i = 0; i < 10000; i++)
		sleep_in(b, APP, i + 0.1, i + 0.2 + random_below(&seed, 700000) / 1e6, NR_NANOSLEEP,
			 ARGS(random_below(&seed, 1 << 30)), 0);

	struct feeder *feeder =
		new_feeder(b, (struct wr_recorder_request){ .max_size = 65536, .last = MS(9000) });

	feed(feeder, 10000);
	ck_assert(feeder->intake.output.flight.fell_short);
	ck_assert_int_eq(land(feeder), 0);
	read_file("perf.data", &size);
	assert_between(size, 30000, 65536);

	const struct table thread = csv("threads --strict");

	ck_assert_uint_eq(number(thread, 0, "start_ns") + number(thread, 0, "lifetime_ns"),
			  TIME(10000));
}

TEST(the_start_of_a_stall_is_not_dropped_while_its_end_is_awaited)
{
	struct builder *b = attached_app();

	nap_between(b, 0, 2000, NR_NANOSLEEP);
	fall_asleep(b, AT(2000, 0, APP), 'D', NR_FSYNC, NULL, 1);
	wake_up(b, AT(2900, 0, APP), NR_FSYNC, 0);
	fly(new_feeder(b, (struct wr_recorder_request){ .last = MS(400), .until_wait = MS(200) }),
	    5000);

	const struct table stall = csv("--state blocked");

	ck_assert_uint_eq(total(where(stall, "bound", "exact"), "total_ns"), MS(900));
	assert_between(total(csv("--state sleep"), "count"), 19, 35);
}
