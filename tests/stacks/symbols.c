/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for user code: which file is believed, and which symbol is chosen. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf-writer.h"
#include "stacks/binaries/image.h"
#include "stacks/symbols/demangle.h"

#define LOCAL ELF64_ST_INFO(STB_LOCAL, STT_FUNC)
#define WEAK ELF64_ST_INFO(STB_WEAK, STT_FUNC)
#define LABEL ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)
#define VARIABLE ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT)
#define ID_11 ".build-id/11/11111111111111111111111111111111111111"

static const uint64_t base = 0x7f0000000000;

static void write_program(const char *path, uint8_t id)
{
	write_elf(path, (struct elf_file){ SYMBOLS({ "work", ELF_CODE, 16 }), .id = id });
}

/* What a fresh set of stacks calls the first function of a mapping. */
static const char *first_function(struct wr_mapping mapping)
{
	mapping.start = base;
	mapping.size = WR_MIB;
	mapping.executable = true;
	start();
	map(1, mapping);
	return user_frame(1, base + ELF_CODE)->function;
}

static const char *local_path(const char *name)
{
	return text("%s/%s", (char *)keep(getcwd(NULL, 0)), name);
}

static const struct {
	uint64_t offset;
	const char *function;
} lookups[] = {
	{ 0x1000, "lock" },           { 0x100f, "lock" },     { 0x1010, "[lib.so]" },
	{ 0x1100, "read" },           { 0x1200, "wait" },     { 0x1300, "outer" },
	{ 0x1310, "inner" },          { 0x1330, "outer" },    { 0x14ff, "by_hand" },
	{ 0x1500, "ns::Queue::pop" }, { 0x1600, "[lib.so]" },
};

TEST_EACH(an_address_gets_the_name_that_a_user_expects, lookups)
{
	write_elf("root/lib.so",
		  (struct elf_file){
			  SYMBOLS({ "__GI___lock", 0x1000, 16, LOCAL }, { "lock", 0x1000, 16 },
				  { "__lock", 0x1000, 16 }, { "$x", 0x1010, 0, LABEL },
				  { "__read", 0x1100, 16 }, { "read64", 0x1100, 16 },
				  { "read", 0x1100, 16, WEAK }, { "wait@@LIB_2.0", 0x1200, 16 },
				  { "outer", 0x1300, 64 }, { "inner", 0x1310, 8 },
				  { "label", 0x1328, 0, LABEL }, { "by_hand", 0x1400, 0, LABEL },
				  { "_ZN2ns5Queue3popEi", 0x1500, 16 },
				  { "table", 0x1600, 16, VARIABLE }) });
	options.symfs = "root";
	start();
	map_code(1, base, "/lib.so");
	ck_assert_str_eq(user_frame(1, base + row->offset)->function, row->function);
	ck_assert(user_frame(1, base + row->offset)->named == (row->function[0] != '['));
}

static const struct {
	const char *symbol, *shown;
} mangled[] = {
	{ "_ZNSt6thread4joinEv", "std::thread::join" },
	{ "_Z4waitIiEvT_", "wait<int>" },
	{ "_ZN3foo3barEv.cold", "foo::bar" },
	{ "_ZN3std6thread5sleep17h0123456789abcdefE", "std::thread::sleep" },
	{ "_RNvNtCs1234_7mycrate4pool4wait", "mycrate::pool::wait" },
	{ "_D4core6thread5sleepFiZv", "core.thread.sleep" },
	{ "_Z", NULL },
	{ "_Dx", NULL },
	{ "_start", NULL },
	{ "i", NULL },
};

TEST_EACH(symbols_are_demangled, mangled)
{
	WR_AUTO_FREE char *shown = wr_demangle(row->symbol);

	ck_assert_pstr_eq(shown, row->shown);
}

TEST(demangling_can_be_turned_off)
{
	write_elf("root/program", (struct elf_file){ SYMBOLS({ "_Z4workv", ELF_CODE, 16 }) });
	options = (struct wr_stacks_options){ .symfs = "root", .mangled = true };
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/program" }), "_Z4workv");
}

TEST(a_return_address_belongs_to_the_call_before_it)
{
	write_elf("root/program",
		  (struct elf_file){ SYMBOLS({ "main", 0x1000, 16 }, { "next", 0x1010, 16 }) });
	options.symfs = "root";
	start();
	map_code(1, base, "/program");

	const uint32_t chain =
		wr_stacks_chain_of_words(stacks, 1, WORDS(base + 0x1010, base + 0x1010));

	ck_assert_str_eq(functions(chain), "main;next");
	ck_assert_int_eq(wr_stacks_chain_end(stacks, chain), WR_CHAIN_WHOLE);
	ck_assert_str_eq(warnings(), "");
	ck_assert_str_eq(notes(), "");
}

