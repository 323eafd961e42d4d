/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reader opens every container, puts records in order, and salvages or refuses bad files. */
#include <sys/resource.h>
#include <sys/stat.h>

#include "sources/perf/header/limits.h"
#include "support/command.h"
#include "support/records.h"
#include "support/suite.h"
#include "support/tracepoints.h"

enum {
	SAMPLES = 3000,
	HEADER_ATTR_SIZE_AT = 16,
	HEADER_ATTRS_AT = 24,
	HEADER_DATA_AT = 40,
};

static const struct setup containers[] = {
	{ .container = CONTAINER_FILE },
	{ .container = CONTAINER_FILE, .big_endian = true },
	{ .container = CONTAINER_FILE, .kernel_32bit = true },
	{ .container = CONTAINER_FILE, .kernel_32bit = true, .big_endian = true },
	{ .container = CONTAINER_FILE, .compression = COMPRESSED },
	{ .container = CONTAINER_FILE, .compression = COMPRESSED2 },
	{ .container = CONTAINER_FILE, .compression = COMPRESSED2, .big_endian = true },
	{ .container = CONTAINER_FILE, .cpus = 1024 },
	{ .container = CONTAINER_PIPE },
	{ .container = CONTAINER_PIPE, .big_endian = true },
	{ .container = CONTAINER_PIPE, .compression = COMPRESSED },
	{ .container = CONTAINER_PIPE, .compression = COMPRESSED2 },
	{ .container = CONTAINER_PERFFILE, .attr_size = 64 },
	{ .container = CONTAINER_PERFFILE, .attr_size = 64, .big_endian = true },
	{ .container = CONTAINER_FOLDER },
	{ .container = CONTAINER_FOLDER, .compression = COMPRESSED2 },
};

/* Sample n is at n ms, on a random CPU. */
static struct builder *scattered_samples(struct setup setup)
{
	struct builder *b = new_builder(setup);
	uint64_t seed = 1;

	existing_thread(b, 100, 100, "app");
	for (int i = 0; i < SAMPLES; i++) {
		const int32_t cpu = (int32_t)random_below(&seed, setup.cpus ?: 4);

		sched_switch(b, AT(i, cpu, 100), 'S', 0, "outer;inner");
	}
	return b;
}

static void assert_all_in_order(const char *path)
{
	struct reading *reading = open_reading(path);

	ck_assert_str_eq(next_of_type(reading, WR_RECORD_COMM)->comm.name, "app");
	for (int i = 0; i < SAMPLES; i++) {
		const struct wr_record *record = next_of_type(reading, WR_RECORD_SAMPLE);

		if (record->time != TIME(i) || record->sample.chain.count != 3)
			ck_abort_msg("sample %d is wrong, with time %" PRIu64, i, record->time);
	}
	ck_assert_uint_eq(read_to_end(reading).samples, SAMPLES);
	ck_assert_str_eq(close_reading(reading), "");
}

TEST_EACH(each_container_gives_the_same_records, containers)
{
	struct builder *b = scattered_samples(*row);

	if (row->container != CONTAINER_FOLDER)
		arrange_in_rounds(b, MS(50));
	assert_all_in_order(save(b, "perf.data"));
}

TEST_EACH(each_container_describes_its_machine, containers)
{
	struct setup setup = *row;

	setup.release = "5.10.1-other";
	setup.arch = "ppc";
	setup.cmdline = "perf record -a -e sched:sched_switch make";
	struct builder *b = new_builder(setup);
	sched_switch(b, AT(1, 0, 100), 'S', 0, NULL);

	struct reading *reading = open_reading(save(b, "perf.data"));
	const struct wr_meta *meta = wr_reader_meta(reading->reader);
	ck_assert_pstr_eq(meta->machine.release, "5.10.1-other");
	ck_assert_pstr_eq(meta->machine.arch, "ppc");
	ck_assert_pstr_eq(meta->machine.hostname, "builder");
	ck_assert_uint_eq(meta->machine.cpus, row->cpus ?: 4);
	ck_assert(meta->machine.big_endian == row->big_endian);
	ck_assert_uint_eq(meta->long_size, row->kernel_32bit ? 4 : 8);
	ck_assert_uint_eq(meta->formats.count, 1);
	assert_contains(meta->formats.data[0].text, "prev_state");
	ck_assert_pstr_eq(meta->attrs.list.data[0]->name, "sched:sched_switch");
	ck_assert(meta->options.system_wide);
	ck_assert_str_eq(meta->command_line.data[meta->options.workload], "make");
	ck_assert_str_eq(close_reading(reading), "");
}

