/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files view: the files behind page faults. */
#include "support/file-calls.h"

#define TRAP "exc_page_fault;handle_mm_fault;"
#define READ_FAULT TRAP "filemap_fault;io_schedule;schedule"

enum {
	COLD = 0x100000,
	WARM = 0x200000,
	SIZE = 0x10000,
};

static size_t major_faults;

/** With a `frequency`, only some of the faults make an event. */
static void start_with_faults(uint64_t frequency)
{
	start();
	major_faults = add_event(b, (struct event){ "major-faults", PERF_TYPE_SOFTWARE,
						    PERF_COUNT_SW_PAGE_FAULTS_MAJ,
						    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID |
							    PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
							    PERF_SAMPLE_ADDR,
						    .frequency = frequency });
	map_file(b, next(), COLD, SIZE, 0, "/cold");
	map_file(b, next(), WARM, SIZE, 0, "/warm");
	write_to(1);
}

static void fault_ends(uint64_t address)
{
	add_sample(b, major_faults, next(), (struct sample){ .address = address });
}

TEST(a_fault_waits_for_the_file_at_its_address)
{
	start_with_faults(0);
	fault_ends(WARM);
	wait_in(READ_FAULT);
	wait_in(READ_FAULT);
	fault_ends(COLD + 8);
	fault_ends(WARM);
	assert_spans(finish_with("page fault"), "=/cold");
	ck_assert_uint_eq(number(rows_of("page fault"), 0, "wait_ns"), 2 * WR_MS);
	ck_assert_uint_eq(number(rows_of("page fault"), 0, "calls"), 2);
}

TEST(a_fault_in_a_copy_is_in_its_syscall_too)
{
	start_with_faults(0);
	sys_enter(b, next(), SYS_WRITE, ARGS(5));
	wait_in("ksys_write;" READ_FAULT);
	fault_ends(COLD);
	sys_exit(b, next(), SYS_WRITE, 1);
	assert_spans(finish_with("page fault"), "=/cold");
	ck_assert_uint_eq(number(where(rows_of("write"), "fd", "5"), 0, "wait_ns"), WR_MS);
}

/** Each wait is followed by the end of a fault in /cold. */
static const struct {
	const char *chain, *targets;
} other_waits[] = {
	{ TRAP "do_swap_page;io_schedule;schedule", "=anonymous memory in swap" },
	{ TRAP "do_swap_page;migration_entry_wait;schedule", "" },
	{ TRAP "do_page_mkwrite;schedule", "=unknown file" },
	{ TRAP "down_read;schedule", "" },
	{ "__mm_populate;handle_mm_fault;filemap_fault;schedule", "" },
};

TEST_EACH(other_waits_do_not_take_the_next_address, other_waits)
{
	start_with_faults(0);
	wait_in(row->chain);
	fault_ends(COLD);
	assert_spans(finish_with("page fault"), row->targets);
}

TEST(a_fault_without_an_end_does_not_take_a_later_address)
{
	start_with_faults(0);
	wait_in(READ_FAULT);
	wait_in(NAP);
	wait_in(READ_FAULT);
	fault_ends(WARM);
	assert_spans(finish_with("page fault"), "=/warm =unknown file");
}

TEST(a_sample_of_the_faults_names_no_file)
{
	start_with_faults(1000);
	wait_in("0x100010;" READ_FAULT);
	fault_ends(WARM);
	assert_spans(finish_with("page fault"), "=unknown file");
	ck_assert_ptr_nonnull(strstr(waitreport("files " BUILT).err, "-e major-faults/period=1"));
}

TEST(a_fetch_of_an_instruction_waits_for_its_binary)
{
	start_with_faults(1000);
	wait_in("0x100010;el0_ia;do_page_fault;filemap_fault;schedule");
	assert_spans(finish_with("page fault"), "=/cold");
}
