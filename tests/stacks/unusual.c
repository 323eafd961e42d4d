/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Code without a plain file: jitdump, MiniDebugInfo, moved text, containers and deleted files. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "elf-writer.h"
#include "support/command.h"

enum {
	PID = 100,
	START = 0x400000,
	JIT = 0x7000000,
	DW_CFA_DEF_CFA = 0x0c,
	DW_CFA_RETURN_ADDRESS = 0x90,
};

static const char *here(const char *name)
{
	return text("%s/%s", (const char *)keep(getcwd(NULL, 0)), name);
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	ck_assert_int_eq(stat(path, &status), 0);
	return status.st_ino;
}

static void write_program(const char *path, const char *function, uint8_t id)
{
	write_elf(path, (struct elf_file){ SYMBOLS({ function, 0x1100, 0x100 }), .id = id });
}

static const char *function_at(uint64_t address)
{
	return user_frame(PID, address)->function;
}

static void map_anonymous(uint64_t address, uint64_t size)
{
	map(PID, (struct wr_mapping){ address, size, .path = "//anon", .executable = true });
}

static void add_record(struct wr_bytes *dump, uint32_t type, uint64_t address, uint64_t size,
		       uint64_t index, const char *name)
{
	const size_t start = dump->count;

	wr_add32(dump, type);
	wr_add_zeroes(dump, type == 1 ? 36 : 28);
	wr_add64(dump, address);
	wr_add64(dump, size);
	wr_add64(dump, index);
	if (name)
		wr_add_text(dump, name);
	wr_store32(dump->data + start + 4, (uint32_t)(dump->count - start), dump->swap);
}

TEST_TIMES(a_jitdump_names_the_code_that_was_last_at_an_address, 2)
{
	struct wr_bytes dump = { .swap = turn };

	wr_add32(&dump, 0x4a695444);
	wr_add32(&dump, 1);
	wr_add32(&dump, 40);
	wr_pad(&dump, 0, 40);
	add_record(&dump, 0, JIT, 0x100, 1, "old");
	add_record(&dump, 0, JIT + 0x200, 0x100, 2, "mover");
	add_record(&dump, 2, JIT + 0x800, 0x100, 3, "debug info");
	add_record(&dump, 0, JIT + 0x80, 0x100, 4, "new");
	add_record(&dump, 1, JIT + 0x400, 0x100, 2, NULL);
	add_record(&dump, 0, JIT + 0x600, 0x100, 5, "cut off");
	write_file("jit-100.dump", keep(dump.data), dump.count - 3);
	recorded_here();
	start();
	map_anonymous(JIT, 0x1000);
	map_code(PID, START, here("jit-100.dump"));
	ck_assert_str_eq(function_at(JIT + 0x90), "new");
	ck_assert_str_eq(function_at(JIT + 0x410), "mover");
	ck_assert_str_eq(function_at(JIT + 0x10), "[JIT]");
	ck_assert_str_eq(function_at(JIT + 0x610), "[JIT]");
	ck_assert_str_eq(function_at(JIT + 0x810), "[JIT]");
	ck_assert_str_eq(warnings(), "");
}

TEST_TIMES(jit_code_without_names_says_what_would_give_them, 2)
{
	recorded_here();
	start();
	map(4194000, (struct wr_mapping){ JIT, 0x1000, .path = "//anon", .executable = true });
	if (turn)
		map_code(4194000, START, "/gone/jit-1.dump");
	ck_assert_str_eq(user_frame(4194000, JIT)->function, "[JIT]");
	assert_contains(turn ? warnings() : notes(),
			turn ? "/gone/jit-1.dump" : "waitreport record --jit");
}

/** Where it is once the file is mapped at START. */
static uint64_t address_of(const char *function, const char *file)
{
	return START + strtoull(shell("nm %s | grep ' %s$'", file, function).out, NULL, 16);
}

TEST_TIMES(minidebuginfo_names_what_stripping_has_removed, 2)
{
	write_text("p.c", "static void hidden(void) {} int main(void) { hidden(); }\n");
	ck_assert_int_eq(
		shell("gcc -fPIE -pie -rdynamic -o whole p.c && objcopy --only-keep-debug whole mini && xz mini && %s "
		      "strip -o p whole && objcopy --add-section .gnu_debugdata=mini.xz p",
		      turn ? "truncate -s -9 mini.xz &&" : "")
			.status,
		0);
	recorded_here();
	start();
	map_code(PID, START, here("p"));
	ck_assert_str_eq(function_at(address_of("hidden", "whole")), turn ? "[p]" : "hidden");
	ck_assert_str_eq(function_at(address_of("main", "whole")), "main");
}

TEST_TIMES(text_that_was_moved_keeps_its_names, 2)
{
	write_program("program", "work", 0);
	recorded_here();
	start();
	// Before a recording, it shows only as what follows the program's first pages.
	map(PID, (struct wr_mapping){ START, turn ? 0x1000 : 0x2000, .path = here("program"),
				      .executable = !turn });
	map_anonymous(START + 0x1000, 0x1000);
	ck_assert_str_eq(function_at(START + 0x1110), "work");
}

TEST(jit_code_where_a_library_was_does_not_get_its_names)
{
	write_program("program", "work", 0);
	write_program("library", "unloaded", 0);
	recorded_here();
	start();
	map_code(PID, START, here("program"));
	map_code(PID, JIT, here("library"));
	map_anonymous(JIT + 0x1000, 0x1000);
	ck_assert_str_eq(function_at(JIT + 0x1110), "[JIT]");
}

