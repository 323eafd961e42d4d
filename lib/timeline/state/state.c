/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "timeline/state/state.h"

void wr_update_facts(struct wr_timeline *timeline)
{
	const struct wr_contents *contents = timeline->contents;
	const struct wr_target *target = &timeline->description->target;
	struct wr_timeline_facts *facts = &timeline->facts;
	const bool some_only = contents->switches_filtered || contents->switches_sampled;
	const bool all_samples = !some_only && !contents->injected;

	// sched_switch fires in the outgoing task, or in the incoming one where it has a delay. A
	// recording of some tasks gets only that side of their switches.
	facts->has_switch_ins =
		contents->switch_records || (all_samples && contents->switch_fields &&
					     (facts->system_wide || contents->switch_delays));
	facts->has_switch_outs =
		contents->switch_records ||
		(all_samples && (contents->switches || contents->context_switch_counter) &&
		 (facts->system_wide || !contents->switch_delays));
	// A thread may then have run, unseen, between a switch-out and whatever is taken to end it.
	if (target->some_cpus || (target->pauses_hidden && !timeline->has_edges) ||
	    (some_only && !contents->switch_records))
		timeline->doubt_since = 0;
}

struct wr_kernel_clues wr_clues_of(struct wr_timeline *timeline, uint32_t chain)
{
	if (!chain)
		return (struct wr_kernel_clues){ 0 };

	const uint32_t kernel_part = wr_stacks_kernel_part(timeline->stacks, chain);
	struct wr_kernel_clues *clues = wr_vec_at(&timeline->clues, kernel_part);

	if (!clues->known)
		*clues = wr_kernel_clues_of(wr_stacks_frames(timeline->stacks, kernel_part),
					    &timeline->names);
	return *clues;
}
