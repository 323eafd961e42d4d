/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A rule says how to get from the registers of a frame to those of its caller.
 *
 * All such knowledge is brought to this one form: a binary's call frame information (CFI), and an
 * architecture's conventions for code that has none. A rule is made of recipes, each of which
 * recovers one register. Registers are held in slots. Slots 0 to 31 are the DWARF registers of
 * those numbers.
 */
#pragma once

#include "base/cursor.h"

enum {
	/** A link register that DWARF numbers above 31. */
	WR_SLOT_LINK = 32,
	WR_SLOT_PC,
	/** The canonical frame address (CFA): by convention, the stack pointer before the call. */
	WR_SLOT_CFA,
	/** Stands for a register that we do not follow. It never has a value. */
	WR_SLOT_NONE,
	WR_SLOT_COUNT,
};

enum {
	/** The result is the address of the value. */
	WR_RECIPE_LOAD = 1,
	/** `operand` is the number of a DWARF expression, and there is no base. */
	WR_RECIPE_EXPRESSION = 2,
};

/** The slot `target` gets the value of the slot `base` plus `operand`. */
struct wr_recipe {
	uint8_t target, base;
	uint16_t flags;
	int32_t operand;
};

enum wr_unwind_rule_kind {
	/** The binary or its table is missing. */
	WR_RULE_NO_TABLE,
	/** The table leaves this code out, as it does for some that is written by hand. */
	WR_RULE_NOT_COVERED,
	/** An ordinary function. This kind and the next have recipes. */
	WR_RULE_CALL,
	/** A signal's frame. The caller was interrupted, so its address is not a return address. */
	WR_RULE_SIGNAL,
	/** A thread's first frame. */
	WR_RULE_OUTERMOST,
};

struct wr_unwind_rule {
	/** An enum wr_unwind_rule_kind. */
	uint32_t kind;
	uint32_t saved_count;
	struct wr_recipe cfa, pc;
	/** Registers that are not listed keep their values. */
	const struct wr_recipe *saved;
	/**
	 * Nearly every rule has a register plus a number for its CFA, and loads all else from just
	 * below that. For such a rule this is the distance from the CFA to the lowest load, so that
	 * one check of the bounds covers them all. For any other it is 0.
	 */
	size_t reach;
};

/** A thread at some frame, and the part of its stack that was recorded. */
struct wr_unwind_state {
	uint64_t slots[WR_SLOT_COUNT];
	/** A bit for each slot that has a value. */
	uint64_t known;
	const uint8_t *stack;
	uint64_t stack_start;
	size_t stack_size;
	uint8_t word_size;
	/** The stack has the other byte order than this machine. */
	bool swap;
	/** A rule tried to read from above the recorded part of the stack. */
	bool overran;
};

static inline bool wr_state_get(const struct wr_unwind_state *state, uint64_t slot, uint64_t *ret)
{
	if (slot >= WR_SLOT_NONE || !(state->known >> slot & 1))
		return false;
	*ret = state->slots[slot];
	return true;
}

static inline void wr_state_set(struct wr_unwind_state *state, unsigned slot, uint64_t value)
{
	state->slots[slot] = value;
	state->known |= UINT64_C(1) << slot;
}

static inline void wr_state_forget(struct wr_unwind_state *state, unsigned slot)
{
	state->known &= ~(UINT64_C(1) << slot);
}

/** Cut a number to the width of the thread's registers. */
static inline uint64_t wr_state_wrap(const struct wr_unwind_state *state, uint64_t value)
{
	return state->word_size == 8 ? value : (uint32_t)value;
}

/** Read a word of the stack. False if it lies outside the dump. */
static inline bool wr_state_load(struct wr_unwind_state *state, uint64_t address, uint64_t *ret)
{
	const uint64_t at = address - state->stack_start;

	if (wr_unlikely(at >= state->stack_size || state->stack_size - at < state->word_size)) {
		state->overran |= address >= state->stack_start;
		return false;
	}
	*ret = state->word_size == 8 ? wr_load64(state->stack + at, state->swap)
				     : wr_load32(state->stack + at, state->swap);
	return true;
}
