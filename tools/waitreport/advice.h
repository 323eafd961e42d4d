/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The `perf record` line that would answer what a recording cannot, for the kernel that made it. */
#pragma once

#include "app.h"
#include "record/plan.h"

/** For the current recording's kernel and command, and bits of `enum need`. The caller frees it. */
char *advice_line(const struct app *app, unsigned int needs);
/** An error that says "NAME <problem>", and how to record. */
struct wr_error *advice_refuse(const struct app *app, unsigned int needs, const char *problem);
/** Words as a shell would need them, to be freed. */
char *shell_words(const char *const *words, size_t count);
