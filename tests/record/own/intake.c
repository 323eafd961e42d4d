/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What our own recorder makes of the kernel's records, and its limits on size. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/own/feeder.h"

/** APP sleeps once in each millisecond, for times that do not compress. */
static struct builder *many_naps(int count)
{
	struct builder *b = attached_app();
	uint64_t seed = 1;

	for (int i = 0; i < count; i++)
		sleep_in(b, APP, i + 0.1, i + 0.2 + random_below(&seed, 700000) / 1e6, NR_NANOSLEEP,
			 ARGS(random_below(&seed, 1 << 30)), 0);
	return b;
}

static uint64_t file_size(void)
{
	struct stat status;

	ck_assert_int_eq(stat("perf.data", &status), 0);
	return (uint64_t)status.st_size;
}

/** Each nap is whole, up to a stop that the file gives. Gives their number. */
static uint64_t assert_whole_naps(void)
{
	const struct table naps = where(csv("--strict"), "state", "sleep");
	const uint64_t count = total(where(naps, "bound", "exact"), "count");

	assert_between(total(csv("threads"), "lifetime_ns"), (count - 1) * WR_MS,
		       (count + 1) * WR_MS);
	return count;
}

TEST(its_file_tells_the_same_as_the_kernels_records)
{
	struct feeder *feeder = new_feeder(many_naps(3000), (struct wr_recorder_request){ 0 });

	feed(feeder, 3000);
	ck_assert_int_eq(land(feeder), 0);
	ck_assert_uint_eq(assert_whole_naps(), 3000);
	ck_assert_str_eq(
		waitreport("waits --csv --state sleep").out,
		waitreport("waits --csv --state sleep --kallsyms kallsyms kernel.data").out);
}

TEST(max_size_holds_and_the_recording_stops_where_its_records_do)
{
	struct feeder *feeder =
		new_feeder(many_naps(10000), (struct wr_recorder_request){ .max_size = 65536 });

	feed(feeder, 10000);
	ck_assert_int_eq(feeder->intake.output.spool.met, WR_MAX_SIZE);
	ck_assert_int_eq(land(feeder), 0);
	assert_between(file_size(), 45000, 65536);
	assert_between(assert_whole_naps(), 1000, 9000);
}

static void enlarge_snapshot(struct wr_snapshot *snapshot, int32_t owners)
{
	uint64_t seed = 2;

	for (int32_t i = 0; i < owners; i++)
		wr_vec_push(&snapshot->owners,
			    (struct wr_snapshot_owner){ 1000 + i,
							(int32_t)random_below(&seed, 1 << 30) + 1,
							TIME(1) + random_below(&seed, 1 << 30) });
}

TEST(a_tail_that_is_larger_than_foreseen_costs_records_and_not_the_limit)
{
	struct feeder *feeder =
		new_feeder(many_naps(10000), (struct wr_recorder_request){ .max_size = 65536 });

	feed(feeder, 10000);
	enlarge_snapshot(&feeder->snapshot, 2000);
	ck_assert_int_eq(land(feeder), 0);
	assert_between(file_size(), 45000, 65536);
	assert_between(assert_whole_naps(), 200, 9000);
}

TEST(a_limit_that_leaves_no_room_for_events_is_an_error)
{
	struct feeder *feeder =
		new_feeder(many_naps(10000), (struct wr_recorder_request){ .max_size = 65536 });

	feed(feeder, 10000);
	enlarge_snapshot(&feeder->snapshot, 10000);
	ck_assert_int_eq(land(feeder), EFBIG);
	ck_assert_uint_le(file_size(), 65536);
}

TEST(the_limit_on_file_sizes_ends_it_as_cleanly)
{
	struct feeder *feeder = new_feeder(many_naps(10000), (struct wr_recorder_request){ 0 });
	struct rlimit limit, usual;

	// The spool looks at the limit as it opens, and the built recording is larger.
	ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0);
	limit = (struct rlimit){ 70000, usual.rlim_max };
	wr_spool_free(&feeder->intake.output.spool);
	ck_assert(unlink("perf.data") == 0 && setrlimit(RLIMIT_FSIZE, &limit) == 0);
	ck_assert_int_eq(wr_spool_open(&feeder->intake.output.spool, "perf.data",
				       &feeder->intake.packer.encoder, 0),
			 0);
	ck_assert(setrlimit(RLIMIT_FSIZE, &usual) == 0);
	feed(feeder, 10000);
	ck_assert_int_eq(feeder->intake.output.spool.met, WR_FILE_SIZE_LIMIT);
	ck_assert_int_eq(land(feeder), 0);
	assert_between(file_size(), 45000, 70000);
	assert_between(assert_whole_naps(), 1000, 9000);
}

TEST(the_file_reads_at_any_moment_as_a_killed_recorder_leaves_it)
{
	struct feeder *feeder = new_feeder(many_naps(3000), (struct wr_recorder_request){ 0 });

	feed(feeder, 2000);

	const struct run run = waitreport("--csv --state sleep --kallsyms kallsyms");

	assert_between(total(where(parse_csv(run.out), "syscall", "nanosleep"), "count"), 1750,
		       2000);
	assert_contains(run.err, "warning");
	ck_assert_int_eq(land(feeder), 0);
}

TEST(a_loss_is_counted_and_nothing_is_paired_across_it)
{
	struct builder *b = attached_app();

	sleep_in(b, APP, 1, 2, NR_READ, NULL, 0);
	fall_asleep(b, AT(10, 0, APP), 'S', NR_NANOSLEEP, NULL, 0);
	lose_records(b, AT(50, 0, APP), 7);
	wake_up(b, AT(60, 0, APP), NR_NANOSLEEP, 0);

	struct feeder *feeder = new_feeder(b, (struct wr_recorder_request){ 0 });

	feed(feeder, 100);
	ck_assert_uint_eq(feeder->intake.lost, 7);
	ck_assert_int_eq(land(feeder), 0);
	ck_assert_uint_eq(json_number(waitreport("info --format json").out, "lost"), 7);
	ck_assert_uint_eq(total(where(csv("--state sleep"), "bound", "exact"), "total_ns"), MS(1));
	assert_between(total(csv("threads"), "unknown_ns"), MS(40), MS(51));
}

TEST_TIMES(a_counter_that_a_thread_has_twice_counts_once, 2)
{
	struct builder *b = attached_app();

	// Two equal calls in a row, each told under two ids. Both are those of one event below.
	for (int i = 0; i < 4; i++)
		sys_enter(b, AT(1 + i, 0, APP), NR_READ, NULL);

	struct feeder *feeder = new_feeder(b, (struct wr_recorder_request){ 0 });
	struct wr_attrs *attrs = (struct wr_attrs *)feeder->intake.decoder.attrs;
	struct wr_cursor records = feeder->records;

	for (int seen = 0; records.left; wr_take(&records, wr_load16(records.at + 6, false))) {
		if (wr_load32(records.at, false) != WR_PERF_SAMPLE || seen++ % 2 == 0)
			continue;

		struct wr_attr *attr =
			wr_attrs_find(attrs, records.at, wr_load16(records.at + 6, false), true);

		wr_attrs_add_id(attrs, attr, 99999);
		wr_store64((uint8_t *)records.at + attr->at.sample_id, 99999, false);
	}
	feeder->intake.may_repeat = turn;
	feed(feeder, 10);
	ck_assert_int_eq(land(feeder), 0);
	// One more sample marks the end.
	ck_assert_uint_eq(json_number(waitreport("info --format json").out, "samples") - 1,
			  turn ? 2 : 4);
}
