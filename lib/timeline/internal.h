/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The inside of the timeline.
 *
 * Each thread goes round three phases. Evidence about an absence comes in several events, so it is
 * gathered in an episode, and becomes spans only when the thread is next seen on a CPU:
 *
 *     cursor    run_start     switch-out        wake-up      switch-in
 *       | unknown  |  running     |     sleep      | runqueue   |
 *                                 '-------- the episode --------'
 */
#pragma once

#include "base/map.h"
#include "timeline/timeline.h"

/** The longest time between two copies of one event, allowing for emulators. */
#define WR_LONGEST_COPYING (5 * WR_MS)

enum wr_phase {
	/** Nothing is known since the cursor. */
	WR_UNSEEN,
	WR_ON_CPU,
	WR_OFF_CPU,
	/** perf's own child before its exec. */
	WR_UNBORN,
	WR_DEAD,
};

/** One switch is told by up to three records, in this order. */
enum wr_switch_source {
	WR_FROM_TRACEPOINT = 1,
	WR_FROM_COUNTER,
	WR_FROM_RECORD,
};

/** What showed that an episode was over. */
enum wr_evidence {
	WR_SAW_SWITCH_IN,
	WR_SAW_ACTIVITY,
	WR_SAW_NOTHING,
};

/** A chain whose user part may be still to come. */
struct wr_chain_ref {
	uint32_t chain;
	uint64_t cookie;
};

struct wr_wakeup {
	/** 0 if there was none. */
	uint64_t time;
	/** sched_waking runs in the waker, so it is believed over the events that follow it. */
	bool from_waking;
	struct wr_waker waker;
	/** Of the waker's chain. */
	uint64_t cookie;
};

struct wr_episode {
	/** The switch-out; without one, the earliest that it can have been. */
	uint64_t start;
	/** The last of the sources that told of the switch-out; 0 if none did. */
	enum wr_switch_source source;
	/** WR_STATE_UNKNOWN for a new thread that has yet to run: it is no wait. */
	enum wr_state state;
	int32_t cpu;
	uint32_t comm;
	struct wr_chain_ref chain;
	const struct wr_thread *successor;
	uint32_t successor_comm;
	struct wr_wakeup wakeup;
	/** Which kinds of wake-up event have come, as WR_EVENT_BITs. */
	uint32_t wakeup_kinds;
	/** The length that the kernel measured, and when it said so; 0 if it did not. */
	uint64_t delay, delay_time;
	/** Else timestamps show that the length is wrong. */
	bool has_delay;
	/** --off-cpu measures up to the switch-in. */
	bool delay_ends_at_switch_in;
};

/** A result that waits for a deferred chain, or for its syscall's result. */
struct wr_held {
	enum {
		WR_HELD_SPAN,
		WR_HELD_CALL,
		WR_HELD_TICK
	} kind;
	uint64_t cookie, waker_cookie;
	bool has_call;
	struct wr_span span;
	struct wr_syscall syscall;
	struct wr_tick tick;
};

enum wr_syscall_phase {
	/** No syscall event has come since the recording began, or since a hole. */
	WR_CALL_UNSEEN,
	/** It has yet to return from the call that made it. */
	WR_CALL_NEWBORN,
	WR_CALL_INSIDE,
	WR_CALL_OUTSIDE,
};

struct wr_life {
	struct wr_thread thread;
	enum wr_phase phase;
	/** Spans have been made up to here. */
	uint64_t cursor;
	/** Its last stay on a CPU: the first and the last sign of it, and where. In an episode that
	 * follows no known stay, `run_start` is UINT64_MAX. */
	uint64_t run_start, last_seen;
	int32_t cpu;
	/** Who told of its last switch-in. */
	enum wr_switch_source in_source;
	/** -1 until a tracepoint tells. */
	int32_t global_tid;
	/** Its name as tracepoints have it, to notice a change at a glance. */
	char traced_comm[16];
	/** Tracepoints that mention a task do not give its process. */
	bool has_pid;
	struct wr_episode episode;
	/** A wake-up that came while it was still on the CPU. */
	struct wr_wakeup early_wakeup;

	/** The last wait with a measured length, to tell its copies by. */
	struct {
		uint64_t length, time, last_copy;
		/** The states that its records named, as bits. */
		uint32_t states;
		bool ran_since;
	} measured;

	enum wr_syscall_phase call_phase;
	struct wr_syscall syscall;
	int64_t call_number;
	uint64_t call_cookie;
	/** Whether its return will be recorded; whether raw and named events have told of it. */
	bool call_has_exit, told_raw, told_named;
	/** Its entry lies before the recording, and is known from /proc. */
	bool call_presumed;
	/** Since when it can have been in a call whose entry is not recorded. */
	uint64_t call_horizon;

