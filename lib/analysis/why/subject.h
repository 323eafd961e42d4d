/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whose critical path `why` is about, in one recording. */
#pragma once

#include "analysis/common/scope.h"

struct wr_why_subject {
	/** The thread that the filter picks, or else the command's main thread; NULL if there is
	 * none. */
	const struct wr_thread *thread;
	/** How many others matched the filter as well. */
	uint32_t other_matches;
	/** The user asked for a thread, and not for a program. */
	bool is_picked;
	/**
	 * The threads that carry it from start to end, in that order. It is `thread` alone, unless
	 * the process outlived that: then it goes on through those that led to its last thread.
	 */
	WR_VEC(struct wr_leg {
		const struct wr_thread *thread;
		/** Within the --time window. */
		struct wr_interval when;
	}) legs;
};

/** After the recording has been read. The caller frees the legs. */
struct wr_why_subject wr_subject_of(const struct wr_scope *scope);
/** The part of a thread's life that is within the --time window; it may be empty. */
struct wr_interval wr_lifetime_shown(const struct wr_scope *scope, const struct wr_thread *thread);
