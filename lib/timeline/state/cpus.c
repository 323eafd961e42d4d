/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/state/cpus.h"

/** The innermost open interrupt of this kind and number, counted from 1; or 0. */
static uint32_t find_open(const struct wr_cpu *cpu, const struct wr_event *event)
{
	uint32_t depth = cpu->nesting;

	while (depth && (cpu->interrupts[depth - 1].kind != event->interrupt.kind ||
			 cpu->interrupts[depth - 1].number != event->interrupt.number))
		depth--;
	return depth;
}

void wr_cpu_enter_interrupt(struct wr_cpu *cpu, const struct wr_event *event, uint32_t name,
			    const struct wr_thread *thread)
{
	const uint32_t stale = find_open(cpu, event);

	// No interrupt interrupts itself, so the earlier one's exit is missing.
	if (stale || cpu->nesting == WR_DEEPEST_NESTING)
		cpu->nesting = stale ? stale - 1 : 0;
	cpu->interrupts[cpu->nesting++] = (struct wr_interrupt){
		.kind = event->interrupt.kind,
		.number = event->interrupt.number,
		.cpu = event->cpu,
		.name = name,
		.start = event->time,
		.thread = thread,
	};
}

bool wr_cpu_exit_interrupt(struct wr_cpu *cpu, const struct wr_event *event,
			   struct wr_interrupt *ret)
{
	const uint32_t depth = find_open(cpu, event);

	if (!depth)
		return false;
	// While an interrupt is open, its own_time holds the time of those within it.
	*ret = cpu->interrupts[depth - 1];
	ret->end = event->time;
	ret->own_time = wr_minus(ret->end - ret->start, ret->own_time);
	cpu->nesting = depth - 1;
	if (cpu->nesting)
		cpu->interrupts[cpu->nesting - 1].own_time += ret->end - ret->start;
	return true;
}
