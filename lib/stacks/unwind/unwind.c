/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/unwind/unwind.h"

#include "stacks/live.h"
#include "stacks/unwind/expression.h"

/* One walk up a stack. */
struct walk {
	const struct wr_unwinder *unwinder;
	struct wr_unwind_state *state;
	/** The bits of a return address that are not a signature. */
	uint64_t address_mask;
	bool dump_is_full;
	/** Where the last frame was; the next is likely to be there too. */
	const struct wr_region *region;
	/** Where the frame before it was, or NULL. */
	const struct wr_region *callee;
	/** The frame was stopped at its address, and has made no call from there. */
	bool interrupted;
	/**
	 * step_quickly() applies: words have 8 bytes in our own order, and the CFA is the stack
	 * pointer.
	 */
	bool is_usual;
	bool has_shortcuts;
};

static const struct wr_region *code_region(const struct wr_maps *maps, uint64_t address)
{
	const struct wr_region *region = wr_maps_find(maps, address);

	return region && region->executable ? region : NULL;
}

static inline uint32_t site_in(struct wr_binaries *binaries, const struct wr_region *region,
			       uint64_t address)
{
	return wr_binaries_site(binaries, region->binary, wr_region_offset(region, address));
}

uint32_t wr_user_site(struct wr_binaries *binaries, const struct wr_maps *maps, uint64_t address)
{
	const struct wr_region *region = code_region(maps, address);

	if (!region)
		return wr_is_method(address) ? wr_binaries_method_site(binaries, address) : 0;
	return site_in(binaries, region, address);
}

static const struct wr_unwind_rule *rule_of(const struct wr_unwinder *unwinder, uint32_t number)
{
	struct wr_code_site *site = &unwinder->binaries->sites.data[number];

	if (wr_unlikely(!site->rule))
		site->rule = wr_unwind_rule_at(unwinder->rules, unwinder->binaries, unwinder->arch,
					       site);
	return site->rule;
}

/*
 * The mask that takes the signature off a signed return address. The recording does not say how
 * wide addresses are, but none is above the highest mapping.
 */
static uint64_t address_mask(const struct wr_unwinder *unwinder)
{
	const struct wr_region *highest =
		unwinder->arch->signs_pointers ? wr_maps_floor(unwinder->maps, UINT64_MAX) : NULL;

	return highest ? UINT64_MAX >> __builtin_clzll((highest->end - 1) | 1) : UINT64_MAX;
}

/* What a recipe gives before any load. */
static inline bool compute(const struct walk *walk, const struct wr_recipe *recipe, uint64_t *ret)
{
	if (wr_unlikely(recipe->flags & WR_RECIPE_EXPRESSION)) {
		const struct wr_pool *pool = &walk->unwinder->rules->expressions;
		const uint32_t number = (uint32_t)recipe->operand;

		return wr_dwarf_evaluate(wr_pool_bytes(pool, number),
					 wr_pool_size(pool, number) /
						 sizeof(struct wr_dwarf_operation),
					 walk->state, ret);
	}
	if (!wr_state_get(walk->state, recipe->base, ret))
		return false;
	*ret = wr_state_wrap(walk->state, *ret + (uint64_t)(int64_t)recipe->operand);
	return true;
}

static inline bool follow(const struct walk *walk, const struct wr_recipe *recipe, uint64_t *ret)
{
	return compute(walk, recipe, ret) &&
	       (!(recipe->flags & WR_RECIPE_LOAD) || wr_state_load(walk->state, *ret, ret));
}

static bool saved_value(const struct walk *walk, const struct wr_recipe *recipe, uint64_t *ret)
{
	if (!compute(walk, recipe, ret))
		return false;
	if (!(recipe->flags & WR_RECIPE_LOAD))
		return true;
	// In an epilogue, the table still points at registers that have been popped.
	if (*ret < walk->state->stack_start)
		return wr_state_get(walk->state, recipe->target, ret);
	return wr_state_load(walk->state, *ret, ret);
}

