/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for kernel code. */
#include <sys/stat.h>

#include "elf-writer.h"
#include "stacks/binaries/build_id.h"
#include "support/command.h"

static const char kallsyms[] = "0000000000000000 A fixed_percpu_data\n"
			       "ffffffff81000000 T _text\r\n"
			       "ffffffff81000000 T startup_64\r\n"
			       "this is no symbol\n"
			       "ffffffff81000100 t perf_trace_sched_switch\n"
			       "ffffffff81000200 T __traceiter_sched_switch\n"
			       "ffffffff81000300 T __sched_text_start\n"
			       "ffffffff81000300 t __schedule\n"
			       "ffffffff810003f0 T __pfx_schedule\n"
			       "ffffffff81000400 T schedule\n"
			       "ffffffff81000500 T perf_event_release\n"
			       "ffffffff81000600 T _etext\n"
			       "ffffffff81001000 D jiffies\n"
			       "ffffffffc0002100 t disk_wait\t[my_disk]\n"
			       "ffffffffc0002000 t disk_read\t[my_disk]\n"
			       "ffffffffc0009000 t net_wait\t[net]\n"
			       "ffffffff8100";
static const uint64_t unmoved = 0xffffffff81000000, moved = 0xffffffff9a400000;

static void start_at(uint64_t address)
{
	start();
	wr_stacks_prefetch(stacks);
	map_kernel(address, 0x600, address, "[kernel.kallsyms]_text");
}

static void use_kallsyms(const char *content, uint64_t address)
{
	write_text("kallsyms", content);
	options.kallsyms = "kallsyms";
	start_at(address);
}

static const struct {
	uint64_t offset;
	const char *function;
} lookups[] = {
	{ 0, "startup_64" },   { 0x300, "__schedule" }, { 0x3ff, "schedule" },
	{ 0x4ff, "schedule" }, { 0x600, "[kernel]" },   { 0x1000, "[kernel]" },
};

TEST_EACH(kallsyms_of_another_boot_is_relocated, lookups)
{
	use_kallsyms(kallsyms, moved);
	ck_assert_str_eq(kernel_frame(moved + row->offset)->function, row->function);
	ck_assert(kernel_frame(moved + row->offset)->kernel);
	ck_assert_str_eq(warnings(), "");
}

TEST(only_the_innermost_tracing_frames_are_trimmed)
{
	use_kallsyms(kallsyms, unmoved);

	const struct wr_words words =
		WORDS(WR_CONTEXT_KERNEL, unmoved + 0x110, unmoved + 0x210, unmoved + 0x310,
		      unmoved + 0x410, unmoved + 0x210, unmoved + 0x510);

	ck_assert_str_eq(functions(wr_stacks_chain_of_words(stacks, 1, words)),
			 "perf_event_release;__traceiter_sched_switch;schedule;__schedule");
}

TEST(an_address_that_arm64_gives_twice_is_one_frame)
{
	use_kallsyms(kallsyms, unmoved);

	const struct wr_words words = WORDS(WR_CONTEXT_KERNEL, unmoved + 0x310, unmoved + 0x310,
					    unmoved + 0x410, unmoved + 0x410);

	ck_assert_str_eq(functions(wr_stacks_chain_of_words(stacks, 1, words)),
			 "schedule;schedule;__schedule");
}

TEST(a_module_is_relocated_by_its_own_mapping)
{
	use_kallsyms(kallsyms, moved);
	map_kernel(0xffffffffc0500000, 0x1000, 0, "/lib/modules/6.1/my-disk.ko.xz");
	map_kernel(0xffffffffc0009000, 0x1000, 0, "[unlisted]");
	ck_assert_str_eq(kernel_frame(0xffffffffc0500110)->function, "disk_wait");
	ck_assert_str_eq(kernel_frame(0xffffffffc0500110)->binary, "[my_disk]");
	ck_assert_str_eq(kernel_frame(0xffffffffc0009010)->function, "[unlisted]");
	ck_assert_str_eq(kernel_frame(0xffffffffc0002010)->function, "[kernel]");
	assert_contains(notes(), "[unlisted]");
	start_at(unmoved);
	ck_assert_str_eq(kernel_frame(0xffffffffc0002010)->function, "disk_read");
}

