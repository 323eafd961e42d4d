/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random schedules come through a perf.data file, with its rounds and LOST records, still true. */
#include "support/scenario.h"
#include "support/simulator-judge.h"

static struct spans through_perf_data(const struct simulation *simulation,
				      struct recording_style style, uint64_t seed)
{
	return spans_of(record_simulation(simulation, style, seed));
}

TEST_TIMES(every_wait_is_found, SIM_STYLES)
{
	judge_style((size_t)turn, false, through_perf_data);
}

TEST_TIMES(losses_make_no_span_untrue, SIM_STYLES)
{
	judge_style((size_t)turn, true, through_perf_data);
}