TEST(a_file_with_another_build_id_is_refused)
{
	struct wr_missing_binary missing;

	write_program("root/program", 0x22);
	options.symfs = "root";
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/program",
							     .build_id = build_id(0x22) }),
			 "work");
	list_build_id("/program", build_id(0x11));
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/program" }), "[program]");
	assert_contains(warnings(), "/program (recorded as 1111");
	ck_assert(wr_stacks_missing(stacks, 0, &missing));
	ck_assert_str_eq(missing.reason, "has another build id");
	ck_assert(!wr_stacks_missing(stacks, 1, &missing));
}

TEST(a_local_file_needs_some_proof)
{
	const char *path = local_path("program"), *deleted = text("%s (deleted)", path);
	struct stat status;

	write_program(path, 0x11);
	ck_assert_int_eq(stat(path, &status), 0);
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = path }), "[program]");
	assert_contains(warnings(), "may not be the recorded one");
	ck_assert_str_eq(
		first_function((struct wr_mapping){ .path = path, .inode = status.st_ino }),
		"work");
	ck_assert_str_eq(
		first_function((struct wr_mapping){ .path = deleted, .build_id = build_id(0x11) }),
		"work");
	recorded_here();
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = deleted }),
			 "[program (deleted)]");
	ck_assert_str_eq(
		first_function((struct wr_mapping){ .path = path, .inode = status.st_ino + 1 }),
		"[program]");
	assert_contains(warnings(), "has changed or been replaced");
}

static uint64_t changed_at(const char *path)
{
	struct stat status;

	ck_assert_int_eq(stat(path, &status), 0);
	return wr_date_of(status.st_ctim);
}

static uint64_t inode_of(const char *path)
{
	struct stat status;

	ck_assert_int_eq(stat(path, &status), 0);
	return status.st_ino;
}

TEST(a_file_that_changed_after_the_recording_gives_no_names)
{
	const char *path = local_path("program");

	write_program(path, 0);
	write_program(text("root/%s", path), 0);

	const struct wr_mapping mapping = { .path = path, .inode = inode_of(path) };

	machine.calendar.written = changed_at(path);
	ck_assert_str_eq(first_function(mapping), "work");
	machine.calendar.written -= WR_SECOND;
	ck_assert_str_eq(first_function(mapping), "[program]");
	assert_contains(warnings(), "has changed or been replaced");
	options.symfs = "/";
	ck_assert_str_eq(first_function(mapping), "[program]");
	options.symfs = "root";
	ck_assert_str_eq(first_function(mapping), "work");
	ck_assert_str_eq(warnings(), "");
	// An old date, as `cp -p` leaves it, hides nothing.
	options.symfs = NULL;
	ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){ { 1 }, { 1 } }, 0), 0);
	ck_assert_str_eq(first_function(mapping), "[program]");
}

TEST(a_system_file_is_judged_by_its_content_and_birth)
{
	const char *path = "/usr/bin/env";
	struct wr_missing_binary missing;

	wr_images_init();

	struct wr_image *image = wr_image_open(path);

	ck_assert_ptr_nonnull(image);

	const struct wr_mapping mapping = { .path = path, .inode = image->inode };

	// Its inode changed later than this, when the package manager gave it its name.
	machine.calendar.written = wr_max(wr_max(image->modified, image->born), 2);
	first_function(mapping);
	ck_assert(!wr_stacks_missing(stacks, 0, &missing) || !strstr(missing.reason, "changed"));
	if (machine.calendar.written-- > 2) {
		first_function(mapping);
		assert_contains(warnings(), "has changed or been replaced");
	}
	wr_image_close(image);
}

static const char *function_mapped_at(uint64_t time, struct wr_mapping mapping)
{
	mapping.executable = true;
	start();
	wr_stacks_apply(stacks, &(struct wr_event){ WR_EVENT_MMAP, WR_MODE_USER, time, 1, 1,
						    .mmap = mapping });
	return user_frame(1, base + ELF_CODE)->function;
}

