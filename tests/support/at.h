/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When and where something happens in a made-up recording. */
#pragma once

#include "base/util.h"

/** A time, given in milliseconds after an arbitrary origin. */
#define ORIGIN (100 * WR_SECOND)
#define MS(ms) ((uint64_t)((ms)*1e6))
#define TIME(ms) (ORIGIN + MS(ms))

/** When and where a record is written, and which thread is on the CPU. */
struct at {
	uint64_t time;
	int32_t cpu, tid;
	/** A tracepoint's common_flags. */
	uint8_t flags;
};

#define AT(ms, cpu, tid) ((struct at){ TIME(ms), cpu, tid })
#define IN_HARD_IRQ 0x08
