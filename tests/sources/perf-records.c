/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reader decodes each kind of record, in every layout and in both byte orders. */
#include "support/builder.h"
#include "support/records.h"
#include "support/suite.h"

#define EVERY_SAMPLE_PART ((UINT64_C(1) << 24) - 1)
#define RAW_BYTES "raw bytes"
#define STACK_BYTES "sixteen of stack"

static const struct setup byte_orders[] = { { .big_endian = false }, { .big_endian = true } };
static const uint64_t registers[] = { 0x1122334455667788, 2, 3 };

static const struct sample full_sample = {
	.ip = 0xffffffff81001234,
	.period = 5000000000,
	.chain = "0x401000;0x402000",
	.raw = RAW_BYTES,
	.raw_size = sizeof(RAW_BYTES),
	.regs = registers,
	.stack = STACK_BYTES,
	.stack_size = 16,
};

static struct event event_with(uint64_t sample_type)
{
	return (struct event){
		"cpu-clock",        PERF_TYPE_SOFTWARE,    .sample_type = sample_type,
		.user_regs = 0x1c0, .interrupt_regs = 0xf, .stack_size = 64
	};
}

static void assert_full_sample(const struct wr_record *record, uint64_t type)
{
	const struct wr_sample *sample = &record->sample;

	ck_assert_uint_eq(sample->ip, type & PERF_SAMPLE_IP ? full_sample.ip : 0);
	ck_assert_int_eq(record->pid, type & PERF_SAMPLE_TID ? 100 : -1);
	ck_assert_int_eq(record->tid, type & PERF_SAMPLE_TID ? 101 : -1);
	ck_assert_int_eq(record->cpu, type & PERF_SAMPLE_CPU ? 3 : -1);
	ck_assert(!(type & PERF_SAMPLE_TIME) || record->time == TIME(7));
	ck_assert(!(type & PERF_SAMPLE_PERIOD) || record->period == full_sample.period);
	ck_assert_uint_eq(sample->chain.count, type & PERF_SAMPLE_CALLCHAIN ? 3 : 0);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		ck_assert_uint_eq(wr_word(sample->chain, 0), WR_CONTEXT_USER);
		ck_assert_uint_eq(wr_word(sample->chain, 2), 0x401000);
	}
	ck_assert_uint_eq(record->raw_size, type & PERF_SAMPLE_RAW ? 12 : 0);
	if (type & PERF_SAMPLE_RAW)
		ck_assert_mem_eq(record->raw, RAW_BYTES, sizeof(RAW_BYTES));
	ck_assert_uint_eq(sample->regs.count, type & PERF_SAMPLE_REGS_USER ? 3 : 0);
	if (type & PERF_SAMPLE_REGS_USER) {
		ck_assert(sample->regs_abi == WR_REGS_64 && sample->regs_mask == 0x1c0);
		ck_assert_uint_eq(wr_word(sample->regs, 0), registers[0]);
	}
	ck_assert_uint_eq(sample->stack_size, type & PERF_SAMPLE_STACK_USER ? 16 : 0);
	if (type & PERF_SAMPLE_STACK_USER) {
		ck_assert_mem_eq(sample->stack, STACK_BYTES, 16);
		ck_assert_uint_eq(sample->stack_asked, 64);
	}
}

static void check_layout(struct setup setup, struct event event)
{
	setup.sample_type = event.sample_type;
	struct builder *b = new_builder(setup);
	const size_t index = add_event(b, event);

	existing_thread(b, 100, 101, "app");
	add_sample(b, index, AT(7, 3, 101), full_sample);

	struct reading *reading = open_reading(save(b, "perf.data"));
	assert_full_sample(next_of_type(reading, WR_RECORD_SAMPLE), event.sample_type);
	ck_assert_uint_eq(read_to_end(reading).samples, 1);
	ck_assert_str_eq(close_reading(reading), "");
}

TEST_EACH(each_sample_part_alone_and_all_but_it, byte_orders)
{
	for (uint64_t part = 1; part < EVERY_SAMPLE_PART; part <<= 1) {
		check_layout(*row, event_with(part));
		check_layout(*row, event_with(EVERY_SAMPLE_PART & ~part));
	}
}