static const struct {
	const char *cmdline;
	bool system_wide;
} command_lines[] = {
	{ "perf record -ag -e cs sleep 1", true },
	{ "perf record -e cs --all-cpus", true },
	{ "perf record -e cs ls -a", false },
	{ "perf record -e cs -- ls -a", false },
	{ "perf record -o -a.data -e cs ls", false },
	{ "perf record --call-graph dwarf -a ls", true },
};

TEST_EACH(only_perfs_own_options_make_a_recording_system_wide, command_lines)
{
	struct builder *b = new_builder((struct setup){ .cmdline = row->cmdline });

	context_switch_sample(b, AT(1, 0, 100), NULL);
	struct reading *reading = open_reading(save(b, "perf.data"));
	ck_assert(wr_reader_meta(reading->reader)->options.system_wide == row->system_wide);
	close_reading(reading);
}

TEST(a_file_without_round_markers_is_sorted)
{
	struct builder *b = scattered_samples((struct setup){ 0 });

	arrange_in_rounds(b, 1000000 * WR_SECOND);
	assert_all_in_order(save(b, "perf.data"));
}

TEST(overwritten_buffers_are_sorted)
{
	struct builder *b = scattered_samples((struct setup){ 0 });

	arrange_backward(b);
	assert_all_in_order(save(b, "perf.data"));
}

TEST(a_round_marker_is_no_barrier)
{
	struct builder *b = new_builder((struct setup){ .container = CONTAINER_PIPE });

	clock_sample(b, AT(1, 0, 100), NULL);
	clock_sample(b, AT(4, 0, 100), NULL);
	finish_round(b);
	clock_sample(b, AT(5, 0, 100), NULL);
	clock_sample(b, AT(2, 1, 101), NULL);
	clock_sample(b, AT(3, 1, 101), NULL);
	finish_round(b);

	struct reading *reading = open_reading(save(b, "perf.data"));
	for (int ms = 1; ms <= 5; ms++)
		ck_assert_uint_eq(next_of_type(reading, WR_RECORD_SAMPLE)->time, TIME(ms));
	ck_assert_str_eq(close_reading(reading), "");
}

TEST(a_straggler_is_kept_and_time_never_goes_back)
{
	struct builder *b = new_builder((struct setup){ 0 });
	uint64_t latest = 0;

	for (int ms = 10; ms < 20; ms++) {
		clock_sample(b, AT(ms, 0, 100), NULL);
		finish_round(b);
	}
	clock_sample(b, AT(1, 1, 101), NULL);

	struct reading *reading = open_reading(save(b, "perf.data"));
	for (int i = 0; i < 11; i++) {
		const uint64_t time = next_of_type(reading, WR_RECORD_SAMPLE)->time;

		ck_assert_uint_ge(time, latest);
		latest = time;
	}
	close_reading(reading);
}

TEST(records_of_the_same_time_keep_their_order)
{
	struct builder *b = new_builder((struct setup){ 0 });

	clock_sample(b, AT(9, 1, 99), NULL);
	for (int32_t tid = 100; tid < 200; tid++)
		clock_sample(b, AT(1, 0, tid), NULL);

	struct reading *reading = open_reading(save(b, "perf.data"));
	for (int32_t tid = 100; tid < 200; tid++)
		ck_assert_int_eq(next_of_type(reading, WR_RECORD_SAMPLE)->tid, tid);
	close_reading(reading);
}

static const char *const packers[] = { "gzip <plain",
				       "(head -c 999 plain | gzip; tail -c +1000 plain | gzip)" };

TEST_EACH(a_file_that_was_compressed_afterwards_just_opens, packers)
{
	save(scattered_samples((struct setup){ 0 }), "plain");
	ck_assert_int_eq(shell("%s >perf.data", *row).status, 0);
	assert_all_in_order("perf.data");
}

TEST(a_failed_checksum_of_a_compressed_file_is_a_warning)
{
	size_t size;

	save(scattered_samples((struct setup){ 0 }), "plain");
	ck_assert_int_eq(shell("gzip <plain >perf.data").status, 0);

	char *packed = read_file("perf.data", &size);

	packed[size - 8] ^= 1;
	write_file("perf.data", packed, size);

	struct reading *reading = open_reading("perf.data");

	ck_assert_uint_gt(read_to_end(reading).samples, 0);
	assert_contains(close_reading(reading), "compression of perf.data is damaged");
}

TEST(a_zstd_window_above_the_limit_is_refused_with_the_remedy)
{
	/* The magic, no flags, a window of 1 GiB, and an empty last block. */
	write_file("perf.data", "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00", 9);
	assert_contains(refusal_of("perf.data"), "zstd -d --long=31");
}

