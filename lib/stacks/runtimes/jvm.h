/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Steps through the Java frames of a running HotSpot JVM on x86-64, interpreted or compiled, and
 * names their methods. It needs no flags of that JVM.
 */
#pragma once

#include "base/intern.h"
#include "base/map.h"
#include "stacks/runtimes/jvm_code.h"
#include "stacks/unwind/rule.h"

struct wr_java_frame {
	enum {
		WR_JAVA_UNKNOWN,
		WR_JAVA_INTERPRETED,
		WR_JAVA_COMPILED
	} kind;
	/** As in `struct wr_jvm_code`, but with the numbers of names. A stub has one too. */
	uint32_t frame_size, count;
	uint32_t names[WR_MOST_INLINED_METHODS];
};

/** Set `tables.process` and `names`, zero the rest, and read the tables. */
struct wr_jvm {
	struct wr_jvm_tables tables;
	/** The names of methods go here. */
	struct wr_pool *names;

	/** From an address of code to its place in `frames`; and from a method's to its name. */
	struct wr_map by_pc, by_method;
	WR_VEC(struct wr_java_frame) frames;
};

/** Addresses are used again once code and classes are unloaded, so call this now and then. */
void wr_jvm_forget(struct wr_jvm *jvm);

/**
 * The frame at the state's program counter, with its names innermost first; valid until the next
 * call. NULL if that is not the JVM's code.
 */
const struct wr_java_frame *wr_jvm_frame(struct wr_jvm *jvm, struct wr_unwind_state *state);
/** Go to its caller. False if the stack does not show that. */
bool wr_jvm_step(const struct wr_java_frame *frame, struct wr_unwind_state *state);
