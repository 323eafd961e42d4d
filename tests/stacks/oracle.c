/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Our unwinder against libdwfl's, at every instruction of a real program, built in several ways. */
#include <elfutils/libdwfl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

#include "rig.h"
#include "stacks/unwind/shortcuts.h"
#include "step.h"

enum {
	PID = 1,
	MOST_FRAMES = 64
};

/* The builds, from meson.build. */
static const char *const steppers[] = { STEPPERS };

static WR_VEC(struct wr_mapping) mappings;
static struct step step;
static const uint8_t *stack;

static void run_stepper(const char *name)
{
	char *argv[] = { text("%s/%s", BUILD_FOLDER, name),
			 text("%s/stepper-plugin.so", BUILD_FOLDER), NULL };
	pid_t pid;
	int status;

	ck_assert_int_eq(posix_spawn(&pid, argv[0], NULL, NULL, argv, (char *[]){ NULL }), 0);
	ck_assert_int_eq(waitpid(pid, &status, 0), pid);
	ck_assert_int_eq(status, 0);
}

/* Like perf, tell only of the executable mappings. */
static void start_with_maps(void)
{
	char *rest = read_file("maps", NULL);

	recorded_here();
	start();
	for (char *line; (line = strsep(&rest, "\n"));) {
		struct wr_mapping mapping = { .path = strchr(line, '/'), .executable = true };

		if (!mapping.path || !strstr(line, " r-xp "))
			continue;
		mapping.start = strtoull(line, &line, 16);
		mapping.size = strtoull(line + 1, &line, 16) - mapping.start;
		mapping.offset = strtoull(line + strlen(" r-xp "), NULL, 16);
		wr_vec_push(&mappings, mapping);
		map(PID, mapping);
	}
}

static bool next_step(struct wr_cursor *cursor)
{
	const uint8_t *header = wr_take(cursor, sizeof(step));

	if (header)
		memcpy(&step, header, sizeof(step));
	stack = wr_take(cursor, step.stack_size);
	return !cursor->failed;
}

static struct wr_cursor read_steps(void)
{
	size_t size;
	const char *bytes = read_file("steps", &size);

	return wr_cursor_over(bytes, size, false);
}

static uint32_t our_chain(void)
{
	static const uint8_t perf_order[] = { 0, 3, 2,  1,  4,  5,  6,  7, 16,
					      8, 9, 10, 11, 12, 13, 14, 15 };
	uint64_t registers[STEP_REGISTERS], cookie;

	for (size_t i = 0; i < STEP_REGISTERS; i++)
		registers[i] = step.registers[perf_order[i]];

	const struct wr_sample sample = { .regs_abi = WR_REGS_64,
					  .regs_mask = 0xff01ff,
					  .regs = { (const uint8_t *)registers, STEP_REGISTERS },
					  .stack = stack,
					  .stack_size = step.stack_size,
					  .stack_asked = 65528 };

	return wr_stacks_chain(stacks, PID, &sample, &cookie);
}

#define UNUSED __attribute__((unused))

static pid_t next_thread(Dwfl *dwfl UNUSED, void *arg UNUSED, void **thread)
{
	const bool first = !*thread;

	*thread = &step;
	return first ? PID : 0;
}

static bool read_memory(Dwfl *dwfl UNUSED, Dwarf_Addr address, Dwarf_Word *ret, void *arg UNUSED)
{
	const uint64_t offset = address - step.registers[STEP_SP];

	if (offset > step.stack_size - 8)
		return false;
	*ret = wr_load64(stack + offset, false);
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *arg UNUSED)
{
	return dwfl_thread_state_registers(thread, 0, STEP_REGISTERS, step.registers);
}

static Dwfl *start_oracle(void)
{
	static const Dwfl_Callbacks files = { dwfl_linux_proc_find_elf,
					      dwfl_build_id_find_debuginfo };
	static const Dwfl_Thread_Callbacks threads = { next_thread, NULL, read_memory,
						       set_registers };
	FILE *maps = fopen("maps", "r");

	unsetenv("DEBUGINFOD_URLS");

	Dwfl *dwfl = dwfl_begin(&files);

	ck_assert_int_eq(dwfl_linux_proc_maps_report(dwfl, maps), 0);
	ck_assert_int_eq(dwfl_report_end(dwfl, NULL, NULL), 0);
	ck_assert(dwfl_attach_state(dwfl, NULL, PID, &threads, NULL));
	fclose(maps);
	return dwfl;
}

/* The file offsets of the frames, innermost first. */
struct offsets {
	uint64_t all[MOST_FRAMES];
	size_t count;
};

static int add_frame(Dwfl_Frame *frame, void *arg)
{
	struct offsets *offsets = arg;
	Dwarf_Addr pc;
	bool interrupted;

	if (!dwfl_frame_pc(frame, &pc, &interrupted) || offsets->count == MOST_FRAMES)
		return DWARF_CB_ABORT;
	wr_vec_each(mapping, &mappings) {
		if (pc - mapping->start < mapping->size) {
			offsets->all[offsets->count++] =
				pc - !interrupted - mapping->start + mapping->offset;
			return DWARF_CB_OK;
		}
	}
	return DWARF_CB_ABORT;
}

