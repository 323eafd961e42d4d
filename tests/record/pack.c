/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `waitreport pack`, and reading the files that it and the recorder write. */
#include <glob.h>
#include <sys/stat.h>
#include <zstd.h>

#include "record/machine.h"
#include "sources/perf/packed/section.h"
#include "sources/sidecar/sidecar.h"
#include "sources/source.h"

enum {
	SHARES = 4,
	/** "waitreport", its NUL and the version. */
	SECTION_HEADING = 15,
};

static uint64_t size_of(const char *path)
{
	struct stat status;

	ck_assert_int_eq(stat(path, &status), 0);
	return (uint64_t)status.st_size;
}

TEST_TIMES(each_fixture_reads_the_same_once_packed_without_its_binaries, SHARES)
{
	static const char *const views[] = { "report", "why", "locks", "files" };
	glob_t found;

	ck_assert(glob(fixture_path("*/*.data*"), 0, NULL, &found) == 0);
	for (size_t i = (size_t)turn; i < found.gl_pathc; i += SHARES) {
		if (wr_ends_with(found.gl_pathv[i], ".waitreport"))
			continue;

		const char *original = fixture(found.gl_pathv[i] + strlen(fixture_path("")));

		waitreport("pack -o packed-%zu %s", i, original);
		for (size_t view = 0; view < WR_COUNT(views); view++)
			ck_assert_msg(
				wr_equal(
					shell("waitreport %s --csv packed-%zu", views[view], i).out,
					shell("waitreport %s --csv %s", views[view], original).out),
				"%s differs for %s", views[view], original);
	}
	globfree(&found);
}

TEST(a_recording_with_stack_dumps_shrinks_to_less_than_a_fifth)
{
	ck_assert_int_eq(shell("zstd -dq -o raw %s", fixture_path("7.2/files.data.zst")).status, 0);
	waitreport("pack --symfs %s --kallsyms %s raw", fixture_path("7.2/symfs"),
		   fixture_path("7.2/kallsyms"));
	ck_assert_uint_lt(size_of("raw.packed"), size_of("raw") / 5);
}

TEST_TIMES(lines_are_kept_only_if_asked_for, 2)
{
	const char *naps = fixture("demo/naps.data");

	waitreport("pack %s -o packed %s", turn ? "--lines" : "", naps);

	const struct run run = waitreport("--csv --inline --lines packed");

	if (turn)
		ck_assert_str_eq(run.out, waitreport("--csv --inline --lines %s", naps).out);
	else
		assert_contains(run.err, "--lines");
	ck_assert_int_eq(strstr(run.out, "naps.c") != NULL, turn);
}

TEST(no_byte_of_a_stack_is_kept)
{
	static const char secret[64] = "correct horse battery staple";
	struct builder *b = per_task();
	struct event *event = settings_of(b, enable(b, &tp_sched_switch));

	event->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	event->user_regs = 0x1c0;
	event->stack_size = sizeof(secret);
	sched_switch_sample(b, AT(10, 0, APP), 'S', IDLE,
			    (struct sample){ .chain = NAP,
					     .regs = (const uint64_t[]){ 0, 0x7000, 0x401000 },
					     .stack = secret,
					     .stack_size = sizeof(secret) });
	finish_and_save(b);
	waitreport("pack " BUILT);

	size_t size;
	const uint8_t *bytes = (const uint8_t *)read_file("perf.data.packed", &size);
	const uint8_t *record = bytes + wr_load64(bytes + 40, false);
	char *plain = keep(wr_alloc(WR_MIB, 1));
	ZSTD_DCtx *zstd = ZSTD_createDCtx();
	ZSTD_outBuffer out = { plain, WR_MIB, 0 };

	ZSTD_decompressStream(zstd, &out,
			      &(ZSTD_inBuffer){ record + 8, wr_load16(record + 6, false) - 8U, 0 });
	ZSTD_freeDCtx(zstd);
	ck_assert_ptr_nonnull(memmem(plain, out.pos, "app", 3));
	ck_assert_ptr_null(memmem(plain, out.pos, "horse", 5));
	ck_assert_ptr_null(memmem(bytes, size, "horse", 5));
	ck_assert_int_eq(shell("grep -q horse perf.data").status, 0);
}

static const char *const harmful[] = { "-o perf.data perf.data", "-o link perf.data",
				       "-o ./perf.data - <perf.data", "-o other other.old" };

TEST_EACH(it_never_harms_its_input, harmful)
{
	finish_and_save(per_task());
	shell("cp perf.data copy; cp perf.data other; cp perf.data other.old; ln perf.data link");
	assert_refused(shell("waitreport pack %s", *row), 1, "would replace the input");
	ck_assert_int_eq(shell("cmp perf.data copy && cmp other.old copy").status, 0);
}

