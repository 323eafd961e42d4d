/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a recorder would have seen of a simulation, with its repeats, skews and losses. */
#include "support/simulator.h"
#include "support/suite.h"

struct recorder {
	const struct simulation *sim;
	struct recording_style style;
	uint64_t seed;
	struct observations seen;
};

static struct observation *see(struct recorder *r, enum observation_type type, struct at at,
			       int32_t other)
{
	wr_vec_push(&r->seen.all, (struct observation){ type, at, other });
	return wr_vec_last(&r->seen.all);
}

static void see_switch(struct recorder *r, struct at at, char state, const struct sim_event *event)
{
	struct observation *seen = see(r, SEEN_SWITCH, at, event->other);

	seen->state = state;
	seen->chain = event->span.chain;
}

static void see_delay(struct recorder *r, struct at at, const char *kind, int32_t tid,
		      uint64_t delay)
{
	struct observation *seen = see(r, SEEN_DELAY, at, tid);

	seen->kind = kind;
	seen->delay = delay;
}

/* Whether the record finds room in its CPU's buffer. */
static bool fits(struct recorder *r, struct at at)
{
	wr_vec_each(hole, &r->seen.holes)
		if (hole->cpu == at.cpu && at.time >= hole->start && at.time < hole->end) {
			hole->lost++;
			return false;
		}
	return true;
}

/* Whether a record about the thread on the CPU is written. */
static bool written(struct recorder *r, struct at at)
{
	return (at.tid || r->style.system_wide) && fits(r, at);
}

static struct at shifted(struct at at, int64_t microseconds)
{
	at.time += (uint64_t)microseconds * WR_US;
	return at;
}

static char state_letter(const struct sim_event *event)
{
	if (!event->span.chain)
		return event->at.tid ? 'X' : 'r';
	if (event->span.state == WR_STATE_PREEMPTED)
		return 'R';
	return event->span.state == WR_STATE_SLEEP ? 'S' : 'D';
}

static void record_switch(struct recorder *r, const struct sim_event *event)
{
	const struct at out = event->at, in = { out.time, out.cpu, event->other };
	const char state = state_letter(event);
	/* A per-task recording of a thread ends with its EXIT record. */
	const bool is_seen = state != 'X' || r->style.system_wide;

	if (r->style.syscalls && strchr("SD", state) && written(r, shifted(out, -4)))
		see(r, SEEN_SYSCALL_ENTER, shifted(out, -4), 0);
	if (is_seen && written(r, out))
		see_switch(r, out, state, event);
	if (r->style.switch_records && is_seen && written(r, shifted(out, 1)))
		see(r, SEEN_SWITCH_OUT, shifted(out, 1), in.tid)->state = state;
	if (r->style.switch_records && written(r, shifted(in, 2)))
		see(r, SEEN_SWITCH_IN, shifted(in, 2), out.tid);
	if (r->style.syscalls && event->resumes_call && written(r, shifted(in, 4)))
		see(r, SEEN_SYSCALL_EXIT, shifted(in, 4), 0);
}

static void record_delay(struct recorder *r, struct at at, const struct sim_event *event)
{
	const uint64_t delay = event->span.end - event->span.start;

	if (event->span.state == WR_STATE_IOWAIT && fits(r, at))
		see_delay(r, at, "iowait", event->other, delay);
	at.time += 100;
	if (fits(r, at))
		see_delay(r, at, event->span.state == WR_STATE_SLEEP ? "sleep" : "blocked",
			  event->other, delay);
}

static void record_wake(struct recorder *r, const struct sim_event *event)
{
	const uint32_t copies = r->style.delivery == COPY_PER_CPU ? r->sim->cpus : 1;
	struct at at = shifted(event->at, -2);

	if (r->style.delivery == ONLY_FROM_RECORDED_WAKERS && !at.tid)
		return;
	for (uint32_t copy = 0; copy < copies; copy++, at.time += 100)
		if (r->style.wakeups && fits(r, at))
			see(r, SEEN_WAKING, at, event->other);

	/* The scheduler's clock, which measures delays, is not the one that stamps the records. */
	at.time = event->at.time - WR_US + random_below(&r->seed, 3 * WR_US);
	for (uint32_t copy = 0; r->style.delays && copy < copies; copy++, at.time += 300)
		if (copy == 0 || random_below(&r->seed, 8))
			record_delay(r, at, event);
}

static void record_event(struct recorder *r, const struct sim_event *event)
{
	switch (event->type) {
	case SIM_FORK:
		see(r, SEEN_FORK, event->at, event->other);
		if (r->style.wakeups)
			see(r, SEEN_WAKEUP_NEW, shifted(event->at, 1), event->other);
		break;
	case SIM_SWITCH:
		record_switch(r, event);
		break;
	case SIM_WAKE:
		record_wake(r, event);
		break;
	case SIM_EXIT:
		see(r, SEEN_EXIT, event->at, 0);
		break;
	}
}

/* Each hole has its own share of the time in which no FORK or EXIT record could fall into it. */
static void plan_holes(struct recorder *r)
{
	const uint64_t first = r->sim->all_forked + SIM_STEP;
	const uint64_t share = wr_minus(r->sim->first_exit, first) / r->style.holes;

	for (uint32_t i = 0; i < r->style.holes; i++) {
		const uint64_t start = first + i * share + random_below(&r->seed, share / 2);

		*wr_vec_add(&r->seen.holes) = (struct sim_hole){
			start,
			start + random_below(&r->seed, share / 4),
			(int32_t)random_below(&r->seed, r->sim->cpus),
		};
	}
}

struct observations observe_simulation(const struct simulation *simulation,
				       struct recording_style style, uint64_t seed)
{
	struct recorder r = { simulation, style, seed };

	if (style.holes)
		plan_holes(&r);
	wr_vec_each(event, &simulation->events)
		record_event(&r, event);
	keep(r.seen.all.data);
	keep(r.seen.holes.data);
	return r.seen;
}
