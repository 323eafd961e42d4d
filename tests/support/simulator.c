/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/simulator.h"

#include "support/suite.h"

#define IDLE 0

struct scheduler {
	struct simulation *sim;
	uint64_t seed, now;
	int32_t on_cpu[SIM_MOST_CPUS];
	uint32_t forked, exited;
	bool has_exited[SIM_MOST_THREADS], in_call[SIM_MOST_THREADS];
};

static struct true_life *life(struct scheduler *s, int32_t tid)
{
	return &s->sim->lives[tid - SIM_FIRST_TID];
}

static struct true_span *current_span(struct scheduler *s, int32_t tid)
{
	return wr_vec_last(&life(s, tid)->spans);
}

static struct true_span enter(struct scheduler *s, int32_t tid, enum wr_state state,
			      const char *chain)
{
	if (life(s, tid)->spans.count)
		current_span(s, tid)->end = s->now;
	wr_vec_push(&life(s, tid)->spans,
		    (struct true_span){ .start = s->now, .state = state, .chain = chain });
	return *current_span(s, tid);
}

static void log_event(struct scheduler *s, int32_t cpu, struct sim_event event)
{
	event.at = (struct at){ s->now, cpu, s->on_cpu[cpu], event.at.flags };
	wr_vec_push(&s->sim->events, event);
}

static bool is_runnable(enum wr_state state)
{
	return state == WR_STATE_RUNQUEUE || state == WR_STATE_PREEMPTED;
}

static bool is_asleep(enum wr_state state)
{
	return state != WR_STATE_RUNNING && !is_runnable(state);
}

/* A random living thread in such a state, or IDLE. */
static int32_t find_thread(struct scheduler *s, bool (*wanted)(enum wr_state))
{
	const uint32_t first = random_below(&s->seed, s->forked);

	for (uint32_t i = 0; i < s->forked; i++) {
		const uint32_t index = (first + i) % s->forked;
		const int32_t tid = SIM_FIRST_TID + (int32_t)index;

		if (!s->has_exited[index] && wanted(current_span(s, tid)->state))
			return tid;
	}
	return IDLE;
}

static void switch_to(struct scheduler *s, int32_t cpu, int32_t next, struct true_span entered)
{
	struct sim_event event = { SIM_SWITCH, .other = next, .span = entered };

	if (next != IDLE) {
		enter(s, next, WR_STATE_RUNNING, "");
		event.resumes_call = s->in_call[next - SIM_FIRST_TID];
		s->in_call[next - SIM_FIRST_TID] = false;
	}
	log_event(s, cpu, event);
	s->on_cpu[cpu] = next;
}

static void fork_one(struct scheduler *s, int32_t cpu)
{
	const int32_t child = SIM_FIRST_TID + (int32_t)s->forked++;

	life(s, child)->parent = s->on_cpu[cpu];
	enter(s, child, WR_STATE_RUNQUEUE, "");
	log_event(s, cpu, (struct sim_event){ SIM_FORK, .other = child });
	s->sim->all_forked = s->now;
}

static void exit_one(struct scheduler *s, int32_t cpu)
{
	current_span(s, s->on_cpu[cpu])->end = s->now;
	s->has_exited[s->on_cpu[cpu] - SIM_FIRST_TID] = true;
	if (s->exited++ == 0)
		s->sim->first_exit = s->now;
	log_event(s, cpu, (struct sim_event){ SIM_EXIT });
	switch_to(s, cpu, find_thread(s, is_runnable), (struct true_span){ 0 });
}

static void wake_one(struct scheduler *s, int32_t cpu)
{
	const int32_t tid = find_thread(s, is_asleep);
	const bool by_interrupt = s->on_cpu[cpu] == IDLE || random_below(&s->seed, 4) == 0;

	if (tid == IDLE)
		return;
	struct true_span *wait = current_span(s, tid);
	wait->end = s->now;
	wait->waker = by_interrupt ? 0 : s->on_cpu[cpu];
	log_event(s, cpu,
		  (struct sim_event){
			  SIM_WAKE, { .flags = by_interrupt ? IN_HARD_IRQ : 0 }, tid, *wait });
	enter(s, tid, WR_STATE_RUNQUEUE, wait->chain);
}

static void fall_asleep(struct scheduler *s, int32_t cpu)
{
	static const struct true_span waits[] = {
		{ .state = WR_STATE_SLEEP, .chain = "do_nanosleep;schedule" },
		{ .state = WR_STATE_SLEEP, .chain = "ksys_read;pipe_read;schedule" },
		{ .state = WR_STATE_SLEEP, .chain = "do_futex;futex_wait;schedule" },
		{ .state = WR_STATE_BLOCKED, .chain = "down_read;schedule" },
		{ .state = WR_STATE_IOWAIT, .chain = "filemap_read;io_schedule;schedule" },
	};
	const struct true_span *wait = &waits[random_below(&s->seed, WR_COUNT(waits))];
	const int32_t tid = s->on_cpu[cpu], next = find_thread(s, is_runnable);

	s->in_call[tid - SIM_FIRST_TID] = true;
	switch_to(s, cpu, next, enter(s, tid, wait->state, wait->chain));
}

/* Give the CPU to a thread that is waiting for one. */
static void reschedule(struct scheduler *s, int32_t cpu)
{
	const int32_t tid = s->on_cpu[cpu], next = find_thread(s, is_runnable);

	if (next == IDLE)
		return;
	switch_to(s, cpu, next,
		  tid == IDLE ? (struct true_span){ 0 }
			      : enter(s, tid, WR_STATE_PREEMPTED, "preempt_schedule"));
}

static void step(struct scheduler *s, bool winding_down)
{
	const int32_t cpu = (int32_t)random_below(&s->seed, s->sim->cpus);
	const uint32_t choice = random_below(&s->seed, 10);

	/* Few different lengths, so that equal delays in a row are common. */
	s->now += SIM_STEP * (1 + random_below(&s->seed, 3));
	if (choice < 4)
		wake_one(s, cpu);
	else if (choice < 6 || s->on_cpu[cpu] == IDLE)
		reschedule(s, cpu);
	else if (s->forked < s->sim->threads)
		fork_one(s, cpu);
	else if (winding_down)
		exit_one(s, cpu);
	else
		fall_asleep(s, cpu);
}

const struct simulation *simulate(uint64_t seed, uint32_t steps)
{
	struct simulation *sim = keep(wr_new(struct simulation));
	struct scheduler s = { sim, seed, ORIGIN, { SIM_FIRST_TID }, .forked = 1 };

	random_below(&s.seed, 1); /* Small seeds would all start alike. */
	sim->threads = 1 + random_below(&s.seed, SIM_MOST_THREADS);
	sim->cpus = 1 + random_below(&s.seed, SIM_MOST_CPUS);
	sim->all_forked = ORIGIN;
	enter(&s, SIM_FIRST_TID, WR_STATE_RUNNING, "");
	for (uint32_t i = 0; s.exited < sim->threads; i++)
		step(&s, i >= steps);
	return sim;
}
