/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/snapshot.h"

#include "timeline/syscalls.h"

static uint32_t chain_of(struct wr_timeline *timeline, const struct wr_snapshot_thread *seen)
{
	struct wr_stacks *stacks = timeline->stacks;
	const uint32_t kernel =
		seen->kernel.count
			? wr_stacks_chain_of_names(stacks, seen->kernel.data, seen->kernel.count)
			: 0;

	if (!(seen->pc || seen->addresses.count) ||
	    (kernel && !(timeline->sinks.wants & (WR_WANT_CHAINS | WR_WANT_SYSCALL_CHAINS))))
		return kernel;

	struct wr_dump dump = { seen->sp, seen->pc, seen->stack, seen->stack_size };
	uint64_t cookie;

	if (seen->addresses.count)
		dump.sample = (struct wr_sample){
			.chain = { (const uint8_t *)seen->addresses.data, seen->addresses.count },
			.unwound = seen->unwound,
		};
	else
		wr_stacks_dress(stacks, seen->pid, &dump);

	const uint32_t chain = wr_stacks_chain(stacks, seen->pid, &dump.sample, &cookie);

	return wr_stacks_join(stacks, kernel ? kernel : chain, chain);
}

void wr_snapshot_hand_out(struct wr_timeline *timeline)
{
	wr_vec_each(seen, &timeline->description->snapshot->threads) {
		struct wr_tracked_thread *thread =
			wr_thread_table_find(&timeline->threads, seen->tid);

		if (!wr_is_followed(thread) || thread->info.pid != seen->pid)
			continue;
		thread->snapshot = seen;
		// Its process's mappings may be gone by the time that the wait ends.
		thread->snapshot_chain = chain_of(timeline, seen);
	}
}

/** `first_news` is the time of the first event about the thread. */
static bool still_holds(const struct wr_timeline *timeline, const struct wr_tracked_thread *thread,
			uint64_t first_news)
{
	const uint64_t read_at = thread->snapshot->time;

	return first_news >= read_at && thread->cursor == timeline->facts.start &&
	       timeline->facts.has_switch_ins && timeline->doubt_since > read_at &&
	       !wr_holes_any(&timeline->holes, thread->cursor, read_at);
}

void wr_snapshot_fill_absence(struct wr_timeline *timeline, struct wr_tracked_thread *thread,
			      uint64_t end)
{
	const struct wr_snapshot_thread *seen = thread->snapshot;
	struct wr_absence *absence = &thread->absence;

	if (!absence->teller && thread->run_start == WR_NO_RUN && wr_is_wait(seen->state) &&
	    still_holds(timeline, thread, end)) {
		if (absence->state == WR_STATE_WAITING)
			absence->state = seen->state;
		absence->chain.chain = thread->snapshot_chain;
		if (seen->in_syscall && thread->syscall.phase == WR_SYSCALL_UNSEEN)
			wr_presume_syscall(timeline, thread);
	}
	thread->snapshot = NULL;
}

bool wr_snapshot_shows_running(const struct wr_timeline *timeline,
			       const struct wr_tracked_thread *thread, uint64_t time)
{
	return thread->snapshot && thread->phase == WR_UNSEEN &&
	       thread->snapshot->state == WR_STATE_RUNNING && still_holds(timeline, thread, time);
}
