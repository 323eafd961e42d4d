/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs the entries and exits of interrupts, which nest, on each CPU. */
#include "timeline/internal.h"

/** The innermost open interrupt of this kind and number, counted from 1; or 0. */
static uint32_t find_open(const struct wr_cpu *cpu, const struct wr_event *event)
{
	uint32_t depth = cpu->nesting;

	while (depth && (cpu->interrupts[depth - 1].kind != event->interrupt.kind ||
			 cpu->interrupts[depth - 1].number != event->interrupt.number))
		depth--;
	return depth;
}

void wr_interrupt_enter(struct wr_timeline *timeline, const struct wr_event *event,
			const struct wr_life *current)
{
	struct wr_cpu *cpu = wr_cpu_at(timeline, event->cpu);
	const uint32_t stale = find_open(cpu, event);

	// None interrupts itself, so the earlier one's exit is missing.
	if (stale || cpu->nesting == WR_DEEPEST_NESTING)
		cpu->nesting = stale ? stale - 1 : 0;
	cpu->interrupts[cpu->nesting++] = (struct wr_interrupt){
		.kind = event->interrupt.kind,
		.number = event->interrupt.number,
		.cpu = event->cpu,
		.name = wr_intern(&timeline->names, event->interrupt.name.bytes,
				  event->interrupt.name.size),
		.start = event->time,
		.thread = current ? &current->thread : NULL,
	};
}

void wr_interrupt_exit(struct wr_timeline *timeline, const struct wr_event *event)
{
	struct wr_cpu *cpu = wr_cpu_at(timeline, event->cpu);
	const uint32_t depth = find_open(cpu, event);

	if (!depth)
		return;

	// While one is open, its own_time holds the time of those within it.
	struct wr_interrupt interrupt = cpu->interrupts[depth - 1];

	interrupt.end = event->time;
	interrupt.own_time = wr_minus(interrupt.end - interrupt.start, interrupt.own_time);
	cpu->nesting = depth - 1;
	if (cpu->nesting)
		cpu->interrupts[cpu->nesting - 1].own_time += interrupt.end - interrupt.start;
	WR_TELL(timeline, interrupt, &interrupt);
}
