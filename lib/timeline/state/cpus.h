/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each CPU is doing: whose turn it is, and which interrupts it is in. Those can nest. */
#pragma once

#include "base/vec.h"
#include "model/span.h"

enum {
	WR_DEEPEST_NESTING = 8
};

struct wr_cpu {
	/** The last thread seen on it, NULL for the idle task; and since when no other was. */
	const struct wr_thread *thread;
	uint64_t thread_since;
	bool seen;
	/** The interrupts that have begun and not ended, outermost first. */
	uint32_t nesting;
	struct wr_interrupt interrupts[WR_DEEPEST_NESTING];
};

typedef WR_VEC(struct wr_cpu) wr_cpus;

/** Events whose CPU is not known have -1, and share the first entry. */
static inline struct wr_cpu *wr_cpu_at(wr_cpus *cpus, int32_t cpu)
{
	return wr_vec_at(cpus, (size_t)cpu + 1);
}

/** `thread` is on the CPU now. True if that is news. */
static inline bool wr_cpu_give_turn(struct wr_cpu *cpu, const struct wr_thread *thread,
				    uint64_t time)
{
	if (cpu->seen && cpu->thread == thread)
		return false;
	cpu->thread_since = cpu->seen ? time : 0;
	cpu->thread = thread;
	cpu->seen = true;
	cpu->nesting = 0;
	return true;
}

/** The innermost interrupt that the CPU is in, or NULL. */
static inline const struct wr_interrupt *wr_cpu_interrupt(const struct wr_cpu *cpu)
{
	return cpu->nesting ? &cpu->interrupts[cpu->nesting - 1] : NULL;
}

/** `name` is the interrupt's, and `thread` the one that it hit. */
void wr_cpu_enter_interrupt(struct wr_cpu *cpu, const struct wr_event *event, uint32_t name,
			    const struct wr_thread *thread);
/** Gives the interrupt that has ended. False if its entry was not seen. */
bool wr_cpu_exit_interrupt(struct wr_cpu *cpu, const struct wr_event *event,
			   struct wr_interrupt *ret);
