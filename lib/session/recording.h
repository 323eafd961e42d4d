/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A recording is one source with the stacks and the timeline that its events flow into. Sessions
 * and the public span functions both read through it.
 */
#pragma once

#include "session/log.h"
#include "sources/source.h"
#include "timeline/timeline.h"

struct wr_recording {
	struct wr_diag diag;
	/** For a recording that was opened through the public API. */
	struct wr_log log;
	struct wr_source *source;
	/** The same input while it is read ahead, and the messages of that. */
	struct wr_source *preview;
	struct wr_diag unheard;
	struct wr_stacks *stacks;
	struct wr_timeline *timeline;
	/** Its strings are our own copies. */
	struct wr_stacks_options options;
	bool was_read;
	/** A sink may set this to end the reading. */
	bool stop;
	/** If set, called now and then during the reading. */
	void (*progress)(void *arg, const struct wr_totals *totals);
	void *progress_arg;
};

/** Sets *ret at once: close it with wr_recording_close() even on failure. */
struct wr_error *wr_recording_create(const struct wr_location *location,
				     const struct wr_stacks_options *options,
				     struct wr_recording **ret);

/** Feed every event to the timeline, whose sinks must have been added. */
struct wr_error *wr_recording_run(struct wr_recording *recording);