static void restore_registers(struct walk *walk, const struct wr_unwind_rule *rule, uint64_t cfa)
{
	const struct wr_arch *arch = walk->unwinder->arch;
	uint64_t values[WR_SLOT_COUNT];
	bool found[WR_SLOT_COUNT];

	// Every recipe is in terms of the callee's registers, so work all out before changing any.
	for (uint32_t i = 0; i < rule->saved_count; i++)
		found[i] = saved_value(walk, &rule->saved[i], &values[i]);
	wr_state_set(walk->state, arch->sp, cfa - arch->cfa_bias);
	wr_state_forget(walk->state, arch->link);
	for (uint32_t i = 0; i < rule->saved_count; i++) {
		if (found[i])
			wr_state_set(walk->state, rule->saved[i].target, values[i]);
		else
			wr_state_forget(walk->state, rule->saved[i].target);
	}
}

/*
 * A stack grows down, so a caller's frame lies above its callee's. That keeps the walk from
 * looping. Only an interrupted function may have no frame at all.
 */
static bool moves_outward(const struct walk *walk, const struct wr_unwind_rule *rule, uint64_t cfa)
{
	const struct wr_arch *arch = walk->unwinder->arch;
	const uint64_t old_sp = walk->state->slots[arch->sp], sp = cfa - arch->cfa_bias;

	return rule->kind == WR_RULE_SIGNAL || sp > old_sp || (sp == old_sp && walk->interrupted);
}

/* Go to the caller, or leave the registers as they are. A guess must lead to code. */
static bool step(struct walk *walk, const struct wr_unwind_rule *rule, bool is_guess)
{
	uint64_t cfa, pc;

	if (rule->kind < WR_RULE_CALL || !follow(walk, &rule->cfa, &cfa) ||
	    !moves_outward(walk, rule, cfa))
		return false;
	wr_state_set(walk->state, WR_SLOT_CFA, cfa);
	if (!follow(walk, &rule->pc, &pc))
		return false;
	pc &= walk->address_mask;
	if (is_guess && !code_region(walk->unwinder->maps, pc - 1))
		return false;
	restore_registers(walk, rule, cfa);
	wr_state_set(walk->state, WR_SLOT_PC, pc);
	walk->interrupted = rule->kind == WR_RULE_SIGNAL;
	return true;
}

/*
 * What step() does, for the common kind of rule, with one check of the bounds for all its loads.
 * False if step() must do it.
 */
static inline bool step_quickly(struct walk *walk, const struct wr_unwind_rule *rule)
{
	struct wr_unwind_state *state = walk->state;
	const struct wr_arch *arch = walk->unwinder->arch;
	uint64_t cfa;

	if (!walk->is_usual || !rule->reach || !wr_state_get(state, rule->cfa.base, &cfa))
		return false;
	cfa += (uint64_t)(int64_t)rule->cfa.operand;

	const uint64_t depth = cfa - state->stack_start;

	if (cfa <= state->slots[arch->sp] || depth < rule->reach || depth > state->stack_size)
		return false;

	const uint8_t *frame = state->stack + depth;

	wr_state_set(state, WR_SLOT_CFA, cfa);
	wr_state_set(state, arch->sp, cfa);
	wr_state_forget(state, arch->link);
	for (const struct wr_recipe *saved = rule->saved; saved < rule->saved + rule->saved_count;
	     saved++)
		wr_state_set(state, saved->target, wr_load64(frame + saved->operand, false));
	wr_state_set(state, WR_SLOT_PC,
		     wr_load64(frame + rule->pc.operand, false) & walk->address_mask);
	walk->interrupted = false;
	return true;
}

static bool step_by_frame_pointer(struct walk *walk)
{
	const struct wr_arch *arch = walk->unwinder->arch;

	if (!step(walk, &arch->frame_pointer, true))
		return false;
	if (arch->floating_frame_record)
		wr_state_forget(walk->state, arch->sp);
	return true;
}

