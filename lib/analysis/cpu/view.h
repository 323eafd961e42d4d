/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cpu view: what took the CPU from the chosen threads, and histograms of their times. */
#pragma once

#include "analysis/cpu/cpu.h"

/** The view's state. */
struct wr_cpu_result {
	struct wr_cpu_use use;
	/** Some recording has interrupts. */
	bool has_interrupts;
};

const char *wr_thief_kind_name(enum wr_thief_kind kind);
/** The range of a histogram's buckets that holds all which are not empty. */
struct wr_interval wr_used_buckets(const struct wr_histogram *histogram);
/** The shortest time that belongs in a bucket. */
uint64_t wr_bucket_start(uint64_t bucket);
