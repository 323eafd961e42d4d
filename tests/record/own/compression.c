/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recorder groups records by thread as it compresses them, which must change no answer. */
#include "record/own/feeder.h"

/** A record as a reader sees it. */
struct seen {
	struct wr_occasion occasion;
	bool is_loss;
	const uint8_t *bytes;
	size_t size, place;
};

typedef WR_VEC(struct seen) seen_list;

/** What has been through the recorder's compressor, in the order of before and of after. */
struct trip {
	seen_list before, after;
	size_t compressed_records;
};

static struct feeder *feeder;

static struct wr_packer *new_packer(void)
{
	feeder = new_feeder(attached_app(), (struct wr_recorder_request){ 0 });
	return &feeder->intake.packer;
}

static void add_name(struct wr_packer *packer, int32_t tid, uint64_t time, const char *name)
{
	wr_encode_made_up(
		&packer->encoder,
		&(struct wr_event){ WR_EVENT_COMM, .time = time, APP, tid, .comm = { name } },
		&packer->records);
}

static void add_words(struct wr_packer *packer, int32_t tid, uint64_t time, const char *bytes,
		      size_t size)
{
	wr_encode_fact(&packer->encoder,
		       &(struct wr_event){ WR_EVENT_ARGUMENTS, .time = time, APP, tid,
					   .arguments = { bytes, size } },
		       &packer->records);
}

static seen_list list_records(const uint8_t *bytes, size_t size)
{
	seen_list list = { 0 };

	for (const uint8_t *at = bytes; at < bytes + size; at += wr_vec_last(&list)->size) {
		const struct seen seen = { wr_occasion_of_encoded(at),
					   wr_load32(at, false) == WR_PERF_LOST, at,
					   wr_load16(at + 6, false), list.count };

		wr_vec_push(&list, seen);
	}
	keep(list.data);
	return list;
}

/** Each compressed record is unpacked by itself. This is the end of the packer. */
static struct trip compress_all(struct wr_packer *packer)
{
	const size_t size = packer->records.count;
	uint8_t *before = keep(wr_alloc(size, 1)), *after = keep(wr_alloc(size, 1));
	struct wr_bytes out = { 0 };
	struct trip trip = { 0 };
	size_t done = 0;

	memcpy(before, packer->records.data, size);
	wr_compress(&feeder->intake.output.compressor, &packer->records, &out);
	for (size_t at = 0; at < out.count; at += wr_load16(out.data + at + 6, false)) {
		const size_t got = ZSTD_decompress(after + done, size - done, out.data + at + 8,
						   wr_load16(out.data + at + 6, false) - 8U);

		ck_assert_uint_eq(wr_load32(out.data + at, false), WR_PERF_COMPRESSED);
		ck_assert_uint_le(got, WR_MOST_IN_RECORD);
		done += got;
		trip.compressed_records++;
	}
	ck_assert_uint_eq(done, size);
	trip.before = list_records(before, size);
	trip.after = list_records(after, size);
	wr_vec_free(&out);
	feed(feeder, 10);
	ck_assert_int_eq(land(feeder), 0);
	return trip;
}

/** Such as "1@10 2@11": each record's thread and time. */
static const char *order_of(seen_list list)
{
	const char *all = "";

	wr_vec_each(seen, &list)
		all = text("%s%s%d@%d", all, *all ? " " : "", (int)seen->occasion.tid,
			   (int)seen->occasion.time);
	return all;
}

static void assert_same(seen_list a, seen_list b)
{
	size_t same = 0;

	ck_assert_uint_eq(a.count, b.count);
	while (same < a.count && a.data[same].size == b.data[same].size &&
	       memcmp(a.data[same].bytes, b.data[same].bytes, a.data[same].size) == 0)
		same++;
	ck_assert_uint_eq(same, a.count);
}

static const struct {
	/** A thread and a time for each record, up to a thread of 0. A thread of -1 is a loss. */
	int32_t records[7][2];
	const char *order;
} orders[] = {
	{ { { 2, 10 }, { 1, 11 }, { 2, 12 }, { 1, 13 } }, "2@10 2@12 1@11 1@13" },
	// Equal times keep their order.
	{ { { 1, 10 }, { 2, 11 }, { 1, 11 }, { 1, 12 } }, "1@10 1@12 2@11 1@11" },
	// So does a record that came late.
	{ { { 1, 10 }, { 2, 11 }, { 1, 12 }, { 1, 11 }, { 2, 13 }, { 1, 14 } },
	  "1@10 1@12 2@11 1@11 1@14 2@13" },
	// Nothing passes a loss.
	{ { { 1, 10 }, { 2, 11 }, { -1, 11 }, { 1, 12 }, { 2, 13 }, { 1, 14 } },
	  "1@10 2@11 -1@11 1@12 1@14 2@13" },
	// What was there before the recording.
	{ { { 2, 0 }, { 1, 0 }, { 2, 0 }, { 1, 5 } }, "2@0 1@0 2@0 1@5" },
};

TEST_EACH(records_are_grouped_by_thread, orders)
{
	struct wr_packer *packer = new_packer();

	for (size_t i = 0; row->records[i][0]; i++) {
		const int32_t tid = row->records[i][0];
		const uint64_t time = (uint64_t)row->records[i][1];

		if (tid < 0)
			wr_encode_loss(&packer->encoder, 0, time, 1, &packer->records);
		else if (i % 3)
			add_words(packer, tid, time, "words", 6);
		else
			add_name(packer, tid, time, "a thread's name");
	}
	ck_assert_str_eq(order_of(compress_all(packer).after), row->order);
}

