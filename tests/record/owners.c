/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The owners of locks: how the recorder reads them, and the deadlocks that they show. */
#include "record/machine.h"
#include "record/snapshot/lock_words.h"

enum {
	WORKER = APP + 1,
	PAGE = 0x1000,
	LOCK = 0x100,
	OTHER_LOCK = 0x200,
};

static const struct {
	uint64_t address, operation;
	/** The word before the futex's, that one, and those after it. */
	uint32_t words[WR_WORDS_AROUND_FUTEX];
	int32_t owner;
} layouts[] = {
	// glibc's mutex: plain, recursive, and in a 32-bit program.
	{ 8, 0x80, { 0, 2, 0, 77, 1, 0 }, 77 },
	{ 8, 0x80, { 0, 2, 3, 77, 1, 1 }, 77 },
	{ 8, 0x80, { 0, 2, 0, 77, 0, 1 }, 77 },
	// Another kind of mutex, with other data after it.
	{ 8, 0x80, { 0, 2, 0, 77, 0, 0 }, 0 },
	{ 8, 0x80, { 0, 2, 900, 77, 4096, 4096 }, 0 },
	// Priority inheritance, a robust mutex, and a join.
	{ 8, 0x86, { 0, 0x8000004d }, 77 },
	{ 8, 0x00, { 0, 0x8000004d }, 77 },
	{ 8, 0x109, { 0, 77 }, 77 },
	{ 8, 0x189, { 0, 77 }, 0 },
	// musl's checking mutex, and its plain one.
	{ 12, 0x80, { 2, 0x8000004d }, 77 },
	{ 12, 0x80, { 0, 0x80000010 }, 0 },
	{ 12, 0x00, { 128, 0x80000010 }, 0 },
	// A reader and a writer at glibc's read-write lock.
	{ 8, 0x189, { 0, 3, 1, 0, 0, 77 }, 77 },
	{ 12, 0x189, { 1, 3, 0, 0, 77 }, 77 },
	{ 8, 0x189, { 0, 3, 1, 5, 0, 77 }, 0 },
};

TEST_EACH(an_owner_is_read_only_from_a_layout_that_fits, layouts)
{
	uint64_t args[6] = { row->address, row->operation, row->words[1] };

	ck_assert_int_eq(wr_owner_in_words(args, row->words), row->owner);
	// The word has changed since the thread went to sleep.
	args[2]++;
	ck_assert_int_eq(wr_owner_in_words(args, row->words),
			 row->operation == 0x86 ? row->owner : 0);
}

#ifdef __x86_64__ // The made-up machine has this one's numbers for syscalls.

static void put_thread(int32_t tid, int32_t own_tid, const char *syscall)
{
	put(text("root/proc/100/task/%d/stat", tid),
	    text("%d (app) S 1 1 1 0 -1 0 0 0 0 0 5 5 0 0 20 0 2 0\n", tid));
	put(text("root/proc/100/task/%d/status", tid),
	    text("NSpid:\t%d\t%d\nNSpgid:\t9\n", tid, own_tid));
	put(text("root/proc/100/task/%d/syscall", tid), text("%s 0 0 0x7000 0x401000\n", syscall));
}

static void wait_for_mutex(int32_t tid, int32_t own_tid, uint32_t address, uint32_t owner)
{
	uint32_t memory[PAGE / sizeof(uint32_t)] = { 0 };

	put_thread(tid, own_tid, text("202 %#x 0x80 0x2 0", address));
	memcpy(memory + address / sizeof(*memory), (const uint32_t[]){ 2, 0, owner, 1 },
	       4 * sizeof(*memory));
	write_file(text("root/proc/100/task/%d/mem", tid), memory, sizeof(memory));
}

static const struct {
	/** The ids by which the two threads know each other, and those in the locks that they want.
	 */
	int32_t app, worker;
	uint32_t app_wants, worker_wants;
	const char *apps_owner, *verdict;
} scenes[] = {
	{ APP, WORKER, WORKER, APP, "101", "Deadlock: 2 threads" },
	{ 1, 7, 7, 1, "101", "Deadlock: 2 threads" },
	{ APP, WORKER, APP, APP, "100", "Deadlock: a thread" },
	// These are no threads of the process.
	{ APP, WORKER, 555, APP, "", NULL },
	{ 1, 7, WORKER, APP, "", NULL },
};

TEST_EACH(an_attach_finds_a_deadlock_that_is_there_already, scenes)
{
	new_machine();
	add_process();
	wait_for_mutex(APP, row->app, LOCK, row->app_wants);
	wait_for_mutex(WORKER, row->worker, OTHER_LOCK, row->worker_wants);
	ck_assert_int_eq(shell("waitreport record -p 100 --duration 10ms").status, 0);
	ck_assert_str_eq(distinct(where(csv("locks"), "comm", "app"), "owner_tid"),
			 row->apps_owner);
	if (row->verdict)
		assert_contains(waitreport("locks").out, row->verdict);
	else
		assert_lacks(waitreport("locks").out, "Deadlock");
}

static const int holders_threads[] = { 1, 2 };

TEST_EACH(the_holder_of_a_file_lock_is_read_if_it_is_one_thread, holders_threads)
{
	new_machine();
	add_process();
	put_thread(APP, APP, "73 0x3 0x2 0 0");
	put("root/proc/300/task/300/stat",
	    text("300 (h) S 1 1 1 0 -1 0 0 0 0 0 5 5 0 0 20 0 %d 0\n", *row));
	put("root/proc/locks", "1: POSIX  ADVISORY  WRITE 200 08:01:51 0 EOF\n"
			       "2: FLOCK  ADVISORY  WRITE 300 08:01:52 0 EOF\n"
			       "2: -> FLOCK  ADVISORY  WRITE 400 08:01:52 0 EOF\n"
			       "2:  -> FLOCK  ADVISORY  WRITE 100 08:01:52 0 EOF\n");
	ck_assert_int_eq(shell("waitreport record -p 100 --duration 10ms").status, 0);
	ck_assert_str_eq(shell("awk '/^owner/ { print $2, $4 }' perf.data.waitreport").out,
			 *row == 1 ? "100 300\n" : "");
}

#endif
