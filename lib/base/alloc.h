/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Allocation that never returns NULL.
 *
 * Every entry to the library, and every thread that it starts, runs under wr_guard(). When memory
 * runs out, the allocator jumps back there and the guard returns an error. So attach what you
 * allocate to its owner before you allocate again, keep owners destroyable when half built, and
 * hold no lock across an allocation. A temporary may leak on that path; nothing else does.
 */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/error.h"

#define WR_NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/** Run fn(arg) and return its result, or wr_error_no_memory if an allocation in it failed. */
struct wr_error *wr_guard(struct wr_error *(*fn)(void *arg), void *arg);

/** Jump to the innermost guard: for failed allocations of other libraries, and spent ids. */
_Noreturn void wr_out_of_memory(void);

/** Jump if an errno is that of memory running out, which is never the fault of an input. */
static inline void wr_check_memory(int number)
{
	if (wr_unlikely(number == ENOMEM))
		wr_out_of_memory();
}

/**
 * The result of a call into a library that fails in the same way for bad input and for lack of
 * memory, or that carries on without. The errno that malloc() leaves tells, and then this jumps.
 */
#define WR_WATCH_MEMORY(call)                                                                      \
	__extension__({                                                                            \
		errno = 0;                                                                         \
		__auto_type watched_ = (call);                                                     \
		wr_check_memory(errno);                                                            \
		watched_;                                                                          \
	})

/** Jump unless this much could be allocated: before a call that would crash without it. */
void wr_require_memory(size_t size);

/** Drop an error that does not matter. If it is that memory ran out, jump instead. */
void wr_error_dismiss(struct wr_error *error);

/** Zeroed. */
void *wr_alloc(size_t count, size_t size) WR_NEVER_NULL;
/** The new part is not zeroed. On failure `old` stays valid. */
void *wr_realloc(void *old, size_t count, size_t size) WR_NEVER_NULL;
char *wr_strdup(const char *text) WR_NEVER_NULL;
char *wr_strndup(const char *text, size_t most) WR_NEVER_NULL;
char *wr_format(const char *format, ...) WR_PRINTF(1, 2) WR_NEVER_NULL;
char *wr_vformat(const char *format, va_list args) WR_PRINTF(1, 0) WR_NEVER_NULL;
/** Add to a heap string; *text may be NULL. */
void wr_append(char **text, const char *format, ...) WR_PRINTF(2, 3);

#define wr_new(type) ((type *)wr_alloc(1, sizeof(type)))

static inline void wr_free_at(void *pointer)
{
	free(*(void **)pointer);
}

/** Frees a pointer variable when it goes out of scope. */
#define WR_AUTO_FREE __attribute__((cleanup(wr_free_at)))