/* One that has pushed the frame pointer is stepped over like any other JIT code. */
static bool is_python_trampoline(const struct walk *walk)
{
	const struct wr_arch *arch = walk->unwinder->arch;
	uint64_t fp;

	return walk->region->binary->kind == WR_BINARY_JIT && walk->callee &&
	       walk->callee->binary->is_python &&
	       !(wr_state_get(walk->state, arch->frame_pointer.cfa.base, &fp) &&
		 fp == walk->state->slots[arch->sp] && !arch->floating_frame_record);
}

static bool step_without_cfi(struct walk *walk, const struct wr_unwind_rule *rule)
{
	const struct wr_arch *arch = walk->unwinder->arch;

	if (walk->interrupted && walk->region->binary->kind == WR_BINARY_VDSO &&
	    step(walk, &arch->vdso_syscall, true))
		return true;
	if (is_python_trampoline(walk) && step(walk, &arch->python_trampoline, true))
		return true;
	// glibc's clone() ends its CFI before the syscall, in which the parent of a vfork waits.
	if (walk->interrupted && rule->kind == WR_RULE_NOT_COVERED && step(walk, &arch->leaf, true))
		return true;
	return step_by_frame_pointer(walk);
}

/* Take the registers from where the kernel put them before it ran a signal handler. */
static bool step_over_signal(struct walk *walk)
{
	const struct wr_arch *arch = walk->unwinder->arch;
	uint64_t sp, value;

	if (!wr_state_get(walk->state, arch->sp, &sp))
		return false;
	for (size_t i = 0; i < arch->perf_count; i++) {
		if (!wr_state_load(walk->state, sp + arch->signal_registers + i * 8, &value))
			return false;
		wr_state_set(walk->state, arch->perf_slots[i], value);
	}
	walk->interrupted = true;
	return true;
}

/* The vDSO calls nothing outside itself. So a return to it from outside is a signal handler's. */
static bool is_signal_return(const struct walk *walk)
{
	return !walk->interrupted && walk->region->binary->kind == WR_BINARY_VDSO &&
	       walk->callee->binary != walk->region->binary;
}

static bool enter_region(struct walk *walk, uint64_t address)
{
	if (!walk->region || address < walk->region->start || address >= walk->region->end)
		walk->region = code_region(walk->unwinder->maps, address);
	return walk->region;
}

static enum wr_chain_end end_of_failed_step(const struct walk *walk, bool overran)
{
	return overran && walk->dump_is_full ? WR_CHAIN_DUMP_TOO_SMALL : WR_CHAIN_BROKEN;
}

/* Go to the caller by the best means there is. On failure, *why says what stood in the way. */
static bool step_out(struct walk *walk, const struct wr_unwind_rule *rule, bool is_signal,
		     enum wr_chain_end *why)
{
	bool stepped;

	walk->state->overran = false;
	if (is_signal && walk->unwinder->arch->signal_registers) {
		stepped = step_over_signal(walk);
	} else if (rule->kind >= WR_RULE_CALL) {
		// The rule may need a register that an earlier guess has lost.
		stepped = step(walk, rule, false) ||
			  (!walk->state->overran && step_by_frame_pointer(walk));
	} else {
		*why = WR_CHAIN_NO_UNWIND_INFO;
		return !is_signal && step_without_cfi(walk, rule);
	}
	*why = end_of_failed_step(walk, walk->state->overran);
	return stepped;
}

static const struct wr_java_frame *java_frame(struct walk *walk)
{
	struct wr_jvm *jvm =
		wr_live_jvm(walk->unwinder->binaries, walk->region->binary, walk->unwinder->maps);

	walk->state->overran = false;
	return jvm ? wr_jvm_frame(jvm, walk->state) : NULL;
}

/* Add its methods, and go to its caller. On failure, *why says what stood in the way. */
static bool take_java_frame(struct walk *walk, const struct wr_java_frame *frame,
			    struct wr_part_draft *draft, enum wr_chain_end *why)
{
	for (size_t i = 0;
	     i < frame->count && draft->count < WR_MOST_FRAMES && !walk->state->overran; i++) {
		draft->addresses[draft->count] = WR_FIRST_METHOD + frame->names[i];
		draft->sites[draft->count++] = wr_binaries_method_site(
			walk->unwinder->binaries, WR_FIRST_METHOD + frame->names[i]);
	}

