/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/task_state.h"

#include <ctype.h>
#include <stdlib.h>

enum {
	BITS_PREEMPTED = 256,
	INDEX_PREEMPTED = 4096,
	RAW_NO_LOAD = 1024,
	RAW_PARKED = 512,
};

uint32_t wr_kernel_version(const char *release)
{
	unsigned long parts[3] = { 0 };
	char *end;

	for (size_t i = 0; release && i < 3 && isdigit((unsigned char)*release); i++) {
		parts[i] = strtoul(release, &end, 10);
		release = *end == '.' ? end + 1 : NULL;
	}
	return WR_KERNEL(wr_min(parts[0], 255), (uint32_t)wr_min(parts[1], 255),
			 (uint32_t)wr_min(parts[2], 65535));
}

/** The print format has `prev_state & 1024 ? "+"`, with whichever bit this kernel uses. */
static uint64_t raw_preempted_bit(uint32_t kernel, const char *text)
{
	const char *plus = strstr(text, " ? \"+\""), *number = plus;

	while (number && number > text && isalnum((unsigned char)number[-1]))
		number--;

	const uint64_t bit = number != plus ? strtoull(number, NULL, 0) : 0;

	if (bit >= RAW_PARKED && !(bit & (bit - 1)))
		return bit;
	if (!kernel || kernel >= WR_KERNEL(4, 8, 0))
		return 4096;
	if (kernel >= WR_KERNEL(4, 2, 0))
		return 2048;
	return kernel >= WR_KERNEL(3, 9, 0) ? 1024 : 512;
}

struct wr_state_decoder wr_state_decoder_for(uint32_t kernel, const char *format_text)
{
	// Only the raw encoding's print format has the letter of the state TASK_DEAD.
	if (kernel ? kernel < WR_KERNEL(4, 14, 0) : strstr(format_text, "\"x\"") != NULL)
		return (struct wr_state_decoder){ WR_ENCODING_RAW,
						  raw_preempted_bit(kernel, format_text), true };
	if (kernel >= WR_KERNEL(4, 19, 9) ||
	    (kernel >= WR_KERNEL(4, 14, 102) && kernel < WR_KERNEL(4, 15, 0)))
		return (struct wr_state_decoder){ WR_ENCODING_BITS, .certain = true };
	if (!kernel)
		return (struct wr_state_decoder){ WR_ENCODING_BITS };
	return (struct wr_state_decoder){ kernel < WR_KERNEL(4, 14, 64) ? WR_ENCODING_INDEX
									: WR_ENCODING_SHIFTED };
}

void wr_state_decoder_learn(struct wr_state_decoder *decoder, uint64_t value, bool idle_task)
{
	enum {
		SHIFTED_ZOMBIE = 64
	};

	if (value == INDEX_PREEMPTED || (value < 8 && value & (value - 1))) {
		*decoder = (struct wr_state_decoder){ WR_ENCODING_INDEX, .certain = true };
	} else if (idle_task && value == 1) {
		*decoder = (struct wr_state_decoder){ WR_ENCODING_SHIFTED, .certain = true };
	} else if (decoder->encoding == WR_ENCODING_INDEX) {
		if (value > 8)
			decoder->encoding =
				value == SHIFTED_ZOMBIE ? WR_ENCODING_SHIFTED : WR_ENCODING_BITS;
	} else if (!value) {
		// The shifted encoding has no 0.
		*decoder = (struct wr_state_decoder){ WR_ENCODING_BITS, .certain = true };
	}
}

static enum wr_state decode_raw(uint64_t value, uint64_t preempted_bit)
{
	enum {
		SLEEP = 1,
		BLOCKED = 2,
		STOPPED = 4 | 8,
		DEAD = 16 | 32 | 64
	};

	if (value & preempted_bit)
		return WR_STATE_PREEMPTED;
	if (value & DEAD)
		return WR_STATE_UNKNOWN;
	if (value & SLEEP)
		return WR_STATE_SLEEP;
	if (value & BLOCKED)
		return value & RAW_NO_LOAD ? WR_STATE_IDLE : WR_STATE_BLOCKED;
	if (value & STOPPED)
		return WR_STATE_STOPPED;
	// What is left is runnable, or being woken already.
	return value & RAW_PARKED ? WR_STATE_IDLE : WR_STATE_PREEMPTED;
}

enum wr_state wr_state_decode(const struct wr_state_decoder *decoder, uint64_t value)
{
	// R, S, D, T, t, X, Z, P, I
	static const enum wr_state by_index[] = {
		WR_STATE_PREEMPTED, WR_STATE_SLEEP,   WR_STATE_BLOCKED,
		WR_STATE_STOPPED,   WR_STATE_STOPPED, WR_STATE_UNKNOWN,
		WR_STATE_UNKNOWN,   WR_STATE_IDLE,    WR_STATE_IDLE,
	};
	uint64_t index = value;

	if (decoder->encoding == WR_ENCODING_RAW)
		return decode_raw(value, decoder->preempted_bit);
	if (decoder->encoding != WR_ENCODING_INDEX) {
		// In the shifted encoding 256 is also the state I, but that is rarer.
		if (!value || value & BITS_PREEMPTED)
			return WR_STATE_PREEMPTED;
		index = (uint64_t)__builtin_ctzll(value) + (decoder->encoding == WR_ENCODING_BITS);
	}
	return index < WR_COUNT(by_index) ? by_index[index] : WR_STATE_PREEMPTED;
}
