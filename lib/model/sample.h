/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Where a thread was when an event caught it: its call chain as bare addresses, its registers and
 * a dump of its stack. Any of them may be missing. lib/stacks turns a sample into a chain.
 */
#pragma once

#include "base/cursor.h"
#include "base/intern.h"

/** The markers in a list of addresses that say whose addresses follow. */
#define WR_CONTEXT_KERNEL ((uint64_t)-128)
#define WR_CONTEXT_USER ((uint64_t)-512)
#define WR_CONTEXT_USER_DEFERRED ((uint64_t)-640)
/** Entries from here up are markers; those not named above are for hypervisors and guests. */
#define WR_CONTEXT_FIRST ((uint64_t)-4095)

/** 64-bit numbers in this machine's byte order, at any alignment. */
struct wr_words {
	const uint8_t *bytes;
	size_t count;
};

static inline uint64_t wr_word(struct wr_words words, size_t index)
{
	return wr_load64(words.bytes + index * 8, false);
}

static inline uint64_t wr_hash_words(struct wr_words words)
{
	return wr_hash(words.bytes, words.count * sizeof(uint64_t));
}

/** Whether a chain's last word is no address, but the cookie of a user part that comes later. */
static inline bool wr_ends_in_cookie(struct wr_words chain)
{
	return chain.count >= 2 && wr_word(chain, chain.count - 2) == WR_CONTEXT_USER_DEFERRED;
}

/** Tells one chain of addresses from another. 0 if it is empty or has a cookie. */
static inline uint64_t wr_hash_chain(struct wr_words chain)
{
	return chain.count && !wr_ends_in_cookie(chain) ? wr_hash_words(chain) : 0;
}

enum wr_regs_abi {
	WR_REGS_NONE,
	WR_REGS_32,
	WR_REGS_64,
};

/** Why a chain's user part ends where it does. Packed files store these numbers. */
enum wr_chain_end {
	/** It reached the thread's first frame, or the thread has no user part. */
	WR_CHAIN_WHOLE,
	/** The stack dump was too small. */
	WR_CHAIN_DUMP_TOO_SMALL,
	/** A binary, or its unwind table, is missing. */
	WR_CHAIN_NO_UNWIND_INFO,
	/** A frame-pointer chain went astray or stopped early, or an address is in no mapping. */
	WR_CHAIN_BROKEN,
	/** It reached the kernel's depth limit or ours. */
	WR_CHAIN_TOO_DEEP,
	/** The recorder had fallen behind, and so kept only the innermost frame. */
	WR_CHAIN_SHED,
	WR_CHAIN_END_COUNT,
};

/** All zeroes is a sample that caught nothing. */
struct wr_sample {
	/** The instruction that was running; 0 if not recorded. */
	uint64_t ip;
	/** Innermost first, with WR_CONTEXT_* markers. */
	struct wr_words chain;
	/** wr_hash_chain(), if a source has worked that out ahead on another thread; else 0. */
	uint64_t chain_hash;
	/** If its user part came from a dump that is gone: that part's wr_chain_end, plus one. */
	uint8_t unwound;
	enum wr_regs_abi regs_abi;
	/** The user registers: one word for each bit of the mask, lowest bit first. The bits are
	 * those of the kernel's asm/perf_regs.h. */
	uint64_t regs_mask;
	struct wr_words regs;
	/** The valid part of the user stack, from the stack pointer up, in the recorded machine's
	 * byte order. */
	const uint8_t *stack;
	size_t stack_size;
	/** How much stack was asked for. A dump that fills this may have been cut short. */
	size_t stack_asked;
};

/** The register with this bit of the mask. False if the sample does not have it. */
static inline bool wr_sample_register(const struct wr_sample *sample, unsigned int bit,
				      uint64_t *ret)
{
	const uint64_t own = UINT64_C(1) << bit;
	const size_t index = (size_t)__builtin_popcountll(sample->regs_mask & (own - 1));

	if (!(sample->regs_mask & own) || index >= sample->regs.count)
		return false;
	*ret = wr_word(sample->regs, index);
	return true;
}

/** For events that have none. */
extern const struct wr_sample wr_no_sample;
