/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/unwind/shortcuts.h"

#include "base/alloc.h"

enum {
	TABLE_BITS = 13,
	TABLE_SIZE = 1 << TABLE_BITS,
	/** Then it starts again, which also drops those of mappings that are gone. */
	MOST_SHORTCUTS = TABLE_SIZE / 2,
};

enum base {
	/** It is a thread's first frame. */
	NO_CALLER,
	FROM_SP,
	FROM_FP,
};

struct wr_shortcut {
	uint64_t address;
	uint32_t stamp, site;
	/** The CFA is this far above the register that `base` names. */
	int32_t frame_size;
	/** How far below the CFA these were saved. 0 if the frame pointer keeps its value. */
	uint16_t pc_depth, fp_depth;
	/** As in the rule. */
	uint16_t reach;
	/** The place of the shortcut that came next last time. */
	uint16_t caller;
	/** An enum base. */
	uint8_t base;
};

void wr_shortcuts_free(struct wr_shortcuts *shortcuts)
{
	free(shortcuts->table);
	shortcuts->table = NULL;
	shortcuts->count = 0;
}

bool wr_shortcuts_pay_off(struct wr_shortcuts *shortcuts, uint32_t stamp)
{
	struct wr_stamp_use *use = &shortcuts->uses[stamp % WR_COUNT(shortcuts->uses)];

	if (use->stamp != stamp)
		*use = (struct wr_stamp_use){ stamp };
	if (use->walks == WR_WALKS_WITHOUT_SHORTCUTS)
		return true;
	use->walks++;
	return false;
}

/** Its shortcut; or else the free place for that, whose stamp is 0. */
static inline struct wr_shortcut *place_of(struct wr_shortcut *table,
					   struct wr_stamped_address where)
{
	size_t i =
		(where.address + where.stamp) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_BITS);

	while (wr_unlikely(table[i].address != where.address || table[i].stamp != where.stamp) &&
	       table[i].stamp)
		i = (i + 1) % TABLE_SIZE;
	return &table[i];
}

static bool cut_down(const struct wr_arch *arch, const struct wr_unwind_rule *rule,
		     struct wr_shortcut *ret)
{
	const uint8_t fp = arch->frame_pointer.cfa.base;

	if (!rule->reach || rule->reach > UINT16_MAX ||
	    (rule->cfa.base != arch->sp && rule->cfa.base != fp))
		return false;
	ret->base = rule->cfa.base == arch->sp ? FROM_SP : FROM_FP;
	ret->frame_size = rule->cfa.operand;
	ret->pc_depth = (uint16_t)-rule->pc.operand;
	ret->reach = (uint16_t)rule->reach;
	for (uint32_t i = 0; i < rule->saved_count; i++) {
		if (rule->saved[i].target == arch->sp)
			return false;
		if (rule->saved[i].target == fp)
			ret->fp_depth = (uint16_t)-rule->saved[i].operand;
	}
	return true;
}

void wr_shortcuts_add(struct wr_shortcuts *shortcuts, const struct wr_arch *arch,
		      struct wr_stamped_address where, uint32_t site,
		      const struct wr_unwind_rule *rule)
{
	if (shortcuts->count == MOST_SHORTCUTS)
		wr_shortcuts_free(shortcuts);
	if (!shortcuts->table)
		shortcuts->table = wr_alloc(TABLE_SIZE, sizeof(*shortcuts->table));

	struct wr_shortcut *place = place_of(shortcuts->table, where);
	struct wr_shortcut shortcut = { where.address, where.stamp, site };

	if (place->stamp || (rule->kind != WR_RULE_OUTERMOST && !cut_down(arch, rule, &shortcut)))
		return;
	*place = shortcut;
	shortcuts->count++;
}

/**
 * Most functions are called from where they were last time. Trying that first lets the CPU go on
 * to the next frames, and not wait for each address to be loaded, hashed and looked up.
 */
static inline struct wr_shortcut *caller_of(struct wr_shortcut *table, struct wr_shortcut *callee,
					    struct wr_stamped_address where)
{
	struct wr_shortcut *caller = &table[callee->caller];

	if (wr_unlikely(caller->address != where.address || caller->stamp != where.stamp)) {
		caller = place_of(table, where);
		callee->caller = (uint16_t)(caller - table);
	}
	return caller;
}

bool wr_shortcuts_follow(struct wr_shortcuts *shortcuts, const struct wr_arch *arch, uint32_t stamp,
			 const struct wr_unwind_state *state, struct wr_part_draft *ret)
{
	const uint8_t *const stack = state->stack;
	const uint64_t start = state->stack_start, size = state->stack_size;
	uint64_t address = state->slots[WR_SLOT_PC], sp, fp;

	if (!shortcuts->table || !wr_state_get(state, arch->sp, &sp) ||
	    !wr_state_get(state, arch->frame_pointer.cfa.base, &fp))
		return false;
	ret->end = WR_CHAIN_WHOLE;

	struct wr_shortcut *const table = shortcuts->table;
	struct wr_shortcut *frame = place_of(table, (struct wr_stamped_address){ address, stamp });

	for (uint32_t count = 0; count < WR_MOST_FRAMES;) {
		if (!frame->stamp)
			return false;
		ret->addresses[count] = address;
		ret->sites[count] = frame->site;
		ret->count = ++count;
		if (frame->base == NO_CALLER)
			return true;

		const uint64_t cfa =
			(frame->base == FROM_SP ? sp : fp) + (uint64_t)(int64_t)frame->frame_size;
		const uint64_t depth = cfa - start;

		if (cfa <= sp || depth < frame->reach)
			return false;
		if (depth > size) {
			ret->end = WR_CHAIN_DUMP_TOO_SMALL;
			return depth - frame->pc_depth >= size;
		}
		sp = cfa;
		if (frame->fp_depth)
			fp = wr_load64(stack + depth - frame->fp_depth, false);
		address = wr_load64(stack + depth - frame->pc_depth, false);
		if (!address--) // As the unwinder does, look inside the call.
			return true;
		frame = caller_of(table, frame, (struct wr_stamped_address){ address, stamp });
	}
	return false;
}
