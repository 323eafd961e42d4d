/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/unwind/expression.h"

#include <dwarf.h>

enum {
	MOST_VALUES = 32,
	MOST_STEPS = 1000,
	BRANCH_SIZE = 3
};

/*
 * `failed` stays set once anything has gone wrong, so it need not be checked after each operation.
 */
struct evaluator {
	struct wr_unwind_state *state;
	uint64_t values[MOST_VALUES];
	size_t depth;
	bool failed;
};

static void push(struct evaluator *evaluator, uint64_t value)
{
	if (evaluator->depth == MOST_VALUES)
		evaluator->failed = true;
	else
		evaluator->values[evaluator->depth++] = wr_state_wrap(evaluator->state, value);
}

static uint64_t pick(struct evaluator *evaluator, uint64_t below_top)
{
	if (below_top < evaluator->depth)
		return evaluator->values[evaluator->depth - 1 - below_top];
	evaluator->failed = true;
	return 0;
}

static uint64_t pop(struct evaluator *evaluator)
{
	const uint64_t value = pick(evaluator, 0);

	evaluator->depth -= evaluator->depth > 0;
	return value;
}

static uint64_t slot_value(struct evaluator *evaluator, uint64_t slot)
{
	uint64_t value = 0;

	evaluator->failed |= !wr_state_get(evaluator->state, slot, &value);
	return value;
}

static uint64_t load(struct evaluator *evaluator, uint64_t address)
{
	uint64_t value = 0;

	evaluator->failed |= !wr_state_load(evaluator->state, address, &value);
	return value;
}

static int64_t as_signed(const struct evaluator *evaluator, uint64_t value)
{
	return evaluator->state->word_size == 8 ? (int64_t)value : (int32_t)value;
}

static uint64_t combine(struct evaluator *evaluator, uint32_t code)
{
	const uint64_t b = pop(evaluator), a = pop(evaluator);
	const int64_t signed_a = as_signed(evaluator, a), signed_b = as_signed(evaluator, b);

	// clang-format off
	switch (code) {
	case DW_OP_plus: return a + b;
	case DW_OP_minus: return a - b;
	case DW_OP_mul: return a * b;
	case DW_OP_and: return a & b;
	case DW_OP_or: return a | b;
	case DW_OP_xor: return a ^ b;
	case DW_OP_shl: return b < 64 ? a << b : 0;
	case DW_OP_shr: return b < 64 ? a >> b : 0;
	case DW_OP_shra: return (uint64_t)(signed_a >> wr_min(b, 63));
	case DW_OP_eq: return a == b;
	case DW_OP_ne: return a != b;
	case DW_OP_lt: return signed_a < signed_b;
	case DW_OP_le: return signed_a <= signed_b;
	case DW_OP_gt: return signed_a > signed_b;
	case DW_OP_ge: return signed_a >= signed_b;
	}
	// clang-format on
	evaluator->failed = true;
	return 0;
}

/* The value that an operation pushes, after it has popped its operands. */
static uint64_t result_of(struct evaluator *evaluator, const struct wr_dwarf_operation *operation)
{
	const uint32_t code = operation->code;

	// clang-format off
	switch (code) {
	case DW_OP_lit0 ... DW_OP_lit31: return code - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_consts: return operation->first;
	case DW_OP_breg0 ... DW_OP_breg31:
		return slot_value(evaluator, code - DW_OP_breg0) + operation->first;
	case DW_OP_bregx: return slot_value(evaluator, operation->first) + operation->second;
	case DW_OP_call_frame_cfa: return slot_value(evaluator, WR_SLOT_CFA);
	case DW_OP_dup: return pick(evaluator, 0);
	case DW_OP_over: return pick(evaluator, 1);
	case DW_OP_pick: return pick(evaluator, operation->first);
	case DW_OP_deref: return load(evaluator, pop(evaluator));
	case DW_OP_plus_uconst: return pop(evaluator) + operation->first;
	case DW_OP_neg: return -pop(evaluator);
	case DW_OP_not: return ~pop(evaluator);
	default: return combine(evaluator, code);
	}
	// clang-format on
}

static void swap_top(struct evaluator *evaluator)
{
	const uint64_t top = pop(evaluator), second = pop(evaluator);

	push(evaluator, top);
	push(evaluator, second);
}

/* The index at which a branch goes on; `count` if that is the end. */
static size_t branch_target(const struct wr_dwarf_operation *operations, size_t count,
			    const struct wr_dwarf_operation *branch)
{
	const int64_t position = (int64_t)branch->position + BRANCH_SIZE + (int16_t)branch->first;
	size_t index = 0;

	while (index < count && operations[index].position != position)
		index++;
	return index;
}

bool wr_dwarf_evaluate(const struct wr_dwarf_operation *operations, size_t count,
		       struct wr_unwind_state *state, uint64_t *ret)
{
	struct evaluator evaluator = { .state = state };

	for (size_t next = 0, steps = 0; next < count; steps++) {
		const struct wr_dwarf_operation *operation = &operations[next++];

		if (evaluator.failed || steps == MOST_STEPS)
			return false;
		if (operation->code == DW_OP_skip || operation->code == DW_OP_bra) {
			if (operation->code == DW_OP_skip || pop(&evaluator))
				next = branch_target(operations, count, operation);
		} else if (operation->code == DW_OP_drop) {
			pop(&evaluator);
		} else if (operation->code == DW_OP_swap) {
			swap_top(&evaluator);
		} else if (operation->code != DW_OP_nop) {
			push(&evaluator, result_of(&evaluator, operation));
		}
	}
	*ret = pop(&evaluator);
	return !evaluator.failed;
}