TEST(a_bpf_program_has_its_name_while_it_is_loaded)
{
	struct wr_event event = { WR_EVENT_KSYMBOL, .ksymbol = { 0xffffffffa0000000, 64, false,
								 "bpf_prog_1_filter" } };

	use_kallsyms(kallsyms, unmoved);
	wr_stacks_apply(stacks, &event);
	ck_assert_str_eq(kernel_frame(0xffffffffa0000010)->function, "bpf_prog_1_filter");
	event.ksymbol.removed = true;
	wr_stacks_apply(stacks, &event);
	ck_assert_str_eq(kernel_frame(0xffffffffa0000010)->function, "[kernel]");
}

static const struct {
	const char *content, *reason;
} unusable[] = {
	{ "0000000000000000 T _text\n0000000000000000 T schedule\n", "its addresses are hidden" },
	{ "\x7f"
	  "ELF\n",
	  "has no lines of the form ADDRESS TYPE NAME" },
	{ "", "has no symbols" },
	{ "ffffffff81000040 T _text\nffffffff81000400 T schedule\n",
	  "is of another kernel, or incomplete" },
	{ "ffffffff81000000 T _text\nffffffff81000400 T schedule\nffffffff81000610 T _etext\n",
	  "is of another kernel, or incomplete" },
	{ "ffffffff81000000 T _text\nffffffff81000400 T schedule\nffffffff810005f0 T _etext\n",
	  "is of another kernel, or incomplete" },
};

TEST_EACH(an_unusable_kallsyms_gets_a_warning, unusable)
{
	struct wr_missing_binary missing;

	use_kallsyms(row->content, moved);
	ck_assert_str_eq(kernel_frame(moved + 0x410)->function, "[kernel]");
	assert_contains(warnings(), text("--kallsyms kallsyms is not used (%s)", row->reason));
	ck_assert(wr_stacks_missing(stacks, 0, &missing));
	ck_assert_str_eq(missing.path, "[kernel]");
}

TEST(a_fifo_as_kallsyms_does_not_hang)
{
	ck_assert_int_eq(mkfifo("fifo", 0600), 0);
	options.kallsyms = "fifo";
	start_at(unmoved);
	ck_assert(!kernel_frame(unmoved)->named);
	assert_contains(warnings(), "has no symbols");
}

TEST(this_machines_kallsyms_is_not_used_for_another_kernel)
{
	recorded_here();
	start_at(unmoved);
	// As in a pipe, the id comes after the symbols have begun to load.
	list_build_id("[kernel.kallsyms]", build_id(0x11));
	if (!wr_build_id_of_notes("/sys/kernel/notes").size)
		machine.hostname = NULL;
	ck_assert(!kernel_frame(unmoved + 0x1000)->named);
	assert_contains(warnings(), "pass --kallsyms");
}

TEST(kallsyms_may_come_from_the_recording_or_the_cache)
{
	list_build_id("[kernel.kallsyms]", build_id(0x11));
	write_text("cache/[kernel.kallsyms]/1111111111111111111111111111111111111111/kallsyms",
		   kallsyms);
	options.buildid_dir = "cache";
	start_at(moved);
	ck_assert_str_eq(kernel_frame(moved + 0x410)->function, "schedule");
	ck_assert_str_eq(kernel_frame(moved + 0x410)->build_id,
			 "1111111111111111111111111111111111111111");
	machine.kallsyms = text("ffffffff9a400400 T carried\n");
	start_at(moved);
	ck_assert_str_eq(kernel_frame(moved + 0x410)->function, "carried");
}

