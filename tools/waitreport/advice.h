/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The `perf record` line that would answer what a recording cannot, for the kernel that made it. */
#pragma once

#include "app.h"

/** What a recording should be able to tell. Each includes exact waits with their chains. */
enum need {
	NEED_WAITS = 1 << 0,
	NEED_WAKERS = 1 << 1,
	NEED_SYSCALLS = 1 << 2,
	/** Paths and socket addresses. */
	NEED_FILES = 1 << 3,
	/** Every CPU's switches and interrupts. */
	NEED_CPU = 1 << 4,
	/** CPU samples. */
	NEED_WALL = 1 << 5,
};

/** For the current recording's kernel and command. The caller frees it. */
char *advice_line(const struct app *app, unsigned int needs);
/** An error that says "NAME <problem>; record with: <line>". */
struct wr_error *advice_refuse(const struct app *app, unsigned int needs, const char *problem);
/** Words as a shell would need them, to be freed. */
char *shell_words(char *const *words, size_t count);
