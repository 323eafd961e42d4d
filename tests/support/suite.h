/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What every test program shares. A file of TEST() functions becomes one Check suite, and suite.c
 * has its main(). Each test runs in a process of its own, in an empty folder that is also its HOME.
 */
#pragma once

#include <check.h>
#include <inttypes.h>

#include "base/alloc.h"

void register_test(const TTest *test, size_t count);

/** A test that runs `count` times, with `turn` from 0 up. */
#define TEST_TIMES(name, count)                                                                    \
	static void name(int turn);                                                                \
	__attribute__((constructor)) static void register_##name(void)                             \
	{                                                                                          \
		static const TTest test = { #name, name, __FILE__, __LINE__ };                     \
		register_test(&test, count);                                                       \
	}                                                                                          \
	static void name(int turn __attribute__((unused)))

#define TEST(name) TEST_TIMES(name, 1)

/** A test that runs for each item of an array, with `row` pointing at it. */
#define TEST_EACH(name, rows)                                                                      \
	static void name##_row(const __typeof__((rows)[0]) *row);                                  \
	TEST_TIMES(name, WR_COUNT(rows))                                                           \
	{                                                                                          \
		name##_row(&(rows)[turn]);                                                         \
	}                                                                                          \
	static void name##_row(const __typeof__((rows)[0]) *row)

#define assert_contains(text, part) assert_text_at(__FILE__, __LINE__, text, part, true)
#define assert_lacks(text, part) assert_text_at(__FILE__, __LINE__, text, part, false)
#define assert_between(value, low, high)                                                           \
	assert_between_at(__FILE__, __LINE__, #value, value, low, high)
/** Fail with the message of a struct wr_error, if there is one. */
#define assert_ok(error) assert_ok_at(__FILE__, __LINE__, error)

void assert_text_at(const char *file, int line, const char *text, const char *part, bool wanted);
void assert_between_at(const char *file, int line, const char *what, uint64_t value, uint64_t low,
		       uint64_t high);
void assert_ok_at(const char *file, int line, const struct wr_error *error);
/** For helpers that blame their caller's line. Long messages are cut. */
_Noreturn void fail_at(const char *file, int line, const char *format, ...) WR_PRINTF(3, 4);

/** Keep heap memory until the test ends, so that nobody has to free it. */
void *keep(void *memory);
/** printf into kept memory. */
char *text(const char *format, ...) WR_PRINTF(1, 2);

/** A file's content, kept, with a NUL after it. `size` may be NULL. */
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *bytes, size_t size);

/** A number below `limit`. The same seed in *state gives the same numbers on every machine. */
uint32_t random_below(uint64_t *state, uint64_t limit);
