/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* On random schedules, in every style of recording, the spans are held against the truth. */
#include "rig.h"
#include "support/simulator-judge.h"

static void add_observation(struct rig *t, const struct observation *seen)
{
	switch (seen->type) {
	case SEEN_FORK:
		fork_thread(t, seen->at, SIM_FIRST_TID, seen->other);
		break;
	case SEEN_EXIT:
		exit_thread(t, seen->at);
		break;
	case SEEN_SWITCH:
		sched_switch(t, seen->at, seen->state, seen->other, seen->chain);
		break;
	case SEEN_SWITCH_OUT:
		switch_out(t, seen->at, strchr("Rr", seen->state), seen->other);
		break;
	case SEEN_SWITCH_IN:
		switch_in(t, seen->at, seen->other);
		break;
	case SEEN_WAKING:
		sched_waking(t, seen->at, seen->other);
		break;
	case SEEN_WAKEUP_NEW:
		sched_wakeup_new(t, seen->at, seen->other);
		break;
	case SEEN_DELAY:
		sched_stat(t, seen->at, seen->kind, seen->other, seen->delay);
		break;
	case SEEN_SYSCALL_ENTER:
		sys_enter(t, seen->at, SIM_SYSCALL, NULL);
		break;
	case SEEN_SYSCALL_EXIT:
		sys_exit(t, seen->at, SIM_SYSCALL, 1);
		break;
	}
}

/* A source cannot know when a loss began, so its hole starts at that CPU's last event before. */
static uint64_t last_seen_before(struct observations seen, const struct sim_hole *hole)
{
	uint64_t last = ORIGIN;

	wr_vec_each(observation, &seen.all)
		if (observation->at.cpu == hole->cpu && observation->at.time < hole->start)
			last = wr_max(last, observation->at.time);
	return last;
}

static struct spans from_events(const struct simulation *simulation, struct recording_style style,
				uint64_t seed)
{
	const struct observations seen = observe_simulation(simulation, style, seed);
	struct rig *t = new_rig((struct wr_target){ .system_wide = style.system_wide });

	expect_switches(t);
	start_command(t, AT(0, 0, SIM_FIRST_TID), "app");
	wr_vec_each(observation, &seen.all)
		add_observation(t, observation);
	wr_vec_each(hole, &seen.holes)
		if (hole->lost)
			lose_events(t, hole->cpu, last_seen_before(seen, hole), hole->end);
	return spans_of(t);
}

TEST_TIMES(every_wait_is_found, SIM_STYLES)
{
	judge_style((size_t)turn, false, from_events);
}

TEST_TIMES(losses_make_no_span_untrue, SIM_STYLES)
{
	judge_style((size_t)turn, true, from_events);
}