TEST_TIMES(a_file_that_changed_during_the_recording_is_judged_by_its_mapping, 2)
{
	const char *path = local_path("program");

	write_program(path, 0);

	const struct wr_mapping mapping = { base, WR_MIB, 0, path, .inode = inode_of(path) };

	// Either way, it changed at the time of 50 s.
	machine.calendar =
		turn ? (struct wr_calendar){ .date = changed_at(path) - 10 * WR_SECOND,
					     .time = 40 * WR_SECOND }
		     : (struct wr_calendar){ changed_at(path) + 10 * WR_SECOND, 60 * WR_SECOND };
	ck_assert_str_eq(function_mapped_at(49 * WR_SECOND, mapping), "[program]");
	ck_assert_str_eq(function_mapped_at(50 * WR_SECOND, mapping), "work");
}

TEST(a_copy_that_is_shorter_than_its_mapping_is_another_file)
{
	struct wr_mapping mapping = { base + ELF_CODE, 0x1000, ELF_CODE, "/program" };

	write_program("root/program", 0);
	options.symfs = "root";
	ck_assert_str_eq(function_mapped_at(0, mapping), "work");
	mapping.size = WR_MIB;
	ck_assert_str_eq(function_mapped_at(0, mapping), "[program]");
}

TEST(a_perf_map_of_other_addresses_is_stale)
{
	options.symfs = "root";
	write_text("root/tmp/perf-1.map", "7e0000001000 20 run\n");
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "//anon" }), "[JIT]");
	assert_contains(warnings(), "another process with the same id");
}

static const char *const saved_maps[] = {
	"\357\273\2777f0000001000 10 run it\r\n",
	"  0X7F0000001000\t0x10  run it  ",
	"7f0000002000 10 other\r7f0000001000 10 run it\r",
};

TEST_EACH(a_perf_map_is_read_as_people_save_it, saved_maps)
{
	options.symfs = "root";
	write_text("root/tmp/perf-1.map", *row);
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "//anon" }), "run it");
}

TEST(a_binary_left_out_of_a_symfs_is_only_a_note)
{
	const char *path = local_path("other");

	write_program("root/program", 0);
	write_program(path, 0x22);
	list_build_id(path, build_id(0x11));
	options.symfs = "root";
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/program" }), "work");
	map_code(2, base, path);
	ck_assert_str_eq(user_frame(2, base + ELF_CODE)->function, "[other]");
	ck_assert_str_eq(warnings(), "");
	assert_contains(notes(), "other (not found)");
}

static const char *const places_by_id[] = {
	".debug/" ID_11 "/elf",
	".debug/" ID_11,
	"root/.debug/" ID_11 "/elf",
};

TEST_EACH(the_cache_has_a_binary_that_is_gone, places_by_id)
{
	write_program(*row, 0x11);
	write_program("root/program", 0x22);
	options.symfs = "root";
	unsetenv("PERF_BUILDID_DIR");
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/program",
							     .build_id = build_id(0x11) }),
			 "work");
	ck_assert_str_eq(warnings(), "");
}

static const struct {
	const char *path;
	uint8_t id;
	bool linked;
} debug_files[] = {
	{ "root/usr/lib/debug/" ID_11 ".debug", 0x11 },
	{ "cache/" ID_11 "/debug", 0x11 },
	{ "root/bin/program.debug", 0x11, true },
	{ "root/bin/.debug/program.debug", 0, true },
	{ "root/usr/lib/debug/bin/program.debug", 0, true },
};

TEST_EACH(a_stripped_binary_gets_the_names_of_its_own_debug_file, debug_files)
{
	const struct wr_mapping mapping = { .path = "/bin/program" };

	write_program(row->path, row->id);
	write_elf("root/bin/program",
		  (struct elf_file){ SYMBOLS({ "exported", 0x1100, 16 }), .id = row->id,
				     .stripped = true,
				     .debug_link = row->linked ? row->path : NULL });
	options = (struct wr_stacks_options){ .symfs = "root", .buildid_dir = "cache" };
	ck_assert_str_eq(first_function(mapping), "work");
	write_program(row->path, 0x33);
	ck_assert_str_eq(first_function(mapping), "[program]");
	ck_assert_str_eq(user_frame(1, base + 0x1100)->function, "exported");
	assert_contains(notes(), "stripped from program");
	assert_contains(warnings(), "the debug file of /bin/program is not used");
}

TEST(a_debug_file_is_enough_for_names)
{
	write_program("root/usr/lib/debug/" ID_11 ".debug", 0x11);
	options.symfs = "root";
	ck_assert_str_eq(first_function((struct wr_mapping){
				 .offset = ELF_CODE, .path = "/gone", .build_id = build_id(0x11) }),
			 "[gone]");
	ck_assert_str_eq(user_frame(1, base)->function, "work");
}

