/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/glimpses.h"

#include "linux/registers.h"
#include "linux/syscall_classes.h"
#include "timeline/delivery.h"

/** Whether events tell of any syscall that the thread can be in, so that it would count twice. */
static bool is_told_by_events(const struct wr_contents *contents,
			      const struct wr_tracked_thread *thread)
{
	return thread->syscall.phase != WR_SYSCALL_UNSEEN && !contents->syscalls_filtered &&
	       (contents->all_syscall_entries || contents->all_syscall_exits);
}

void wr_glimpse_syscall(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			const struct wr_event *event)
{
	struct wr_absence *absence = &thread->absence;
	const struct wr_sample *sample = event->sample;

	// Those who ask who ended a wait also ask what it was for. Others need not pay for this.
	if (!(timeline->sinks.wants & WR_WANT_WAKERS) || !sample->regs_abi ||
	    !wr_is_asleep(absence->state) || wr_current_syscall(thread) ||
	    is_told_by_events(timeline->contents, thread))
		return;

	const uint32_t chain = absence->chain.chain
				       ? absence->chain.chain
				       : wr_chain_of_words(timeline, event, sample->chain);
	const struct wr_kernel_clues clues = wr_clues_of(timeline, chain);

	// An event for this one syscall may have told of its entry, though none will of its return.
	if (!wr_sleeps_in_syscall(&clues, &timeline->names) ||
	    (thread->syscall.phase == WR_SYSCALL_INSIDE &&
	     thread->syscall.latest.resumes == clues.syscall_name))
		return;

	struct wr_syscall glimpse = {
		.thread = &thread->info,
		.start = absence->start,
		.end = absence->start,
		.bound = WR_BOUND_AT_LEAST,
		.comm = absence->comm,
		.name = clues.syscall_name,
		.resumes = clues.syscall_name,
		.chain = absence->chain.chain,
		.is_32bit = sample->regs_abi == WR_REGS_32 || clues.through_32bit_gate,
		.glimpsed = true,
		.classes = clues.syscall_classes,
	};

	// An exec and a return from a signal replace the registers.
	if (glimpse.classes &
		    (WR_SYSCALL_EXECS | WR_SYSCALL_RETURNS_FROM_SIGNAL | WR_SYSCALL_RESTARTS) ||
	    !wr_arguments_in_registers(timeline->architecture, glimpse.is_32bit, sample,
				       glimpse.args))
		return;
	// nanosleep and clock_nanosleep resume alike, but their arguments differ.
	glimpse.has_args = !(glimpse.classes & WR_SYSCALL_SLEEPS);
	thread->glimpse = glimpse;
	absence->has_glimpse = true;
}

void wr_review_glimpse(const struct wr_timeline *timeline, struct wr_tracked_thread *thread,
		       bool runs_again)
{
	const struct wr_contents *contents = timeline->contents;

	// The syscall's return is still to come. That takes over the arguments, and the spans.
	if (runs_again && contents->all_syscall_exits && !contents->syscalls_filtered)
		thread->absence.has_glimpse = false;
}

void wr_end_glimpse(struct wr_timeline *timeline, struct wr_tracked_thread *thread)
{
	if (!thread->absence.has_glimpse)
		return;
	thread->absence.has_glimpse = false;
	wr_deliver_glimpse(timeline, thread);
}