	WR_VEC(struct wr_held) held;
	bool holds_cookie;
	/** The last deferred user chain that came for it. */
	struct wr_chain_ref deferred;
	/** A sample without a format, which may turn out to be its switch-out's. */
	struct wr_chain_ref unreadable;
	uint64_t unreadable_time;

	/** What /proc said of it, until its first wait is over; and the chain that comes of that.
	 */
	const struct wr_snapshot_thread *listed;
	uint32_t listed_chain;

	struct wr_life *last_child;
};

struct wr_process {
	WR_VEC(struct wr_life *) threads;
	const struct wr_life *leader;
	uint32_t live_threads;
	/** Its thread that exited last; and that of the child process that ended last. */
	const struct wr_life *last_exit, *last_child_exit;
	uint32_t parent;
	/** 0 until it is asked; then 32 or 64. */
	uint8_t bits;
};

enum {
	WR_DEEPEST_NESTING = 8,
	WR_RECENT_TASKS = 1024,
};

struct wr_cpu {
	/** The end of its latest hole. */
	uint64_t gap_end;
	/** The last task seen on it, NULL for idle; and since when no other was. */
	const struct wr_life *task;
	uint64_t task_since;
	bool seen;
	uint32_t nesting;
	struct wr_interrupt interrupts[WR_DEEPEST_NESTING];
};

struct wr_gap {
	uint64_t start, end;
};

struct wr_timeline {
	const struct wr_description *description;
	struct wr_diag *diag;
	const struct wr_contents *contents;
	struct wr_stacks *stacks;
	struct wr_timeline_facts facts;
	bool begun;

	WR_VEC(struct wr_sink) sinks;
	unsigned int wants;
	struct wr_event_set wanted_events;
	bool wants_ticks, wants_calls;
	/** Some sink does not take spans in any order. */
	bool keeps_order;
	/** `blocked` spans that may yet turn out to be `iowait`; and whether that is still being
	 * put off. */
	WR_VEC(struct wr_span) put_off;
	bool has_kernel_names;

	struct wr_pool names;
	WR_VEC(struct wr_kernel_clues) clues;
	/** From an architecture's table and a number to the name. */
	struct wr_map syscall_names;
	struct {
		uint32_t futex, restart, exit, exit_group, preemption;
	} known;

	/** By id, less one. */
	WR_VEC(struct wr_life *) lives;
	/** Threads by their ids in the recorder's namespace and outside it; processes by theirs. */
	struct wr_map by_tid, by_global_tid, by_pid;
	/** In front of `by_tid`, by the id's low bits: lives whose processes are known. */
	struct wr_life *recent[WR_RECENT_TASKS];
	WR_VEC(struct wr_process) processes;
	const struct wr_life *last_exit;
	WR_VEC(struct wr_cpu) cpus;

	/** When records of any CPU are missing: in order, and not overlapping. */
	WR_VEC(struct wr_gap) gaps;
	/** The end of the latest hole on any CPU, and of the latest that is on all of them. */
	uint64_t gap_end, all_cpus_gap_end;
	/** Holes whose ends are not known yet, and since when there have been any. */
	uint32_t open_gaps;
	uint64_t open_since;
	/** The events and CPUs that are throttled now. */
	struct wr_map throttled;
	/** The events are not known to be on yet. */
	bool blind;
	/** The sidecar says when the events were on; and there are samples far outside that. */
	bool has_edges, has_strays;
	/** From here on records may be missing without notice; else UINT64_MAX. */
	uint64_t doubt_since;
	/** How far the scheduler's clock is typically off the events' times. */
	uint64_t skew;
};

static inline struct wr_life *wr_life_of(const struct wr_thread *thread)
{
	return (struct wr_life *)thread;
}

/** Whether events about it make spans. */
static inline bool wr_is_followed(const struct wr_life *life)
{
	return life && life->thread.recorded && life->phase < WR_UNBORN;
}

static inline struct wr_process *wr_process_of(const struct wr_timeline *timeline,
					       const struct wr_life *life)
{
	return &timeline->processes.data[life->thread.process - 1];
}

static inline struct wr_cpu *wr_cpu_at(struct wr_timeline *timeline, int32_t cpu)
{
	return wr_vec_at(&timeline->cpus, (size_t)cpu + 1); // The first is for "not known".
}

/** Call one of the sinks' functions, for those that have it. */
#define WR_TELL(timeline, function, ...)                                                           \
	do {                                                                                       \
		wr_vec_each(sink_, &(timeline)->sinks)                                             \
			if (sink_->function)                                                       \
				sink_->function(sink_->arg, __VA_ARGS__);                          \
	} while (0)