static bool starts_alike(const struct offsets *theirs, struct wr_frames ours)
{
	for (size_t i = 0; i < theirs->count; i++)
		if (i == ours.count || theirs->all[i] != ours.frames[ours.count - 1 - i]->offset)
			return false;
	return true;
}

/* lld and mold write no CFI for the PLT, so there both unwinders only guess. */
static bool is_guessed(const char *stepper, const struct wr_frame *innermost)
{
	return (strstr(stepper, "-lld-") || strstr(stepper, "-mold-")) &&
	       wr_ends_with(innermost->binary, stepper) &&
	       (!innermost->named || strchr(innermost->function, '$') ||
		strstr(innermost->function, "_LINKAGE_TABLE_"));
}

TEST_EACH(every_instruction_unwinds_as_libdwfl_has_it, steppers)
{
	size_t count = 0, equal = 0, whole = 0, in_signal = 0, in_plugin = 0, in_linker = 0;

	run_stepper(*row);
	machine.arch = text("x86_64");
	start_with_maps();

	Dwfl *dwfl = start_oracle();

	for (struct wr_cursor cursor = read_steps(); next_step(&cursor); count++) {
		const uint32_t chain = our_chain();
		const struct wr_frames ours = wr_stacks_frames(stacks, chain);
		const struct wr_frame *innermost = ours.frames[ours.count - 1];
		const bool is_whole = wr_stacks_chain_end(stacks, chain) == WR_CHAIN_WHOLE;
		const char *names = functions(chain);
		struct offsets theirs = { 0 };

		dwfl_getthread_frames(dwfl, PID, add_frame, &theirs);
		// libdwfl stops early where a frame needs an rbx that its callee has left alone.
		if (!is_guessed(*row, innermost) &&
		    !(starts_alike(&theirs, ours) && (theirs.count == ours.count || is_whole)))
			ck_abort_msg("libdwfl has %zu other frames for %s", theirs.count, names);
		equal += theirs.count == ours.count;
		whole += is_whole;
		in_signal += strstr(names, "main;") && strstr(names, "on_signal;");
		in_plugin += strstr(names, "recurse;call_back;realigned") != NULL;
		in_linker += strstr(innermost->binary, "/ld-") != NULL;
	}
	assert_between(equal, count * 90 / 100, count);
	assert_between(whole, count * 99 / 100, count);
	ck_assert(in_signal > 100 && in_plugin > 100 && in_linker > 100);
	dwfl_end(dwfl);
}

/* In time the unwinder has shortcuts. Any new mapping takes them away. */
TEST_EACH(a_stack_unwinds_the_same_each_time_wherever_its_dump_is_cut, steppers)
{
	size_t count = 0, whole = 0, cut = 0;

	run_stepper(*row);
	machine.arch = text("x86_64");
	start_with_maps();
	for (struct wr_cursor cursor = read_steps(); next_step(&cursor); count++) {
		map(PID, mappings.data[0]);
		if (count % 2)
			step.stack_size = 2 * count % (step.stack_size + 1);

		const uint32_t first = our_chain();

		for (int i = 0; i <= WR_WALKS_WITHOUT_SHORTCUTS; i++)
			if (our_chain() != first)
				ck_abort_msg("step %zu: %s", count, functions(first));
		whole += wr_stacks_chain_end(stacks, first) == WR_CHAIN_WHOLE;
		cut += wr_stacks_chain_end(stacks, first) == WR_CHAIN_BROKEN;
	}
	ck_assert(whole > count / 4 && cut > count / 10);
}

TEST_EACH(a_variable_is_found_whatever_the_linker, steppers)
{
	run_stepper(*row);
	start_with_maps();

	const struct wr_datum datum =
		wr_stacks_datum(stacks, PID, strtoull(read_file("lock", NULL), NULL, 16));

	ck_assert_pstr_eq(datum.symbol, "big_lock");
	ck_assert_uint_eq(datum.symbol_offset, 100000);
}

static uint32_t line_with(const char *comment)
{
	const char *source = read_file(STEPPER_SOURCE, NULL);
	uint32_t line = 1;

	for (const char *at = strstr(source, comment); at > source; at--)
		line += *at == '\n';
	return line;
}

TEST_EACH(inlined_calls_have_frames_and_lines, steppers)
{
	size_t seen = 0;

	run_stepper(*row);
	machine.arch = text("x86_64");
	options = (struct wr_stacks_options){ .inlines = true, .lines = true };
	start_with_maps();
	for (struct wr_cursor cursor = read_steps(); next_step(&cursor) && !seen;) {
		const struct wr_frames ours = wr_stacks_frames(stacks, our_chain());

		for (size_t i = 1; i + 1 < ours.count; i++) {
			const struct wr_frame *caller = ours.frames[i - 1], *frame = ours.frames[i];

			if (!wr_equal(frame->function, "inlined_parse"))
				continue;
			ck_assert(frame->inlined && !caller->inlined);
			ck_assert_str_eq(wr_basename(frame->source), "stepper.c");
			ck_assert_uint_eq(frame->line, line_with("The line of the call"));
			ck_assert_uint_eq(caller->line, line_with("The line of the inlining"));
			seen++;
		}
	}
	ck_assert_uint_eq(seen, 1);
}
