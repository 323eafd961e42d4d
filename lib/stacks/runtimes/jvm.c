/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/runtimes/jvm.h"

enum {
	WORD = 8,
	/** The slots of rbp and rsp. */
	FP = 6,
	SP = 7,
	/** An interpreted frame keeps these below where its frame pointer points. */
	CALLERS_SP = WORD,
	METHOD = 3 * WORD,
	MOST_REMEMBERED = 1 << 16,
};

void wr_jvm_forget(struct wr_jvm *jvm)
{
	wr_map_free(&jvm->by_pc);
	wr_map_free(&jvm->by_method);
	wr_vec_free(&jvm->frames);
}

static uint32_t name_of(struct wr_jvm *jvm, uint64_t method)
{
	if (!wr_map_get(&jvm->by_method, method)) {
		WR_AUTO_FREE char *name = wr_jvm_method_name(&jvm->tables, method);

		wr_map_set(&jvm->by_method, method,
			   wr_intern_text(jvm->names, name ? name : "[Java method]"));
	}
	return wr_map_get(&jvm->by_method, method);
}

static void describe(struct wr_jvm *jvm, uint64_t pc, struct wr_java_frame *frame)
{
	struct wr_jvm_code code;

	if (wr_jvm_is_interpreter(&jvm->tables, pc)) {
		*frame = (struct wr_java_frame){ WR_JAVA_INTERPRETED, .count = 1 };
	} else if (wr_jvm_code_at(&jvm->tables, pc, &code)) {
		*frame = (struct wr_java_frame){ WR_JAVA_COMPILED, code.frame_size,
						 (uint32_t)wr_max(code.count, 1) };
		for (size_t i = 0; i < frame->count; i++)
			frame->names[i] = code.count ? name_of(jvm, code.methods[i])
						     : wr_intern_text(jvm->names, "[Java stub]");
	}
}

const struct wr_java_frame *wr_jvm_frame(struct wr_jvm *jvm, struct wr_unwind_state *state)
{
	const uint64_t pc = state->slots[WR_SLOT_PC];
	uint64_t fp, method = 0;

	if (jvm->by_pc.count + jvm->by_method.count >= MOST_REMEMBERED)
		wr_jvm_forget(jvm);
	if (!wr_map_get(&jvm->by_pc, pc)) {
		describe(jvm, pc, wr_vec_add(&jvm->frames));
		wr_map_set(&jvm->by_pc, pc, (uint32_t)jvm->frames.count);
	}

	struct wr_java_frame *frame = &jvm->frames.data[wr_map_get(&jvm->by_pc, pc) - 1];

	if (frame->kind == WR_JAVA_INTERPRETED) {
		if (wr_state_get(state, FP, &fp))
			wr_state_load(state, fp - METHOD, &method);
		frame->names[0] = name_of(jvm, method);
	}
	return frame->kind ? frame : NULL;
}

/** Every frame ends in the caller's frame pointer and the return address. */
bool wr_jvm_step(const struct wr_java_frame *frame, struct wr_unwind_state *state)
{
	uint64_t base, sp, fp, pc;

	if (!wr_state_get(state, frame->frame_size ? SP : FP, &base))
		return false;

	const uint64_t end = sp =
		base + (uint64_t)(frame->frame_size ? frame->frame_size : 2) * WORD;

	// The interpreter extends its caller's frame, whose size counts from where that ended
	// before.
	if ((frame->kind == WR_JAVA_INTERPRETED && !wr_state_load(state, base - CALLERS_SP, &sp)) ||
	    !wr_state_load(state, end - WORD, &pc) || !wr_state_load(state, end - 2 * WORD, &fp))
		return false;
	// Java code saves no other register, and a caller's frame lies higher.
	if (sp <= state->slots[SP] && state->known >> SP & 1)
		return false;
	state->known = 0;
	wr_state_set(state, SP, sp);
	wr_state_set(state, FP, fp);
	wr_state_set(state, WR_SLOT_PC, pc);
	return true;
}
