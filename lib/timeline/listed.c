/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the sidecar adds: the recording's true edges, and the waits that were under way. */
#include "timeline/internal.h"

/** perf takes far less than this to turn its events on or off. */
#define WIDEST_MARGIN (10 * WR_SECOND)

bool wr_listed_is_outside(struct wr_timeline *timeline, const struct wr_event *event)
{
	const struct wr_snapshot *sidecar = timeline->description->snapshot;
	const uint64_t time = event->time;
	const uint64_t distance = wr_max(wr_minus(sidecar->start, time),
					 sidecar->stop ? wr_minus(time, sidecar->stop) : 0);

	if (wr_likely(!distance) || !time || event->kind == WR_EVENT_HOLE)
		return false;
	timeline->has_strays |= distance > WIDEST_MARGIN && wr_is_observation(event->kind);
	if (!timeline->begun && time < sidecar->start)
		wr_lives_before(timeline, event);
	return true;
}

static uint32_t chain_of(struct wr_timeline *timeline, const struct wr_snapshot_thread *listed)
{
	struct wr_stacks *stacks = timeline->stacks;
	const uint32_t kernel = listed->kernel.count
					? wr_stacks_chain_of_names(stacks, listed->kernel.data,
								   listed->kernel.count)
					: 0;

	if (!listed->pc || !(timeline->wants & (WR_WANT_CHAINS | WR_WANT_SYSCALL_CHAINS)))
		return kernel;

	struct wr_dump dump = { listed->sp, listed->pc, listed->stack, listed->stack_size };
	uint64_t cookie;

	wr_stacks_dress(stacks, listed->pid, &dump);
	return wr_stacks_join(stacks, kernel,
			      wr_stacks_chain(stacks, listed->pid, &dump.sample, &cookie));
}

void wr_listed_begin(struct wr_timeline *timeline)
{
	wr_vec_each(listed, &timeline->description->snapshot->threads) {
		struct wr_life *life = wr_task_find(timeline, listed->tid);

		if (!wr_is_followed(life) || life->thread.pid != listed->pid)
			continue;
		life->listed = listed;
		// Its process's mappings may be gone by the time that the wait ends.
		life->listed_chain = chain_of(timeline, listed);
	}
}

/** Whether nothing happened to the thread from the start until /proc was read. */
static bool still_holds(const struct wr_timeline *timeline, const struct wr_life *life,
			uint64_t first_news)
{
	struct wr_gap gap;

	return life->listed && first_news >= life->listed->time &&
	       life->cursor == timeline->facts.start && timeline->facts.has_switch_ins &&
	       timeline->doubt_since > life->listed->time &&
	       !wr_gaps_within(timeline, life->cursor, life->listed->time, &gap);
}

void wr_listed_take_wait(struct wr_timeline *timeline, struct wr_life *life, uint64_t end)
{
	const struct wr_snapshot_thread *listed = life->listed;
	struct wr_episode *episode = &life->episode;

	if (!episode->source && life->run_start == UINT64_MAX && wr_is_wait(listed->state) &&
	    still_holds(timeline, life, end)) {
		episode->state =
			episode->state == WR_STATE_WAITING ? listed->state : episode->state;
		episode->chain.chain = life->listed_chain;
		if (listed->in_syscall && life->call_phase == WR_CALL_UNSEEN)
			wr_calls_presume(timeline, life, listed);
	}
	life->listed = NULL;
}

void wr_listed_take_run(struct wr_timeline *timeline, struct wr_life *life, uint64_t time)
{
	if (life->phase == WR_UNSEEN && life->listed->state == WR_STATE_RUNNING &&
	    still_holds(timeline, life, time))
		wr_saw_running(timeline, life, life->listed->time, -1);
}