TEST(a_failure_leaves_no_file)
{
	put("notes", "no recording");
	assert_refused(shell("waitreport pack notes"), 1, "notes");
	assert_refused(shell("ulimit -f 1; waitreport pack -o out %s", fixture("demo/naps.data")),
		       1, "cannot write");
	assert_refused(shell("waitreport pack one two"), 2, "one recording");
	ck_assert_str_eq(shell("ls | grep -e out -e packed").out, "");
}

/* The fixtures of each version of the formats. */

TEST(a_file_of_version_1_opens_whole)
{
	const char *path = fixture_path("formats/packed-1.data");

	ck_assert_uint_eq(under(csv("--strict %s", path), "want_hot").count > 0, 1);
	assert_contains(distinct(csv("locks %s", path), "lock"), "hot_lock");
	assert_contains(distinct(csv("files %s", path), "target"), "21 (queue)");
	assert_contains(distinct(csv("threads %s", path), "cmdline"), "subjects heap_poll queue");
}

TEST(a_sidecar_of_version_1_opens_whole)
{
	const char *path = fixture_path("formats/sidecar-1.data");
	struct wr_diag diag = { 0 };
	struct wr_source *source = NULL;

	assert_ok(wr_source_open(&(struct wr_location){ &path, 1 }, &diag, &source));

	const struct wr_snapshot *snapshot = source->description.snapshot;
	const char *lines = read_file(text("%s.waitreport", path), NULL);

	ck_assert_ptr_nonnull(snapshot);
	ck_assert_str_eq(keep(wr_sidecar_text(snapshot)), lines);
	wr_source_close(source);
	wr_diag_free(&diag);
	ck_assert_uint_eq(where(csv("--comm pipe %s", path), "syscall", "read").count, 1);
	ck_assert_uint_eq(under(csv("--comm pipe %s", path), "pipe_read").count, 1);
}

/** The last of its sections, which is ours. */
static struct wr_cursor section_of(const char *path)
{
	size_t size;
	const uint8_t *bytes = (const uint8_t *)read_file(path, &size),
		      *at = bytes + size - SECTION_HEADING;

	while (memcmp(at, "waitreport\0\1\0\0\0", SECTION_HEADING) != 0)
		at--;
	return wr_cursor_over(at, (size_t)(bytes + size - at), false);
}

static void change_section(size_t offset, uint8_t value)
{
	size_t size;
	char *bytes = read_file(fixture_path("formats/packed-1.data"), &size);

	bytes[size - section_of(fixture_path("formats/packed-1.data")).left + offset] ^=
		(char)value;
	write_file("perf.data", bytes, size);
}

TEST_TIMES(a_section_that_is_damaged_or_of_a_later_version_costs_the_names_and_says_so, 2)
{
	change_section(turn ? strlen("waitreport") + 1 : 200, 3);

	const struct run run = waitreport("--csv");

	assert_contains(run.err, turn ? "upgrade waitreport" : "damaged");
	assert_lacks(run.out, "want_hot");
	assert_contains(run.out, "futex");
	ck_assert_int_eq(shell("waitreport --strict").status, 1);
}

/** Its checksum stops chance damage, so this damages the content and then compresses it anew. */
TEST(no_content_of_the_section_makes_the_reader_go_astray)
{
	const struct wr_cursor section = section_of(fixture_path("formats/packed-1.data"));
	uint8_t *sound = keep(wr_alloc(WR_MIB, 1)), *content = keep(wr_alloc(WR_MIB, 1)),
		*bytes = keep(wr_alloc(WR_MIB, 1));
	const size_t size = ZSTD_decompress(sound, WR_MIB, section.at + SECTION_HEADING,
					    section.left - SECTION_HEADING);
	size_t refused = 0;
	uint64_t seed = 1;

	ck_assert(!ZSTD_isError(size));
	memcpy(bytes, section.at, SECTION_HEADING);
	for (int i = 0; i < 500; i++) {
		struct wr_diag diag = { 0 };
		struct wr_meta meta = { .diag = &diag };

		memcpy(content, sound, size);
		for (int hits = 0; hits < i % 5; hits++)
			content[random_below(&seed, size)] = (uint8_t)random_below(&seed, 256);

		const size_t packed =
			ZSTD_compress(bytes + SECTION_HEADING, WR_MIB / 2, content,
				      i % 7 == 6 ? random_below(&seed, size) : size, 1);
		const bool is_read = wr_section_read(
			&meta, wr_cursor_over(bytes, SECTION_HEADING + packed, false));

		ck_assert(is_read ||
			  ((i % 5 || i % 7 == 6) && !meta.machine.kept_names.binaries.count));
		refused += !is_read;
		wr_meta_free(&meta);
		wr_diag_free(&diag);
	}
	assert_between(refused, 70, 450);
}