TEST_EACH(random_sample_layouts, byte_orders)
{
	uint64_t seed = 1;

	for (int i = 0; i < 200; i++) {
		struct event event = event_with(1 + random_below(&seed, EVERY_SAMPLE_PART));

		event.read_format = random_below(&seed, 32);
		/* The hardware index and the counters change the size of a branch stack. */
		event.branch_sample_type = random_below(&seed, 2) << 17 | random_below(&seed, 2)
										  << 19;
		check_layout(*row, event);
	}
}

static const size_t attr_sizes[] = { 64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 256 };

TEST_EACH(attrs_shorter_and_longer_than_ours, attr_sizes)
{
	const uint64_t oldest_parts = (PERF_SAMPLE_RAW << 1) - 1;
	const struct event event = event_with(*row < 104 ? oldest_parts : EVERY_SAMPLE_PART);

	check_layout((struct setup){ .attr_size = *row }, event);
	check_layout((struct setup){ .attr_size = *row, .big_endian = true }, event);
	check_layout((struct setup){ .attr_size = *row, .container = CONTAINER_PIPE }, event);
}

TEST(a_kernel_thread_has_no_registers_and_no_stack)
{
	struct builder *b = new_builder((struct setup){ .sample_type = EVERY_SAMPLE_PART });

	add_sample(b, add_event(b, event_with(0)), AT(1, 0, 2), (struct sample){ 0 });

	struct reading *reading = open_reading(save(b, "perf.data"));
	const struct wr_sample *sample = &next_of_type(reading, WR_RECORD_SAMPLE)->sample;
	ck_assert(sample->regs_abi == WR_REGS_NONE && !sample->regs.count && !sample->stack_size);
	ck_assert_str_eq(close_reading(reading), "");
}

/* IDENTIFIER lets the layouts differ anywhere; with ID they must agree up to it. */
static const uint64_t layout_pairs[][2] = {
	{ PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME, EVERY_SAMPLE_PART },
	{ PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
	  PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD |
		  PERF_SAMPLE_RAW },
};

TEST_EACH(a_sample_is_decoded_by_its_own_event, layout_pairs)
{
	struct builder *b = new_builder((struct setup){ .sample_type = (*row)[0] });

	existing_thread(b, 100, 101, "app");
	for (size_t i = 0; i < 2; i++)
		add_sample(b, add_event(b, event_with((*row)[i])), AT(7, 3, 101), full_sample);

	struct reading *reading = open_reading(save(b, "perf.data"));
	for (size_t i = 0; i < 2; i++) {
		const struct wr_record *record = next_of_type(reading, WR_RECORD_SAMPLE);

		ck_assert_uint_eq(record->attr->index, i);
		ck_assert_str_eq(record->attr->name, "cpu-clock");
		ck_assert_uint_eq(record->time, TIME(7));
		ck_assert_uint_eq(record->raw_size, i ? 12 : 0);
	}
	ck_assert_str_eq(close_reading(reading), "");
}

static void assert_place(const struct wr_record *record, struct at at, int32_t pid)
{
	ck_assert_uint_eq(record->time, at.time);
	ck_assert_int_eq(record->cpu, at.cpu);
	ck_assert_int_eq(record->tid, at.tid);
	ck_assert_int_eq(record->pid, pid);
}

