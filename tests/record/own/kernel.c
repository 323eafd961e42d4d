/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading what the kernel gives: its rings, here in plain memory, and a made-up /proc. */
#include "record/machine.h"
#include "record/own/kernel/prologue.h"
#include "record/own/priority.h"

enum {
	RING_SIZE = 8192
};

static struct wr_rings new_rings(size_t count)
{
	struct wr_rings rings = { .size = RING_SIZE,
				  .largest_record = 512,
				  .whole = keep(wr_alloc(UINT16_MAX, 1)) };

	rings.all.data = keep(wr_alloc(rings.all.count = count, sizeof(*rings.all.data)));
	for (size_t i = 0; i < count; i++)
		rings.all.data[i] = (struct wr_cpu_ring){ (int32_t)i, -1,
							  keep(wr_new(struct perf_event_mmap_page)),
							  keep(wr_alloc(RING_SIZE, 1)) };
	return rings;
}

/** Write a record all of whose words are its time. False if there is no room. */
static bool write_record(struct wr_cpu_ring *ring, uint32_t type, uint64_t time, uint16_t size)
{
	const struct perf_event_header header = { type, 0, size };
	const uint64_t head = ring->control->data_head;

	if (head + size - ring->control->data_tail >= RING_SIZE)
		return false;
	for (size_t at = 0; at < size; at += 8)
		memcpy((uint8_t *)ring->data + (head + at) % RING_SIZE,
		       at ? (const void *)&time : &header, 8);
	ring->control->data_head += size;
	return true;
}

/** Read a pass, whose records must have the times that follow *time. */
static void read_pass(struct wr_rings *rings, uint64_t until, uint64_t *time)
{
	wr_rings_begin(rings, until);
	for (const struct perf_event_header *record; (record = wr_rings_next(rings));) {
		ck_assert_uint_eq(rings->current->last_time, ++*time);
		ck_assert_uint_eq(wr_load64((const uint8_t *)record + record->size - 8, false),
				  *time);
	}
}

TEST(records_come_whole_and_in_the_order_of_time_from_all_rings)
{
	struct wr_rings rings = new_rings(5);
	uint64_t seed = 1, written = 0, read = 0;

	for (int pass = 0; pass < 300; pass++) {
		while (write_record(&rings.all.data[random_below(&seed, 5)],
				    random_below(&seed, 2) ? PERF_RECORD_SAMPLE
							   : PERF_RECORD_SWITCH,
				    written + 1, (uint16_t)(40 + 8 * random_below(&seed, 200))))
			written++;

		const uint64_t until = written - random_below(&seed, wr_min(written - read, 3) + 1);

		read_pass(&rings, until, &read);
		ck_assert_uint_eq(read, until);
	}
	ck_assert_uint_gt(read, 3000);
}

TEST(a_ring_that_was_full_may_have_lost_records_until_another_is_written)
{
	struct wr_rings rings = new_rings(1);
	uint64_t written = 0, read = 0;

	write_record(rings.all.data, PERF_RECORD_SAMPLE, ++written, 256);
	read_pass(&rings, written, &read);
	ck_assert_uint_eq(rings.backlog, 256);
	ck_assert_uint_eq(wr_rings_whole_until(&rings), UINT64_MAX);
	while (write_record(rings.all.data, PERF_RECORD_SAMPLE, written + 1, 256))
		written++;
	read_pass(&rings, written, &read);
	assert_between(rings.backlog, rings.size - 512, rings.size);
	ck_assert_uint_eq(wr_rings_whole_until(&rings), written);
	write_record(rings.all.data, PERF_RECORD_SAMPLE, ++written, 256);
	read_pass(&rings, written, &read);
	ck_assert_uint_eq(rings.backlog, 256);
	ck_assert_uint_eq(wr_rings_whole_until(&rings), UINT64_MAX);
}