static int by_time(const void *left, const void *right)
{
	const struct seen *a = left, *b = right;

	return a->occasion.time != b->occasion.time ? wr_compare(a->occasion.time, b->occasion.time)
						    : wr_compare(a->place, b->place);
}

TEST_TIMES(sorting_by_time_undoes_the_grouping, 20)
{
	struct wr_packer *packer = new_packer();
	uint64_t seed = (uint64_t)turn + 1, time = 100;

	for (int i = 0; i < 2000; i++) {
		const int32_t tid = (int32_t)random_below(&seed, 2 + 5 * (uint64_t)turn) - 1;
		const uint64_t lateness = random_below(&seed, 100) ? 0 : random_below(&seed, 20);
		const char *number = text("%d", i);

		time += random_below(&seed, 3);
		if (!random_below(&seed, 200))
			wr_encode_loss(&packer->encoder, 0, time, 1, &packer->records);
		else if (random_below(&seed, 2))
			add_name(packer, tid, time - lateness, number);
		else
			add_words(packer, tid, time - lateness, number, strlen(number));
	}

	struct trip trip = compress_all(packer);

	ck_assert_uint_eq(trip.compressed_records, 1);
	wr_vec_each(seen, &trip.before)
		if (seen->is_loss)
			ck_assert(trip.after.data[seen->place].is_loss);
	wr_vec_sort(&trip.before, by_time);
	wr_vec_sort(&trip.after, by_time);
	assert_same(trip.before, trip.after);
}

/** A file that is cut between them must not lack one thread's events while it has another's. */
TEST_TIMES(what_takes_several_compressed_records_stays_in_order, 2)
{
	struct wr_packer *packer = new_packer();
	const bool is_noise = turn;
	char bytes[1000] = { 0 };
	uint64_t seed = 1;

	for (int32_t i = 0; packer->records.count <= (is_noise ? WR_CHUNK_SIZE : WR_MOST_IN_RECORD);
	     i++) {
		for (size_t j = 0; is_noise && j < sizeof(bytes); j++)
			bytes[j] = (char)random_below(&seed, 256);
		add_words(packer, APP + i % 4, 10 + (uint64_t)i, bytes, sizeof(bytes));
	}

	const struct trip trip = compress_all(packer);

	ck_assert_uint_gt(trip.compressed_records, 1);
	assert_same(trip.before, trip.after);
}

/** The file of a recorder that is killed while two threads, each on its CPU, nap in turns. */
static uint8_t *unfinished_file(size_t *size)
{
	struct builder *b = new_builder((struct setup){
		.switch_events = true, .cmdline = "waitreport record -p 100", .cpus = 2 });

	enable(b, &tp_sched_switch);
	existing_thread(b, APP, APP, "even");
	existing_thread(b, APP, APP + 1, "odd");
	for (int i = 0; i < 6000; i++) {
		fall_asleep(b, AT(1 + i * 0.01, i % 2, APP + i % 2), 'S', NR_NANOSLEEP, NULL, 0);
		wake_up(b, AT(1.005 + i * 0.01, i % 2, APP + i % 2), NR_NANOSLEEP, 0);
	}
	feeder = new_feeder(b, (struct wr_recorder_request){ 0 });
	feed(feeder, 70);

	uint8_t *bytes = (uint8_t *)read_file("perf.data", size);

	ck_assert_int_eq(land(feeder), 0);
	return bytes;
}

/** Where each compressed record ends. Gives their number. */
static size_t find_ends(const uint8_t *file, size_t size, size_t ends[64])
{
	size_t count = 0;

	for (size_t at = wr_load64(file + 40, false); at < size && count < 64;) {
		const uint32_t type = wr_load32(file + at, false);

		at += wr_load16(file + at + 6, false);
		if (type == WR_PERF_COMPRESSED)
			ends[count++] = at;
	}
	ck_assert_uint_ge(count, 8);
	return count;
}

static struct table naps_in(const uint8_t *file, size_t size)
{
	write_file("left.data", file, size);
	return parse_csv(waitreport("--csv --state sleep --kallsyms kallsyms left.data").out);
}

TEST(a_file_that_stops_after_any_compressed_record_is_exact_up_to_there)
{
	size_t size, ends[64];
	const uint8_t *file = unfinished_file(&size);
	uint64_t before = 0;

	for (size_t i = 1, count = find_ends(file, size, ends); i < count; i++) {
		const struct table naps = naps_in(file, ends[i]);
		const uint64_t exact = total(where(naps, "bound", "exact"), "count");

		ck_assert_uint_gt(exact, before);
		assert_between(total(naps, "count"), exact, exact + 1);
		before = exact;
	}
}

/** Its first groups may come out before the damage shows. */
TEST(no_thread_is_known_further_than_another_in_a_damaged_compressed_record)
{
	size_t size, ends[64];
	uint8_t *file = unfinished_file(&size);

	for (size_t i = find_ends(file, size, ends) - 1; i > 1; i--) {
		const uint64_t before =
			total(where(naps_in(file, ends[i - 1]), "bound", "exact"), "count");

		// The last byte of a zstd block is never 0.
		file[ends[i] - 1] = 0;
		assert_between(total(where(naps_in(file, size), "bound", "exact"), "count"),
			       before - 1, before);
	}
}