static const struct setup streams[] = { { .container = CONTAINER_FILE },
					{ .container = CONTAINER_PIPE } };

TEST_EACH(unknown_records_and_trace_payloads_are_skipped, streams)
{
	struct builder *b = new_builder(*row);
	const uint8_t *payload = keep(wr_alloc(100000, 1));

	clock_sample(b, AT(1, 0, 100), NULL);
	add_record(b, AT(2, 0, 100), 60, 0, "from the future", 16);
	add_record(b, (struct at){ 0 }, 200, 0, "odd", 3);
	auxtrace(b, payload, 100000);
	clock_sample(b, AT(3, 0, 100), NULL);

	struct reading *reading = open_reading(save(b, "perf.data"));
	ck_assert_uint_eq(read_to_end(reading).samples, 2);
	ck_assert_uint_eq(wr_reader_meta(reading->reader)->unknown_records, 2);
	ck_assert_str_eq(close_reading(reading), "");
}

TEST_EACH(a_loss_is_counted_once_and_announced_where_it_begins, streams)
{
	struct builder *b = new_builder(*row);

	clock_sample(b, AT(10, 1, 101), NULL);
	clock_sample(b, AT(20, 0, 100), NULL);
	lose_records(b, AT(30, 1, 101), 17);
	lost_samples_summary(b, 17);

	struct reading *reading = open_reading(save(b, "perf.data"));
	const struct wr_record *hole = next_of_type(reading, WR_RECORD_HOLE);
	ck_assert(hole->cpu == 1 && hole->time == TIME(10) && hole->hole.end == TIME(30));
	ck_assert_uint_eq(next_of_type(reading, WR_RECORD_SAMPLE)->time, TIME(20));
	ck_assert_uint_eq(read_to_end(reading).lost, 17);
	assert_contains(close_reading(reading), "lost 17 events");
}

TEST_EACH(a_cut_file_is_read_up_to_the_cut, streams)
{
	size_t size;
	const char *whole = read_file(save(scattered_samples(*row), "perf.data"), &size);

	write_file("perf.data", whole, size / 2 + 1);
	struct reading *reading = open_reading("perf.data");
	assert_between(read_to_end(reading).samples, SAMPLES * 49 / 100, SAMPLES * 51 / 100);
	assert_contains(close_reading(reading), "offset");
}

TEST(a_killed_perfs_file_is_read_to_its_end)
{
	struct builder *b = scattered_samples((struct setup){ .container = CONTAINER_KILLED });
	struct reading *reading = open_reading(save(b, "perf.data"));

	ck_assert_uint_eq(read_to_end(reading).samples, SAMPLES);
	assert_contains(close_reading(reading), "killed");
}

TEST(a_folder_with_a_missing_part_gets_a_warning)
{
	save(scattered_samples((struct setup){ .container = CONTAINER_FOLDER }), "perf.data");
	ck_assert_int_eq(shell("rm perf.data/data.1").status, 0);

	struct reading *reading = open_reading("perf.data");
	assert_between(read_to_end(reading).samples, SAMPLES * 2 / 3, SAMPLES - 1);
	assert_contains(close_reading(reading), "data.1");
}

TEST(a_sample_that_overruns_its_record_costs_only_itself)
{
	const uint64_t too_many_frames[] = { TIME(2), UINT64_C(1) << 61 };
	struct builder *b =
		new_builder((struct setup){ .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
					    .big_endian = WR_HOST_BIG_ENDIAN });

	clock_sample(b, AT(1, 0, 100), NULL);
	add_record(b, AT(2, 0, 100), PERF_RECORD_SAMPLE, 0, too_many_frames, 16);
	clock_sample(b, AT(3, 0, 100), NULL);

	struct reading *reading = open_reading(save(b, "perf.data"));
	ck_assert_uint_eq(next_of_type(reading, WR_RECORD_SAMPLE)->time, TIME(1));
	ck_assert_uint_eq(next_of_type(reading, WR_RECORD_SAMPLE)->time, TIME(3));
	ck_assert_uint_eq(read_to_end(reading).malformed, 1);
	assert_contains(close_reading(reading), "damaged");
}

static struct bytes little_endian_file(void)
{
	struct bytes file = { 0 };

	file.data = (uint8_t *)read_file(save(scattered_samples((struct setup){ 0 }), "perf.data"),
					 &file.count);
	return file;
}