TEST_EACH(records_about_tasks, byte_orders)
{
	struct builder *b = new_builder(*row);

	existing_thread(b, 100, 100, "old");
	clock_sample(b, AT(0, 0, 100), NULL);
	exec_program(b, AT(1, 1, 100), "new");
	map_file(b, AT(2, 2, 100), 0x7f0000001000, 0x2000, 0x3000, "/lib/libx.so");
	fork_thread(b, AT(3, 3, 100), 100, 101);
	exit_thread(b, AT(4, 1, 101));

	struct reading *reading = open_reading(save(b, "perf.data"));
	const struct wr_record *record = next_of_type(reading, WR_RECORD_FORK);
	ck_assert(record->task.synthesized && record->time == 0);
	record = next_of_type(reading, WR_RECORD_COMM);
	ck_assert(wr_equal(record->comm.name, "old") && !record->comm.exec);
	record = next_of_type(reading, WR_RECORD_COMM);
	ck_assert(wr_equal(record->comm.name, "new") && record->comm.exec);
	assert_place(record, AT(1, 1, 100), 100);
	record = next_of_type(reading, WR_RECORD_MMAP);
	ck_assert_str_eq(record->mmap.path, "/lib/libx.so");
	ck_assert(record->mmap.start == 0x7f0000001000 && record->mmap.size == 0x2000);
	ck_assert(record->mmap.offset == 0x3000 && record->mmap.executable && !record->mmap.shared);
	record = next_of_type(reading, WR_RECORD_FORK);
	assert_place(record, AT(3, 3, 101), 100);
	ck_assert(record->task.parent_tid == 100 && !record->task.synthesized);
	assert_place(next_of_type(reading, WR_RECORD_EXIT), AT(4, 1, 101), 100);
	ck_assert_str_eq(close_reading(reading), "");
}

static const struct setup switch_setups[] = {
	{ .system_wide = false },
	{ .system_wide = true },
	{ .system_wide = true, .big_endian = true },
};

TEST_EACH(switch_records, switch_setups)
{
	struct builder *b = new_builder(*row);

	existing_thread(b, 200, 201, "peer");
	clock_sample(b, AT(0, 0, 100), NULL);
	switch_out(b, AT(1, 2, 100), true, 201);
	switch_in(b, AT(2, 3, 100), 201);

	struct reading *reading = open_reading(save(b, "perf.data"));
	ck_assert(wr_reader_meta(reading->reader)->attrs.list.data[0]->context_switch);
	const struct wr_record *record = next_of_type(reading, WR_RECORD_SWITCH);
	assert_place(record, AT(1, 2, 100), 100);
	ck_assert(record->context_switch.out && record->context_switch.preempted);
	ck_assert(record->context_switch.has_peer == row->system_wide);
	if (row->system_wide)
		ck_assert(record->context_switch.peer_pid == 200 &&
			  record->context_switch.peer_tid == 201);
	ck_assert(!next_of_type(reading, WR_RECORD_SWITCH)->context_switch.out);
	ck_assert_str_eq(close_reading(reading), "");
}

TEST_EACH(deferred_chains_and_throttling, byte_orders)
{
	struct builder *b = new_builder(*row);

	clock_sample(b, AT(0, 0, 100), "deferred:7;schedule");
	deferred_chain(b, AT(1, 0, 100), 7, "0x401000;0x402000");
	throttle(b, 0, AT(2, 1, 100), true);
	throttle(b, 0, AT(3, 1, 100), false);

	struct reading *reading = open_reading(save(b, "perf.data"));
	const struct wr_record *record = next_of_type(reading, WR_RECORD_DEFERRED_CHAIN);
	assert_place(record, AT(1, 0, 100), 100);
	ck_assert(record->deferred.cookie == 7 && record->deferred.chain.count == 2);
	ck_assert_uint_eq(wr_word(record->deferred.chain, 0), 0x402000);
	ck_assert_uint_eq(next_of_type(reading, WR_RECORD_THROTTLE)->time, TIME(2));
	ck_assert_uint_eq(next_of_type(reading, WR_RECORD_UNTHROTTLE)->time, TIME(3));
	close_reading(reading);
}

TEST(records_without_a_trailer)
{
	struct builder *b = new_builder((struct setup){ 0 });
	struct event event = event_with(0);

	event.no_sample_id_all = true;
	add_sample(b, add_event(b, event), AT(1, 0, 100), full_sample);
	rename_thread(b, AT(2, 0, 100), "renamed");

	struct reading *reading = open_reading(save(b, "perf.data"));
	ck_assert_str_eq(next_of_type(reading, WR_RECORD_COMM)->comm.name, "renamed");
	ck_assert_str_eq(close_reading(reading), "");
}
