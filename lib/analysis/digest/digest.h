/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The digest is a first look at a fresh recording: its findings, and the views that are worth a
 * look next. `waitreport record` prints it when it is done.
 */
#pragma once

#include "analysis/view/view.h"
#include "analysis/why/view.h"

enum {
	WR_DIGEST_STEPS = 3
};

/** What to do next: look at a view, or record again with what that view needs. */
enum wr_next_step {
	WR_NEXT_REQUESTS,
	WR_NEXT_CPU,
	WR_NEXT_RECORD_CPU,
	WR_NEXT_WALL,
	WR_NEXT_RECORD_WALL,
	WR_NEXT_LOCKS,
	WR_NEXT_FILES,
	WR_NEXT_WHY,
	WR_NEXT_REPORT,
	WR_NEXT_THREADS,
};

/** All zeroes is an empty one. */
struct wr_digest {
	struct wr_why_result result;
	/** The most promising first. */
	WR_VEC(enum wr_next_step) steps;
	/** The recording's size in bytes, what it holds, and whether it is of all CPUs. */
	uint64_t size;
	struct wr_contents contents;
	bool system_wide;
};

/** It reads one recording into a `struct wr_digest`. It has no tables, and refuses no recording. */
extern const struct wr_view wr_digest_view;

void wr_digest_free(struct wr_digest *digest);