/** A `blocked` span's true state. */
static inline enum wr_state wr_blocked_state(struct wr_timeline *timeline, uint32_t chain)
{
	return wr_timeline_clues(timeline, chain).waits_for_io ? WR_STATE_IOWAIT : WR_STATE_BLOCKED;
}

/* tasks.c: which thread an id stands for */

/** Start a new life for an id in the recorder's namespace. */
struct wr_life *wr_task_create(struct wr_timeline *timeline, int32_t pid, int32_t tid);
/** The latest life of an id in the recorder's namespace, or NULL. */
struct wr_life *wr_task_find(const struct wr_timeline *timeline, int32_t tid);
struct wr_life *wr_task_look_up(struct wr_timeline *timeline, int32_t pid, int32_t tid);

/** The same, made if there is none; NULL for the idle task and for no id. */
static inline struct wr_life *wr_task_get(struct wr_timeline *timeline, int32_t pid, int32_t tid)
{
	struct wr_life *life = timeline->recent[(uint32_t)tid % WR_RECENT_TASKS];

	return wr_likely(life && life->thread.tid == tid) ? life
							  : wr_task_look_up(timeline, pid, tid);
}

/** The task that was on the CPU; NULL for the idle task, or if the event does not say. */
struct wr_life *wr_task_current(struct wr_timeline *timeline, const struct wr_event *event);
/** A task that a tracepoint names, with its name brought up to date; NULL for the idle task. */
struct wr_life *wr_task_named(struct wr_timeline *timeline, const struct wr_task_ref *ref);
void wr_task_bind(struct wr_timeline *timeline, struct wr_life *life, int32_t global_tid);
/** The next life with this pid starts a new process. */
void wr_task_forget_process(struct wr_timeline *timeline, int32_t pid);

/* lives.c: fork, exec, names and exit */

/** The first timed event has come: the threads that were there all along start now. */
void wr_lives_begin(struct wr_timeline *timeline);
/** A record from before the start tells only who is there, and by what name. */
void wr_lives_before(struct wr_timeline *timeline, const struct wr_event *event);
struct wr_life *wr_lives_comm(struct wr_timeline *timeline, const struct wr_event *event);
struct wr_life *wr_lives_fork(struct wr_timeline *timeline, const struct wr_event *event);
void wr_lives_exit(struct wr_timeline *timeline, struct wr_life *life, uint64_t time);
/** The task shows itself to be a recorded one. Gives the life to use, which may be a new one. */
struct wr_life *wr_lives_adopt(struct wr_timeline *timeline, struct wr_life *life,
			       const struct wr_event *event);
void wr_life_start(struct wr_life *life, uint64_t time);
void wr_life_end(struct wr_timeline *timeline, struct wr_life *life, uint64_t time);

/* listed.c: what the sidecar adds */

/** Whether a record is from when only some of the events were on, and so is no evidence. */
bool wr_listed_is_outside(struct wr_timeline *timeline, const struct wr_event *event);
void wr_listed_begin(struct wr_timeline *timeline);
/** Complete a listed thread's episode, whose wait lasted until `end`, if /proc saw that one. */
void wr_listed_take_wait(struct wr_timeline *timeline, struct wr_life *life, uint64_t end);
/** Put a listed thread on the CPU, if /proc saw it there and nothing else has until `time`. */
void wr_listed_take_run(struct wr_timeline *timeline, struct wr_life *life, uint64_t time);

/* pairing.c: the phases */

/** The thread is on a CPU now. */
void wr_saw_running(struct wr_timeline *timeline, struct wr_life *life, uint64_t time, int32_t cpu);
/** The same, from an event that can also fire in the midst of a switch. */
void wr_saw_running_or_leaving(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
			       int32_t cpu);
void wr_saw_switch_in(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
		      int32_t cpu, enum wr_switch_source source);
/** Gives the episode, for the caller to add what else it knows. */
struct wr_episode *wr_saw_switch_out(struct wr_timeline *timeline, struct wr_life *life,
				     const struct wr_event *event, enum wr_state state,
				     enum wr_switch_source source);
void wr_saw_wakeup(struct wr_timeline *timeline, struct wr_life *life, const struct wr_event *event,
		   const struct wr_life *current);
/** The thread is away, but its switch-out was not recorded. */
void wr_open_episode(struct wr_life *life, enum wr_state state);
void wr_cut_at_gaps(struct wr_timeline *timeline, struct wr_life *life, uint64_t time);

/** Stop believing that the thread is on its CPU if that has had a hole since. */
static inline void wr_mind_gaps(struct wr_timeline *timeline, struct wr_life *life, uint64_t time)
{
	if (wr_unlikely(life->last_seen < timeline->gap_end || timeline->open_gaps) &&
	    life->phase == WR_ON_CPU)
		wr_cut_at_gaps(timeline, life, time);
}