TEST(a_record_of_size_zero_ends_the_reading)
{
	struct bytes file = little_endian_file();
	const uint64_t first = wr_load64(file.data + HEADER_DATA_AT, WR_HOST_BIG_ENDIAN);

	set_number(&file, first + 6, 0, 2);
	write_file("perf.data", file.data, file.count);

	struct reading *reading = open_reading("perf.data");
	ck_assert_uint_eq(read_to_end(reading).samples, 0);
	assert_contains(close_reading(reading), text("offset %" PRIu64, first));
}

static const struct {
	size_t offset;
	uint64_t value;
} bad_headers[] = {
	{ 8, 0 },
	{ HEADER_ATTR_SIZE_AT, 0 },
	{ HEADER_ATTR_SIZE_AT, UINT64_MAX },
	{ HEADER_ATTRS_AT, UINT64_MAX - 8 },
	{ HEADER_ATTRS_AT + 8, 0 },
	{ HEADER_ATTRS_AT + 8, UINT64_C(1) << 40 },
};

TEST_EACH(a_senseless_header_is_refused, bad_headers)
{
	struct bytes file = little_endian_file();

	set_number(&file, row->offset, row->value, 8);
	write_file("perf.data", file.data, file.count);
	assert_contains(refusal_of("perf.data"), "perf.data");
}

TEST(what_is_no_recording_is_refused_by_name)
{
	write_file("empty", "", 0);
	write_file("prose", "Nothing like a recording.\n", 26);
	write_file("stub", "PERFILE2h\0\0\0\0\0\0\0", 16);
	ck_assert(mkdir("folder", 0700) == 0);
	assert_contains(refusal_of("missing"), "No such file");
	assert_contains(refusal_of("empty"), "is empty");
	assert_contains(refusal_of("prose"), "not a perf.data");
	assert_contains(refusal_of("stub"), "header");
	assert_contains(refusal_of("folder"), "--threads");
}

/* ASan reserves far more address space than that, so its build goes without the cap. */
static void assert_refused_within_1_gib(const char *path)
{
#ifndef __SANITIZE_ADDRESS__
	ck_assert(setrlimit(RLIMIT_AS, &(struct rlimit){ 1024 * WR_MIB, 1024 * WR_MIB }) == 0);
#endif
	assert_contains(refusal_of(path), "limit");
}

TEST(the_limit_on_events_is_exact)
{
	const struct event event = { "cs", PERF_TYPE_SOFTWARE };
	struct builder *b = new_builder((struct setup){ .cpus = 1 });

	for (int i = 0; i < WR_MOST_ATTRS; i++)
		add_event(b, event);
	add_sample(b, WR_MOST_ATTRS - 1, AT(1, 0, 100), (struct sample){ 0 });

	struct reading *reading = open_reading(save(b, "perf.data"));
	ck_assert_uint_eq(next_of_type(reading, WR_RECORD_SAMPLE)->attr->index, WR_MOST_ATTRS - 1);
	close_reading(reading);

	add_event(b, event);
	assert_refused_within_1_gib(save(b, "perf.data"));
}

/* A zstd frame: `prefix`, then blocks that each say "128 KiB of this byte" in four bytes. */
static struct bytes zstd_run(const char *prefix, uint8_t byte, size_t size)
{
	const uint32_t block_size = 128 * 1024, repeated_byte = 1 << 1;
	struct bytes frame = { 0 };

	put32(&frame, 0xfd2fb528);
	put16(&frame, 0x3800); /* No flags, and a window of one block. */
	put_number(&frame, strlen(prefix) << 3, 3);
	put_bytes(&frame, prefix, strlen(prefix));
	for (size_t done = 0; done < size; done += block_size) {
		put_number(&frame, block_size << 3 | repeated_byte, 3);
		put_number(&frame, byte, 1);
	}
	keep(frame.data);
	return frame;
}

TEST(a_compressed_record_that_holds_too_much_is_refused)
{
	/* These bytes read as a row of records of unknown type. */
	const struct bytes bomb = zstd_run("", 0x48, WR_MOST_DECOMPRESSED + WR_MIB);
	struct builder *b = new_builder((struct setup){ .compression = COMPRESSED });

	add_event(b, (struct event){ "cs", PERF_TYPE_SOFTWARE });
	add_record(b, (struct at){ 0 }, COMPRESSED, 0, bomb.data, bomb.count);
	assert_refused_within_1_gib(save(b, "perf.data"));
}

TEST(a_file_that_unpacks_to_too_much_is_refused)
{
	const struct bytes bomb = zstd_run("PERFILE2", 0x48, 2048 * WR_MIB);

	write_file("perf.data.zst", bomb.data, bomb.count);
	assert_refused_within_1_gib("perf.data.zst");
}
