/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The stretches of critical paths, for the page: the program's, and as far as there is room, that
 * of each thread. An entry's item ends up as the number of its part, from 1. Its values are how
 * long it was throttled, and its state. All zeroes is an empty set, which must not move once it is
 * started.
 */
#pragma once

#include "analysis/common/journal.h"
#include "analysis/why/view.h"

/** What `why --tid` gives for the thread of a lane. */
struct wr_own_path {
	uint32_t lane;
	struct wr_why_result *result;
};

struct wr_paths {
	/** The program's has the lane of the program, or those of a server's workers. */
	struct wr_journal of_program, of_threads;
	WR_VEC(struct wr_own_path) own;

	struct wr_why_result *program;
	/** The keys of the stretches so far: the program's, and those of the thread that is walked.
	 */
	struct wr_pool program_keys, thread_keys;
	uint32_t thread, first_item;
};

/** `program` is the state of a why that has not read anything yet. */
void wr_paths_start(struct wr_paths *paths, struct wr_why_result *program,
		    struct wr_roster *roster);
/** Once that why is finished. */
void wr_paths_finish(struct wr_paths *paths);
void wr_paths_free(struct wr_paths *paths);