TEST(a_recording_may_carry_its_own_symbols)
{
	struct wr_embedded_symbol symbol = { 0x5000, 16, text("_Z7carriedv") };
	struct wr_embedded_file file = { text("/app.so"), 0x5000,        ELF_CODE, true,
					 false,           { &symbol, 1 } };

	machine.embedded_files.data = &file;
	machine.embedded_files.count = 1;
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/app.so" }), "carried");
	ck_assert_str_eq(warnings(), "");
}

TEST(jit_code_is_named_by_its_map_file)
{
	options.symfs = "root";
	write_text("root/tmp/perf-1.map", "7f0000001000 20 stale\r\njunk\n7f0000001000 zz x\n\n"
					  "0x7f0000001000 0x10 JS:*run app@1.js:3\r\n7f0000002000");
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "//anon" }),
			 "JS:*run app@1.js:3");
	ck_assert_str_eq(user_frame(1, base + 0x1010)->function, "[JIT]");
	map_code(2, base, "//anon");
	ck_assert_str_eq(user_frame(2, base + 0x1000)->function, "[JIT]");
	assert_contains(notes(), "/tmp/perf-2.map (not found)");
}

static bool vdso_has_names(struct wr_build_id id)
{
	struct wr_missing_binary missing;

	first_function((struct wr_mapping){ .path = "[vdso]", .build_id = id });
	return !wr_stacks_missing(stacks, 0, &missing);
}

TEST(our_vdso_serves_only_its_own_kernel)
{
	wr_images_init();

	struct wr_image *own = wr_image_open_vdso();

	ck_assert(!vdso_has_names(build_id(0)));
	ck_assert(!vdso_has_names(build_id(0x11)));
	// Valgrind hides the vDSO.
	if (own && own->build_id.size && sizeof(long) == 8)
		ck_assert(vdso_has_names(own->build_id));
	wr_image_close(own);
	write_program(".debug/" ID_11 "/vdso", 0x11);
	options.buildid_dir = ".debug";
	ck_assert(vdso_has_names(build_id(0x11)));
}

TEST(a_variable_in_bss_is_found_from_the_code_mapping)
{
	write_elf("root/program",
		  (struct elf_file){ SYMBOLS({ "_ZN2db4lockE", 0x180000, 40, VARIABLE }) });
	options.symfs = "root";
	start();
	map(1, (struct wr_mapping){ base + ELF_CODE, 0x1000, ELF_CODE, "/program",
				    .executable = true });
	map(1, (struct wr_mapping){ base + 0x3000, 0x200000, 0, "//anon" });
	ck_assert_pstr_eq(wr_stacks_datum(stacks, 1, base + 0x180020).symbol, "db::lock");
	ck_assert_uint_eq(wr_stacks_datum(stacks, 1, base + 0x180020).symbol_offset, 0x20);
	ck_assert_ptr_null(wr_stacks_datum(stacks, 1, base + 0x180028).symbol);
	ck_assert_ptr_null(wr_stacks_datum(stacks, 1, base - 8).symbol);
}

TEST(what_is_no_binary_costs_only_its_names)
{
	write_text("root/script", "#!/bin/sh\n");
	write_text("root/empty", "");
	ck_assert_int_eq(mkfifo("root/fifo", 0600), 0);
	options.symfs = "root";
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/fifo" }), "[fifo]");
	assert_contains(warnings(), "/fifo (cannot be read)");
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/script" }), "[script]");
	assert_contains(warnings(), "/script (is not an ELF file)");
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/empty" }), "[empty]");
	options.symfs = "nowhere";
	ck_assert_str_eq(first_function((struct wr_mapping){ .path = "/empty" }), "[empty]");
	assert_contains(warnings(), "--symfs nowhere cannot be used");
}

TEST(binaries_hold_no_file_descriptors)
{
	struct rlimit limit;

	write_program("root/program", 0);
	ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &limit), 0);
	limit.rlim_cur = 64;
	ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
	options.symfs = "root";
	start();
	for (int32_t pid = 1; pid < 500; pid++) {
		map(pid, (struct wr_mapping){ base, WR_MIB, 0, "/program", .inode = (uint64_t)pid,
					      .executable = true });
		ck_assert_str_eq(user_frame(pid, base + ELF_CODE)->function, "work");
	}
}