TEST(the_drain_hurries_for_many_threads_and_for_a_while_after_it_was_behind)
{
	struct wr_rings rings = { .size = 1000, .backlog = 200, .until = WR_SECOND };
	uint64_t hurry_until = 0;

	ck_assert_int_eq(wr_niceness_for(&rings, 16, &hurry_until), -7);
	ck_assert_int_eq(wr_niceness_for(&rings, 17, &(uint64_t){ 0 }), -20);
	rings.backlog = 201;
	ck_assert_int_eq(wr_niceness_for(&rings, 1, &hurry_until), -20);
	rings.backlog = 0;
	rings.until += 999 * WR_MS;
	ck_assert_int_eq(wr_niceness_for(&rings, 1, &hurry_until), -20);
	rings.until += WR_MS;
	ck_assert_int_eq(wr_niceness_for(&rings, 1, &hurry_until), -7);
}

static void describe(void *arg, const struct wr_event *event)
{
	const struct wr_mapping *map = &event->mmap;
	char **lines = arg;

	ck_assert_uint_eq(event->time, 0);
	if (event->kind == WR_EVENT_FORK)
		wr_append(lines, "%d from %d\n", event->tid, event->task.parent_tid);
	else if (event->kind == WR_EVENT_COMM)
		wr_append(lines, "%d is %s\n", event->tid, event->comm.name);
	else if (event->kind == WR_EVENT_ARGUMENTS)
		wr_append(lines, "%zu bytes from %s\n", event->arguments.size,
			  event->arguments.bytes);
	else
		wr_append(lines,
			  "%" PRIx64 "+%" PRIx64 "@%" PRIx64 " %c%c %" PRIx64 " %" PRIu64 " %s\n",
			  map->start, map->size, map->offset, map->executable ? 'x' : '-',
			  map->shared ? 's' : 'p', map->device, map->inode, map->path);
}

TEST_TIMES(a_process_whose_main_thread_has_left_is_read_through_another, 2)
{
	struct wr_system system;
	char *lines = NULL;

	put("root/proc/100/task/100/stat", "100 (a) Z 7 1 1 0 -1 0 0 0 0 0 5 5 0 0 20 0 2 0\n");
	put("root/proc/100/task/100/comm", "app\n");
	put("root/proc/100/task/100/maps", "");
	put("root/proc/100/task/101/comm", "a worker\n");
	put("root/proc/100/task/101/cmdline", "");
	write_file("root/proc/100/task/101/cmdline", "app\0-v", 7);
	put("root/proc/100/task/101/maps",
	    "400000-402000 r-xp 00001000 fe:01 77         /opt/my app (deleted)\n"
	    "7f00-7f80 rw-s 00000000 00:1a 5 /dev/shm/lock\n"
	    "9000-a000 rwxp 00000000 00:00 0 \n"
	    "no mapping\n");
	wr_system_init(&system, "root");
	wr_prologue_of_process(&system, APP, turn, (struct wr_prologue_reader){ describe, &lines });
	ck_assert_str_eq(keep(lines),
			 text("100 from 7\n100 is app\n101 from 100\n101 is a worker\n"
			      "400000+2000@1000 xp fe00000001 77 /opt/my app (deleted)\n%s"
			      "9000+1000@0 xp 0 0 //anon\n7 bytes from app\n",
			      turn ? "7f00+80@0 -s 1a 5 /dev/shm/lock\n" : ""));
}

TEST(the_kernel_and_its_modules_are_mapped)
{
	struct wr_system system;
	char *lines = NULL;

	put("root/proc/kallsyms", "0 A fixed_percpu_data\nffffffff81000000 T _stext\n");
	put("root/proc/modules",
	    "ext4 4096 1 jbd2, Live 0xffffffffc0100000 (E)\nhidden 4096 0 - Live 0x0000000000000000\n");
	wr_system_init(&system, "root");
	wr_prologue_of_kernel(&system, (struct wr_prologue_reader){ describe, &lines });
	ck_assert_str_eq(
		keep(lines),
		"ffffffff81000000+7effffff@ffffffff81000000 xp 0 0 [kernel.kallsyms]_stext\n"
		"ffffffffc0100000+1000@0 xp 0 0 [ext4]\n");
}
