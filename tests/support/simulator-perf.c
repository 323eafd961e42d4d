/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A simulation as perf would have stored it. */
#include "support/simulator.h"
#include "support/tracepoints.h"

#define ROUND_PERIOD (5 * WR_MS)

static void add_observation(struct builder *b, const struct observation *seen)
{
	switch (seen->type) {
	case SEEN_FORK:
		fork_thread(b, seen->at, SIM_FIRST_TID, seen->other);
		break;
	case SEEN_EXIT:
		exit_thread(b, seen->at);
		break;
	case SEEN_SWITCH:
		sched_switch(b, seen->at, seen->state, seen->other, seen->chain);
		break;
	case SEEN_SWITCH_OUT:
		switch_out(b, seen->at, strchr("Rr", seen->state), seen->other);
		break;
	case SEEN_SWITCH_IN:
		switch_in(b, seen->at, seen->other);
		break;
	case SEEN_WAKING:
		sched_waking(b, seen->at, seen->other);
		break;
	case SEEN_WAKEUP_NEW:
		sched_wakeup_new(b, seen->at, seen->other);
		break;
	case SEEN_DELAY:
		sched_stat(b, seen->at, seen->kind, seen->other, seen->delay);
		break;
	case SEEN_SYSCALL_ENTER:
		sys_enter(b, seen->at, SIM_SYSCALL, NULL);
		break;
	case SEEN_SYSCALL_EXIT:
		sys_exit(b, seen->at, SIM_SYSCALL, 1);
		break;
	}
}

struct builder *record_simulation(const struct simulation *simulation, struct recording_style style,
				  uint64_t seed)
{
	const struct observations seen = observe_simulation(simulation, style, seed);
	struct builder *b = new_builder(
		(struct setup){ .cpus = simulation->cpus, .system_wide = style.system_wide });

	enable(b, &tp_sched_switch);
	start_command(b, AT(0, 0, SIM_FIRST_TID), "app");
	wr_vec_each(observation, &seen.all)
		add_observation(b, observation);
	wr_vec_each(hole, &seen.holes)
		if (hole->lost)
			lose_records(b, (struct at){ hole->end, hole->cpu, -1 }, hole->lost);
	arrange_in_rounds(b, ROUND_PERIOD);
	return b;
}
