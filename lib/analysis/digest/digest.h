/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The digest is a first look at a fresh recording: the few places where threads waited longest, and
 * the views that are worth a look next. `waitreport record` prints it when it is done.
 */
#pragma once

#include "analysis/report/report.h"
#include "analysis/view/view.h"

enum {
	WR_DIGEST_PLACES = 5,
	/** How many frames of a chain tell one place from another. */
	WR_DIGEST_CALLERS = 3,
	WR_DIGEST_STEPS = 3,
};

/** The waits of the threads of one name, in one syscall and under the same few callers. */
struct wr_digest_place {
	/** Texts of the name table. `syscall_name` is 0 if it would add nothing to the state. */
	uint32_t comm, syscall_name;
	/** The named chain of the largest part of these waits, or 0. */
	uint32_t named_chain;
	uint64_t total, count;
	wr_bounds bounds;
	/** The time by state, and the state with the most. */
	uint64_t by_state[WR_STATE_COUNT];
	enum wr_state state;
};

/** What to do next: look at a view, or record again with what that view needs. */
enum wr_next_step {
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

/** Whom the recording was made for. */
enum wr_digest_subject {
	WR_DIGEST_OF_COMMAND,
	WR_DIGEST_OF_PROCESSES,
	/** Sleep is then left out, as the longest sleeps are those of what has nothing to do. */
	WR_DIGEST_OF_MACHINE,
};

/** Set the subject, and the rest to zeroes. */
struct wr_digest {
	enum wr_digest_subject subject;

	/** Largest first. */
	WR_VEC(struct wr_digest_place) places;
	/** The most promising first. */
	WR_VEC(enum wr_next_step) steps;
	/** The recording's size in bytes, what it holds, and whether it is of all CPUs. */
	uint64_t size;
	struct wr_contents contents;
	bool system_wide;

	struct wr_report report;
};

/** It reads one recording into a `struct wr_digest`. It has no tables, and refuses no recording. */
extern const struct wr_view wr_digest_view;

void wr_digest_free(struct wr_digest *digest);
