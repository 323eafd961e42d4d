/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/throttling_signs.h"

#include <inttypes.h>

/** The kernel's default, which Docker, Kubernetes and systemd keep. */
#define USUAL_PERIOD (100 * WR_MS)
/** The fair scheduler's turns are no longer than this, even with the slowest tick. */
#define LONGEST_TURN (12 * WR_MS)
/** How far from the grid a wait may end: another task may keep the CPU until the next tick. */
#define LEEWAY (5 * WR_MS)

enum {
	FEWEST_IDLE_WAITS = 3,
	FEWEST_REGULAR_WAITS = 8,
};

struct wr_rhythm {
	/** When the next long wait should end, and how many have ended on time. */
	uint64_t due, count;
	/** How long the thread has run since its last long wait. */
	uint64_t running;
};

/** Among many busy tasks a thread's turns come regularly too, but it gets one turn at a time. */
static void keep_rhythm(struct wr_throttling_signs *signs, struct wr_rhythm *rhythm, uint64_t end)
{
	if (rhythm->running > LONGEST_TURN && end + LEEWAY >= rhythm->due &&
	    end <= rhythm->due + LEEWAY)
		*rhythm = (struct wr_rhythm){ rhythm->due + USUAL_PERIOD, rhythm->count + 1 };
	else
		*rhythm = (struct wr_rhythm){ end + USUAL_PERIOD, 1 };
	signs->regular_waits = wr_max(signs->regular_waits, rhythm->count);
}

void wr_throttling_signs_add(struct wr_throttling_signs *signs, const struct wr_scope *scope,
			     const struct wr_span *span)
{
	const struct wr_contents *contents = scope->contents;
	const uint64_t length = wr_span_length(span);

	if (span->state == WR_STATE_RUNNING)
		wr_vec_at(&signs->rhythms, span->thread->id)->running += length;
	if (span->state != WR_STATE_PREEMPTED || span->bound != WR_BOUND_EXACT ||
	    length <= LONGEST_TURN)
		return;
	// Only if every switch names the next task does the lack of one mean the idle task.
	signs->idle_waits += span->switched_out && !span->successor && contents->switch_fields &&
			     !contents->switches_filtered && !contents->switches_sampled &&
			     !scope->facts->holes;
	keep_rhythm(signs, wr_vec_at(&signs->rhythms, span->thread->id), span->end);
}

char *wr_throttling_signs_text(const struct wr_throttling_signs *signs)
{
	if (signs->idle_waits >= FEWEST_IDLE_WAITS)
		return wr_format("%" PRIu64 " long waits began with a CPU going idle while its "
				 "thread could run",
				 signs->idle_waits);
	if (signs->regular_waits >= FEWEST_REGULAR_WAITS)
		return wr_format("%" PRIu64 " long waits for a CPU in a row ended %" PRIu64
				 " ms apart",
				 signs->regular_waits, USUAL_PERIOD / WR_MS);
	return NULL;
}

void wr_throttling_signs_free(struct wr_throttling_signs *signs)
{
	wr_vec_free(&signs->rhythms);
}