	// A thread that was interrupted may have been building its frame, or taking it down.
	const bool is_known =
		!walk->interrupted || frame->kind == WR_JAVA_INTERPRETED || frame->frame_size;
	const bool stepped = is_known && wr_jvm_step(frame, walk->state);

	walk->interrupted = false;
	*why = end_of_failed_step(walk, walk->state->overran);
	return stepped;
}

static enum wr_chain_end walk_frames(struct walk *walk, struct wr_part_draft *draft)
{
	struct wr_binaries *binaries = walk->unwinder->binaries;
	enum wr_chain_end why;

	for (uint64_t pc; (pc = walk->state->slots[WR_SLOT_PC]);) {
		// A call may be its function's last instruction, so look inside the call.
		const uint64_t address = pc - !walk->interrupted;

		walk->callee = walk->region;
		if (draft->count == WR_MOST_FRAMES)
			return WR_CHAIN_TOO_DEEP;
		if (!enter_region(walk, address)) {
			draft->addresses[draft->count] = 1;
			draft->sites[draft->count++] = 0;
			return WR_CHAIN_BROKEN;
		}

		const struct wr_java_frame *java =
			wr_unlikely(walk->region->binary->jit.live_pid) ? java_frame(walk) : NULL;

		if (java) {
			if (!take_java_frame(walk, java, draft, &why))
				return why;
			continue;
		}

		const uint32_t site = site_in(binaries, walk->region, address);
		const struct wr_unwind_rule *rule = rule_of(walk->unwinder, site);
		const bool is_signal = rule->kind == WR_RULE_SIGNAL || is_signal_return(walk);

		// No call leads to a signal trampoline: a handler returns to its first byte.
		draft->addresses[draft->count] = is_signal ? pc : address;
		draft->sites[draft->count++] =
			is_signal ? site_in(binaries, walk->region, pc) : site;
		if (walk->has_shortcuts && walk->region->binary->kind == WR_BINARY_FILE)
			wr_shortcuts_add(
				walk->unwinder->shortcuts, walk->unwinder->arch,
				(struct wr_stamped_address){ address, walk->unwinder->stamp }, site,
				rule);
		if (rule->kind == WR_RULE_OUTERMOST)
			break;
		if ((is_signal || !step_quickly(walk, rule)) &&
		    !step_out(walk, rule, is_signal, &why))
			return why;
	}
	return WR_CHAIN_WHOLE;
}

void wr_unwind(const struct wr_unwinder *unwinder, struct wr_unwind_state *state, bool dump_is_full,
	       struct wr_part_draft *ret)
{
	struct walk walk = { unwinder,
			     state,
			     address_mask(unwinder),
			     dump_is_full,
			     .interrupted = true,
			     .is_usual = state->word_size == 8 && !state->swap &&
					 !unwinder->arch->cfa_bias };

	walk.has_shortcuts = unwinder->stamp && walk.is_usual && !unwinder->arch->signs_pointers &&
			     wr_shortcuts_pay_off(unwinder->shortcuts, unwinder->stamp);
	if (walk.has_shortcuts &&
	    wr_shortcuts_follow(unwinder->shortcuts, unwinder->arch, unwinder->stamp, state, ret)) {
		if (ret->end != WR_CHAIN_WHOLE)
			ret->end = end_of_failed_step(&walk, true);
		return;
	}
	ret->count = 0;
	ret->end = walk_frames(&walk, ret);
}

uint64_t wr_leaf_caller(const struct wr_unwinder *unwinder, uint32_t site, uint64_t link)
{
	const struct wr_unwind_rule *rule = rule_of(unwinder, site);

	if (rule->kind != WR_RULE_CALL || rule->pc.flags || rule->pc.base != unwinder->arch->link)
		return 0;
	return link & address_mask(unwinder);
}
