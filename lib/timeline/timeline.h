/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Events to spans: pairs switch-outs with what ends them, removes repeats and marks bounds.
 *
 * Feed it a recording's events in time order. It tells its sinks of a span once nothing can change
 * it, which for a wait is when its thread next runs. So one thread's spans come in order, before
 * the call that they are within, while those of different threads interleave.
 */
#pragma once

#include "linux/kernel_clues.h"
#include "model/description.h"
#include "model/span.h"
#include "stacks/stacks.h"

struct wr_timeline;

/** Work that is done only if some sink asks for it. */
enum wr_wants {
	WR_WANT_CHAINS = 1 << 0,
	WR_WANT_WAKERS = 1 << 1,
	WR_WANT_WAKER_CHAINS = 1 << 2,
	WR_WANT_SYSCALL_CHAINS = 1 << 3,
};

/** Whoever takes the timeline's results. Any function may be NULL. Pointers last for the call. */
struct wr_sink {
	void *arg;
	unsigned int wants;
	void (*span)(void *arg, const struct wr_span *span);
	/** A syscall has ended. */
	void (*syscall)(void *arg, const struct wr_syscall *syscall);
	/** A life is over, and all of its spans have been given. */
	void (*thread_end)(void *arg, const struct wr_thread *thread);
	void (*tick)(void *arg, const struct wr_tick *tick);
	void (*interrupt)(void *arg, const struct wr_interrupt *interrupt);
	/** From now on `cpu` runs `thread`; NULL is the idle task, or one that is not known. */
	void (*turn)(void *arg, int32_t cpu, uint64_t time, const struct wr_thread *thread);
	/** The thread is running on another CPU than it last did. */
	void (*migration)(void *arg, const struct wr_thread *thread, uint64_t time,
			  int32_t from_cpu, int32_t to_cpu);
	/**
	 * An event of a kind in `events`, after the timeline has taken it in. `thread` is the task
	 * on the CPU; for FORK the child, and for MIGRATE the one that moves. It may be NULL.
	 */
	void (*event)(void *arg, const struct wr_event *event, const struct wr_thread *thread);
	struct wr_event_set events;
	/**
	 * It only adds spans up, and looks at no `syscall`. If all sinks do, spans whose state
	 * depends on the kernel's symbols are put off, so that reading need not stop until those
	 * are loaded.
	 */
	bool takes_any_order;
};

/** What is known of the whole recording. Final once it has been read. */
struct wr_timeline_facts {
	/** Its first and its last timed record so far, unless the sidecar has the true times. */
	uint64_t start, end;
	uint64_t repeats_removed;
	/** Holes in all; times that any event was throttled; holes that throttling made. */
	uint64_t holes, throttles, throttle_holes;
	uint32_t threads;
	/** The recorded command's main thread, or the first that perf attached to; or NULL. */
	const struct wr_thread *main_thread;
	/** Whether `main_thread` is a command that perf started. Settled before the first span. */
	bool has_command;
	bool system_wide;
	/** Every switch-in, and every switch-out, of a recorded thread is in the file. */
	bool has_switch_ins, has_switch_outs;
	/** Tracepoints and records number the threads differently. */
	bool pid_namespace;
};

/** Sets *ret at once. Everything that it is given must outlive it. */
void wr_timeline_create(const struct wr_description *description, struct wr_stacks *stacks,
			struct wr_diag *diag, struct wr_timeline **ret);
void wr_timeline_destroy(struct wr_timeline *timeline);

/** Before the first event. */
void wr_timeline_add_sink(struct wr_timeline *timeline, struct wr_sink sink);
void wr_timeline_feed(struct wr_timeline *timeline, const struct wr_event *event);
/** End every life that is still going. */
void wr_timeline_finish(struct wr_timeline *timeline);

const struct wr_timeline_facts *wr_timeline_facts(const struct wr_timeline *timeline);
/** By its id, from 1 to the facts' `threads`. */
const struct wr_thread *wr_timeline_thread(const struct wr_timeline *timeline, uint32_t id);
/** The latest life of a thread id, or NULL. */
const struct wr_thread *wr_timeline_find(const struct wr_timeline *timeline, int32_t tid);
/** The main thread of a thread's process; if that is not known, the first that was. */
const struct wr_thread *wr_timeline_leader(const struct wr_timeline *timeline,
					   const struct wr_thread *thread);
/** The syscall that a thread is in now, or NULL. */
const struct wr_syscall *wr_timeline_syscall(const struct wr_thread *thread);
/** A time before which no span still to come will end, as far as the evidence so far goes. */
uint64_t wr_timeline_horizon(const struct wr_timeline *timeline);
/** When the thread's next span will start: all before that has been given out. */
uint64_t wr_timeline_reached(const struct wr_thread *thread);
/** Whether the thread is away now, and it was no preemption that took it off the CPU. */
bool wr_timeline_is_asleep(const struct wr_thread *thread);

/** The text of a name; "" for 0. It lives as long as the timeline. */
const char *wr_timeline_text(const struct wr_timeline *timeline, uint32_t name);
/** The number of a name, which is made if need be. */
uint32_t wr_timeline_name(struct wr_timeline *timeline, const char *text);

/** What a chain's kernel frames tell. The first call waits for the kernel's symbols. */
struct wr_kernel_clues wr_timeline_clues(struct wr_timeline *timeline, uint32_t chain);
/**
 * A wait's syscall: from events, or else from its chain. Outside any syscall it is a word in
 * brackets, such as "[page fault]"; 0 if nothing tells.
 */
uint32_t wr_timeline_syscall_name(struct wr_timeline *timeline, uint32_t syscall_name,
				  enum wr_state state, uint32_t chain);

/** The part of the kernel that a wait was in: by its chain, or else by its state and syscall. */
enum wr_subsystem wr_timeline_subsystem(struct wr_timeline *timeline, uint32_t syscall_name,
					enum wr_state state, uint32_t chain);

static inline uint32_t wr_span_syscall(struct wr_timeline *timeline, const struct wr_span *span)
{
	return wr_timeline_syscall_name(timeline, span->syscall_name, span->state, span->chain);
}
