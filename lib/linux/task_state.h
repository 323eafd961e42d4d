/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sched_switch's prev_state, which kernels have encoded in four ways. */
#pragma once

#include "model/event.h"

enum wr_state_encoding {
	/** A bit for each state, runnable 0: since 4.14.102, 4.19.9 and 4.20. */
	WR_ENCODING_BITS,
	/** The same bits one place up, runnable 1: 4.14.64 to 4.14.101, and 4.15 to 4.19.8. */
	WR_ENCODING_SHIFTED,
	/** The state's number: 4.14 to 4.14.63. */
	WR_ENCODING_INDEX,
	/** The kernel's own bits: up to 4.13. */
	WR_ENCODING_RAW,
};

struct wr_state_decoder {
	enum wr_state_encoding encoding;
	/** For the raw encoding. */
	uint64_t preempted_bit;
	/** Vendors patch the kernels in between, so there only the values can settle it. */
	bool certain;
};

#define WR_KERNEL(major, minor, patch) ((uint32_t)(major) << 24 | (minor) << 16 | (patch))

/** A release such as "6.1.0-50-amd64" as a WR_KERNEL number; 0 if it is NULL or no release. */
uint32_t wr_kernel_version(const char *release);

/** The best guess from the kernel's version, which may be 0, and sched_switch's format text. */
struct wr_state_decoder wr_state_decoder_for(uint32_t kernel, const char *format_text);
/** Let a value settle an uncertain encoding, if it can. */
void wr_state_decoder_learn(struct wr_state_decoder *decoder, uint64_t value, bool idle_task);
/** WR_STATE_UNKNOWN for a task that has died. */
enum wr_state wr_state_decode(const struct wr_state_decoder *decoder, uint64_t value);