TEST_TIMES(an_id_that_perf_took_from_the_hosts_file_gives_no_names, 2)
{
	write_program("app", "on_the_host", 1);
	write_text(text("root%s", here("app")), "");
	write_program(text("root%s", here("app")), "in_the_container", 2);
	recorded_here();
	list_build_id(here("app"), build_id(1));
	options.symfs = turn ? "root" : NULL;
	start();
	map(PID, (struct wr_mapping){ START, 0x2000, .path = here("app"),
				      .inode = inode_of("app") + 1000, .executable = true });
	ck_assert_str_eq(function_at(START + 0x1110), turn ? "in_the_container" : "[app]");
	ck_assert_int_eq(strstr(warnings(), "may not be the recorded one") == NULL, turn);
}

TEST_TIMES(symfs_falls_back_to_this_machines_file_only_if_that_is_proven, 3)
{
	write_program("app", "work", 1);
	write_text("root/empty", "");
	recorded_here();
	options.symfs = "root";
	start();
	map(PID,
	    (struct wr_mapping){ START, 0x2000, .path = here("app"), build_id(turn == 0),
				 .inode = turn == 1 ? inode_of("app") : 0, .executable = true });
	ck_assert_str_eq(function_at(START + 0x1110), turn < 2 ? "work" : "[app]");
}

static void map_in_this_process(const char *path, uint64_t inode)
{
	const struct wr_event event = { WR_EVENT_MMAP, WR_MODE_USER, .pid = getpid(), getpid(),
					.mmap = { START, 0x2000, .path = path, .inode = inode,
						  .executable = true } };

	wr_stacks_apply(stacks, &event);
}

TEST(a_recorder_keeps_hold_of_a_file_that_is_then_replaced)
{
	write_program("plugin", "old_code", 0);
	write_program("other", "new_code", 0);
	recorded_here();
	options.are_live = true;
	start();
	map_in_this_process(here("plugin"), inode_of("plugin"));
	ck_assert_int_eq(shell("cat other >plugin").status, 0);
	ck_assert_str_eq(user_frame(getpid(), START + 0x1110)->function, "old_code");
}

TEST_TIMES(a_memfd_is_a_program_unless_it_is_shared, 2)
{
	start();
	map(PID, (struct wr_mapping){ START, 0x2000, .path = "/memfd:x (deleted)",
				      .executable = true, .shared = turn });
	ck_assert_str_eq(function_at(START + 0x1110), turn ? "[JIT]" : "[memfd:x (deleted)]");
}

#define FRAME_AT(register, size) CFI(DW_CFA_DEF_CFA, register, size, DW_CFA_RETURN_ADDRESS, 8)

TEST_TIMES(frame_pointers_that_skip_the_caller_of_the_c_library_get_a_warning, 2)
{
	write_elf("libc.so.6",
		  (struct elf_file){ SYMBOLS({ "read", 0x1100, 0x100, FRAME_AT(turn ? 6 : 7, 16) }),
				     .return_column = 16 });
	write_program("program", "main", 0);
	recorded_here();
	start();
	map_code(PID, START, here("program"));
	map_code(PID, JIT, here("libc.so.6"));
	ck_assert_str_eq(functions(wr_stacks_chain_of_words(stacks, PID,
							    WORDS(JIT + 0x1110, START + 0x1110))),
			 "main;read");
	ck_assert_int_eq(strstr(warnings(), "has no frame pointers") == NULL, turn);
}

TEST(the_unwinder_goes_through_pythons_stubs)
{
	static const uint64_t stack[] = { JIT + 0x16, 0x1234, START + 0x1310 };
	struct wr_dump dump = { 0x900000, START + 0x1110, (const uint8_t *)stack, sizeof(stack) };
	uint64_t cookie;

	write_elf("python3.12",
		  (struct elf_file){ SYMBOLS({ "eval", 0x1100, 0x100, FRAME_AT(7, 8) },
					     { "call", 0x1300, 0x100 }),
				     .return_column = 16 });
	recorded_here();
	machine.arch = (char *)"x86_64";
	start();
	map_code(PID, START, here("python3.12"));
	map_anonymous(JIT, 0x1000);
	map_anonymous(UINT64_C(0x7f0000000000), 0x1000);
	wr_stacks_dress(stacks, PID, &dump);
	ck_assert_str_eq(functions(wr_stacks_chain(stacks, PID, &dump.sample, &cookie)),
			 "call;[JIT];eval");
}

/** In both, `inner` is inlined into main(). */
TEST_TIMES(split_debug_info_gives_the_right_lines_or_none, 2)
{
	write_text(
		"p.c",
		"static inline __attribute__((always_inline)) int inner(volatile int *n) { return *n; }\n"
		"int main(int n, char **v) { return inner((volatile int *)v); }\n");
	ck_assert_int_eq(shell("gcc -O2 -g -gsplit-dwarf -fPIE -c p.c && gcc -pie -o p p.o %s",
			       turn ? "&& rm p.dwo" : "")
				 .status,
			 0);
	recorded_here();
	options.lines = true;
	start();
	map_code(PID, START, here("p"));

	const struct wr_frame *frame = user_frame(PID, address_of("main", "p"));

	ck_assert_str_eq(frame->function, "main");
	ck_assert_uint_eq(frame->line, turn ? 0 : 2);
	ck_assert_int_eq(strstr(notes(), ".dwo") != NULL, turn);
}
