/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the cpu view share. */
#pragma once

#include "analysis/cpu/cpu.h"
#include "app.h"

const char *thief_kind_name(enum wr_thief_kind kind);
/** A histogram's buckets from the first to before the end, between which are all that are not
 * empty. */
struct wr_interval used_buckets(const struct wr_histogram *histogram);
uint64_t bucket_start(uint64_t bucket);

/** `has_interrupts` says whether any were recorded. */
void print_cpu_use(struct app *app, const struct wr_cpu_use *use, bool has_interrupts);