TEST(a_vmlinux_is_relocated_and_checked)
{
	write_elf("vmlinux",
		  (struct elf_file){ SYMBOLS({ "_text", 0x1000, 0 }, { "schedule", 0x1400, 32 }),
				     .id = 0x11 });
	options.vmlinux = "vmlinux";
	start_at(moved);
	ck_assert_str_eq(kernel_frame(moved + 0x410)->function, "schedule");
	ck_assert_str_eq(warnings(), "");
	list_build_id("[kernel.kallsyms]", build_id(0x22));
	start_at(moved);
	ck_assert_str_eq(kernel_frame(moved + 0x410)->function, "[kernel]");
	assert_contains(warnings(), "--vmlinux vmlinux is not used (has another build id)");
}

static uint32_t switch_out(struct wr_words words)
{
	const struct wr_sample sample = { .chain = words };

	wr_stacks_witness(stacks, &(struct wr_event){ WR_EVENT_SWITCH, .sample = &sample });
	return wr_stacks_chain_of_words(stacks, 1, words);
}

TEST(a_switch_must_be_made_in_the_scheduler)
{
	machine.arch = text("x86_64");
	use_kallsyms(text("%s\nffffffff81000508 T inflate\n", kallsyms), moved);
	ck_assert_str_eq(functions(switch_out(WORDS(WR_CONTEXT_KERNEL, moved + 0x510))),
			 "[kernel]");
	assert_contains(warnings(), "is of another kernel");
	assert_lacks(warnings(), "only after");
}

TEST(names_are_withdrawn_when_a_later_chain_refutes_them)
{
	machine.arch = text("x86_64");
	use_kallsyms(kallsyms, moved);

	const uint32_t first = switch_out(WORDS(WR_CONTEXT_KERNEL, moved + 0x310, moved + 0x410));

	ck_assert_str_eq(functions(first), "schedule;__schedule");
	switch_out(WORDS(WR_CONTEXT_KERNEL, moved + 0x310, moved + 0x410, moved + 0x420));
	ck_assert_str_eq(functions(first), "[kernel];[kernel]");
	ck_assert_str_eq(functions(wr_stacks_kernel_part(stacks, first)), "");
	assert_contains(warnings(), "only after");
}

static const struct {
	const char *recording, *kernel;
} strangers[] = {
	{ "6.1/sleeps-fp.data", "7.2" },
	{ "6.1/sleeps-fp.data", "6.1-s390x" },
	{ "6.1/sleeps-cs.data", "6.1-once" },
	// These kernels differ by a few lines, and end at the same address.
	{ "6.1-delay/sleeps.data", "6.1-repeats" },
	{ "6.1-repeats/sleeps.data", "6.1-delay" },
	{ "6.1-repeats/sleeps.data", "6.1-once" },
};

TEST_EACH(another_kernels_symbols_change_nothing, strangers)
{
	const char *line = text("waits --csv %s --kallsyms", fixture(row->recording));
	const struct run wrong = waitreport("%s '%s/kallsyms'", line, fixture_path(row->kernel));

	write_text("empty", "");
	assert_contains(wrong.err, "is of another kernel");
	ck_assert_str_eq(wrong.out, waitreport("%s empty", line).out);
}

static const char *const rewritings[] = {
	"cat",
	"sed 's/ /  /g'",
	"tr ' ' '\\t'",
	"sed 's/$/\\r/'",
	"sed 's/^/  0x/'",
	"sed '1s/^/\\xef\\xbb\\xbf/'",
	"head -c -1",
	"sort -k3",
};

TEST_EACH(kallsyms_is_read_as_people_pass_it, rewritings)
{
	// With two recordings, the pipe has to serve twice.
	const char *line = text("--csv %s '%s'", fixture("6.1/sleeps-fp.data"),
				fixture_path("6.1/sleeps-cs.data"));
	const struct run piped = shell("%s <'%s' | waitreport %s --kallsyms /dev/stdin", *row,
				       fixture_path("6.1/kallsyms"), line);

	assert_contains(piped.out, "do_nanosleep");
	ck_assert_str_eq(piped.out, waitreport("%s", line).out);
}

TEST(a_chain_can_be_made_of_names)
{
	start();
	ck_assert_str_eq(functions(wr_stacks_chain_of_names(
				 stacks, (const char *[]){ "read", "pipe_read" }, 2)),
			 "read;pipe_read");
	ck_assert_str_eq(warnings(), "");
}
