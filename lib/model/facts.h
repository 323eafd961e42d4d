/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What reading a recording's events has shown about it, beyond what its description says. */
#pragma once

#include "model/span.h"

/** Final once the recording has been read. */
struct wr_timeline_facts {
	/** Its first and its last timed event so far, unless its snapshot has the true times. */
	uint64_t start, end;
	uint64_t repeats_removed;
	/** Holes in all; times that any event was throttled; holes that throttling made. */
	uint64_t holes, throttles, throttle_holes;
	uint32_t threads;
	/** The recorded command's main thread, or the first that was attached to; or NULL. */
	const struct wr_thread *main_thread;
	/** Whether the recorder started `main_thread`. Settled before the first span. */
	bool has_command;
	bool system_wide;
	/** Every switch-in, and every switch-out, of a recorded thread is among the events. */
	bool has_switch_ins, has_switch_outs;
	/** The recorder ran in a PID namespace, so events number each thread in two ways. */
	bool pid_namespace;
};
