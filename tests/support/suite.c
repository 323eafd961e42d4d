/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/suite.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/vec.h"

/* Only there to end a hang: sanitizers on a busy machine are slow. */
#define TIMEOUT_SECONDS 120

static TCase *tests;
static WR_VEC(void *) kept;
static char *scratch;

void register_test(const TTest *test, size_t count)
{
	if (!tests)
		tests = tcase_create("all");
	tcase_add_loop_test(tests, test, 0, (int)count);
}

void fail_at(const char *file, int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *message = keep(wr_vformat(format, args));
	va_end(args);
	_ck_assert_failed(file, line, "", "%.3000s", message);
	abort();
}

void assert_text_at(const char *file, int line, const char *text, const char *part, bool wanted)
{
	if ((strstr(text, part) != NULL) != wanted)
		fail_at(file, line, "\"%s\" is %s:\n%s", part, wanted ? "not in" : "in", text);
}

void assert_between_at(const char *file, int line, const char *what, uint64_t value, uint64_t low,
		       uint64_t high)
{
	if (value < low || value > high)
		fail_at(file, line, "%s is %" PRIu64 ", not within %" PRIu64 "..%" PRIu64, what,
			value, low, high);
}

void assert_ok_at(const char *file, int line, const struct wr_error *error)
{
	if (error)
		fail_at(file, line, "unexpected error: %s", error->message);
}

void *keep(void *memory)
{
	wr_vec_push(&kept, memory);
	return memory;
}

char *text(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *result = wr_vformat(format, args);
	va_end(args);
	return keep(result);
}

char *read_file(const char *path, size_t *size)
{
	char *content = wr_read_file(path, 256 * WR_MIB, size);

	ck_assert_msg(content, "cannot read %s: %s", path, strerror(errno));
	return keep(content);
}

void write_file(const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "wb");

	ck_assert_msg(file, "cannot write %s: %s", path, strerror(errno));
	ck_assert(!size || fwrite(bytes, 1, size, file) == size);
	ck_assert(fclose(file) == 0);
}

uint32_t random_below(uint64_t *state, uint64_t limit)
{
	/* A linear congruential generator: its high half is good enough for tests. */
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (uint32_t)((*state >> 32) * limit >> 32);
}

static void enter_empty_folder(void)
{
	char *folder = text("%s/XXXXXX", scratch);

	ck_assert(mkdtemp(folder) && chdir(folder) == 0);
	setenv("HOME", folder, 1);
	unsetenv("PERF_BUILDID_DIR");
	unsetenv("DEBUGINFOD_URLS");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status, (void)kind, (void)walk;
	return remove(path);
}

int main(void)
{
	const char *temporary = getenv("TMPDIR");

	scratch = text("%s/waitreport-test-XXXXXX", temporary ? temporary : "/tmp");
	if (!mkdtemp(scratch)) {
		perror(scratch);
		return EXIT_FAILURE;
	}
	Suite *suite = suite_create(program_invocation_short_name);
	tcase_add_checked_fixture(tests, enter_empty_folder, NULL);
	tcase_set_timeout(tests, TIMEOUT_SECONDS);
	suite_add_tcase(suite, tests);

	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	const int failed = srunner_ntests_failed(runner);
	srunner_free(runner);

	if (getenv("KEEP_TEST_FILES"))
		printf("The tests' files are in %s\n", scratch);
	else
		nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