/** Make spans of all that is known up to `time`. */
void wr_settle(struct wr_timeline *timeline, struct wr_life *life, uint64_t time);

/* delays.c: measured lengths and their repeats */

/** A wait of `length` has ended now. Gives its episode, or NULL if it was counted before. */
struct wr_episode *wr_saw_delay(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
				enum wr_state state, uint64_t length);

/* spans.c: from an episode to spans */

/** Make the spans of the stay on the CPU that ended at `until`. */
void wr_close_run(struct wr_timeline *timeline, struct wr_life *life, uint64_t until);
void wr_close_unknown(struct wr_timeline *timeline, struct wr_life *life, uint64_t until);
/** Make the spans of the episode, and of the stay on the CPU before it. */
void wr_close_episode(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
		      int32_t cpu, enum wr_evidence evidence);

/* gaps.c: holes in the recording */

void wr_gaps_add(struct wr_timeline *timeline, struct wr_gap gap, int32_t cpu);
/** A hole on all CPUs begins, or ends, now. They may nest. */
void wr_gaps_open(struct wr_timeline *timeline, uint64_t time);
void wr_gaps_close(struct wr_timeline *timeline, uint64_t time);
/** From the first to the last moment between two times at which records are missing. */
bool wr_gaps_within(const struct wr_timeline *timeline, uint64_t start, uint64_t end,
		    struct wr_gap *ret);
/** Until when the records of a CPU are missing, as far as is known now. */
uint64_t wr_gaps_end_on(struct wr_timeline *timeline, int32_t cpu);

/* wakers.c: who or what ended a wait */

/** Whether later evidence may still name the waker, or a better one. */
static inline bool wr_waker_is_open(const struct wr_waker *waker)
{
	return !waker->kind || waker->inferred || (waker->kind == WR_WAKER_DEVICE && !waker->name);
}

struct wr_wakeup wr_wakeup_of(struct wr_timeline *timeline, const struct wr_event *event,
			      const struct wr_life *current);
/** Conclude the waker of a wait that has none, or only an unnamed interrupt. */
void wr_infer_waker(struct wr_timeline *timeline, const struct wr_life *life, struct wr_span *span);
/** Correct an inferred waker, now that the wait's syscall has returned. */
void wr_revise_waker(struct wr_timeline *timeline, struct wr_span *span,
		     const struct wr_syscall *syscall);

/* calls.c: syscalls */

void wr_calls_enter(struct wr_timeline *timeline, struct wr_life *life,
		    const struct wr_event *event);
void wr_calls_exit(struct wr_timeline *timeline, struct wr_life *life,
		   const struct wr_event *event);
/** The thread has been in the call that /proc showed since before the recording. */
void wr_calls_presume(struct wr_timeline *timeline, struct wr_life *life,
		      const struct wr_snapshot_thread *listed);
/** The evidence about the thread stops at `time`, and resumes at `resume`. */
void wr_calls_cut(struct wr_timeline *timeline, struct wr_life *life, uint64_t time,
		  uint64_t resume);

/* outbox.c: results on their way to the sinks */

void wr_post_span(struct wr_timeline *timeline, struct wr_life *life, struct wr_span *span,
		  uint64_t cookie, uint64_t waker_cookie);
void wr_post_call(struct wr_timeline *timeline, struct wr_life *life);
void wr_post_tick(struct wr_timeline *timeline, struct wr_life *life, const struct wr_event *event,
		  struct wr_chain_ref chain);
void wr_post_deferred(struct wr_timeline *timeline, struct wr_life *life, struct wr_chain_ref user);
/** Give out the spans that were put off for the kernel's symbols, and put off no more. */
void wr_post_put_off(struct wr_timeline *timeline);
/** Give out all that is held, complete or not. */
void wr_post_flush(struct wr_timeline *timeline, struct wr_life *life);

/* interrupts.c */

void wr_interrupt_enter(struct wr_timeline *timeline, const struct wr_event *event,
			const struct wr_life *current);
void wr_interrupt_exit(struct wr_timeline *timeline, const struct wr_event *event);

/* dispatch.c: what each event says */

/** Gives the thread that the sinks are told the event is about. */
struct wr_life *wr_dispatch(struct wr_timeline *timeline, const struct wr_event *event);
struct wr_chain_ref wr_chain_of(struct wr_timeline *timeline, const struct wr_event *event,
				const struct wr_life *life);

/* timeline.c */

/** Work out again what the recording can show, after something about it was learnt. */
void wr_update_facts(struct wr_timeline *timeline);
