/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A wish says what a recording should be able to tell, without naming any event. The recorder is
 * given one. A view that misses something in a recording makes one too, to advise on the next.
 */
#pragma once

#include "base/util.h"

/** One thing that a recording can tell. Each of them includes exact waits with their chains. */
enum wr_need {
	WR_NEED_WAITS = 1 << 0,
	WR_NEED_WAKERS = 1 << 1,
	WR_NEED_SYSCALLS = 1 << 2,
	/** The paths of files, also of those behind page faults, and the addresses of sockets. */
	WR_NEED_FILES = 1 << 3,
	/** The switches and interrupts of every CPU. */
	WR_NEED_CPU = 1 << 4,
	/** Samples of where threads run. */
	WR_NEED_WALL = 1 << 5,
	/** Wake-ups by timers, by devices and by threads that are not recorded. */
	WR_NEED_ALL_CPUS = 1 << 6,
};

struct wr_wish {
	/** Bits of `enum wr_need`. */
	unsigned int needs;
	/** The whole machine is wanted, even if the needs could be met without it. */
	bool system_wide;
	/** Take user chains from frame pointers, which costs much less than stack dumps. */
	bool light;
	/** Waits shorter than this many ns may lose detail, if that makes the recording smaller. */
	uint64_t min_wait;
};
