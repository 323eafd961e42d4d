/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the timeline knows of one thread and has not yet given out. */
#pragma once

#include "model/snapshot.h"
#include "model/span.h"
#include "timeline/state/phase.h"

/** In place of `run_start`: no stay on a CPU is known before the absence. */
#define WR_NO_RUN UINT64_MAX

/** One switch is told by up to three events, in this order. */
enum wr_teller {
	WR_TOLD_BY_NONE,
	WR_TOLD_BY_TRACEPOINT,
	WR_TOLD_BY_COUNTER,
	WR_TOLD_BY_NOTICE,
};

/**
 * A chain whose user part may be still to come. Newer kernels record that part only when the
 * thread returns to user mode, and tie the two together by a cookie; else the cookie is 0.
 */
struct wr_open_chain {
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

/** The evidence about one time off the CPU, as far as it has come. */
struct wr_absence {
	/** The switch-out; without one, the earliest that it can have been. */
	uint64_t start;
	/** The last event that told of the switch-out. */
	enum wr_teller teller;
	/** WR_STATE_UNKNOWN for a new thread that has yet to run: that is no wait. */
	enum wr_state state;
	int32_t cpu;
	uint32_t comm;
	struct wr_open_chain chain;
	const struct wr_thread *successor;
	uint32_t successor_comm;
	struct wr_wakeup wakeup;
	/** The kinds of wake-up event that have come: a bit each, counted from WR_EVENT_WAKING. */
	uint32_t wakeup_kinds;
	/** The length that the kernel measured, and when it said so; 0 if it did not. */
	uint64_t delay, delay_time;
	/** The length is to be used. It is not where timestamps show that it is wrong. */
	bool has_delay;
	/** The length includes the time in the run queue. */
	bool delay_ends_at_switch_in;
	/** The thread's `glimpse` is of this absence. */
	bool has_glimpse;
};

/** The thread's last wait with a measured length, to tell that event's copies by. */
struct wr_last_delay {
	uint64_t length, time, last_copy;
	/** The states that its events named, as bits. */
	uint32_t states;
	bool ran_since;
};

enum wr_syscall_phase {
	/** No syscall event has come since the recording began, or since a hole. */
	WR_SYSCALL_UNSEEN,
	/** The thread has yet to return from the syscall that made it. */
	WR_SYSCALL_NEWBORN,
	WR_SYSCALL_INSIDE,
	WR_SYSCALL_OUTSIDE,
};

/** The syscall that a thread is in, or was in last. */
struct wr_syscall_progress {
	enum wr_syscall_phase phase;
	struct wr_syscall latest;
	int64_t number;
	/** Of its chain. */
	uint64_t cookie;
	/** Its return will be recorded. */
	bool has_exit;
	/** Which events have told of it: the one for all syscalls, and the one for it alone. */
	bool told_raw, told_named;
	/** Its entry lies before the recording, and is known from the snapshot. */
	bool presumed;
	/** Its return is the first event that tells of it. */
	bool lacks_entry;
	/** The thread has made an exec, or got a new name, since its last syscall event. */
	bool after_exec, after_renaming;
	/** Since when the thread can have been in a syscall whose entry is not recorded. */
	uint64_t unseen_since;
};

/** A result that is not complete yet; delivery.h says why. */
struct wr_held {
	enum {
		WR_HELD_SPAN,
		WR_HELD_SYSCALL,
		WR_HELD_TICK
	} kind;
	uint64_t cookie, waker_cookie;
	/** The span is within `syscall`. */
	bool has_syscall;
	/** It is in a page fault whose address is still to come. */
	bool awaits_address;
	struct wr_span span;
	struct wr_syscall syscall;
	struct wr_tick tick;
};

struct wr_tracked_thread {
	/** What the sinks see. It comes first, so that wr_tracked() can find the rest. */
	struct wr_thread info;
	enum wr_phase phase;
	/** Spans have been made up to here. */
	uint64_t cursor;
	/** Its last stay on a CPU: the first and the last sign of it, and where it was. */
	uint64_t run_start, last_seen;
	int32_t cpu;
	/** The last event that told of that stay's switch-in. */
	enum wr_teller in_teller;
	/** Its id outside any PID namespace; -1 until an event tells. */
	int32_t global_tid;
	/** Its name as tracepoints have it, to notice a change with one comparison. */
	char traced_comm[16];
	/** Tracepoints that mention a task do not give its process. */
	bool has_pid;
	struct wr_absence absence;
	/** A wake-up that came while it was still on the CPU. */
	struct wr_wakeup early_wakeup;
	struct wr_last_delay last_delay;
	struct wr_syscall_progress syscall;
	/** The syscall that was last glimpsed. */
	struct wr_syscall glimpse;

	WR_VEC(struct wr_held) held;
	/** Some of those wait for a deferred chain. */
	bool holds_cookie;
	/** Some wait for the address of a page fault. */
	bool holds_fault;
	/** The last deferred user chain that came for it. */
	struct wr_open_chain deferred;
	/** The chain of an UNREADABLE event, which may turn out to have been its switch-out. */
	struct wr_open_chain unreadable;
	uint64_t unreadable_time;
	uint32_t unreadable_type;

	/** What /proc said of it, until its first wait is over; and the chain that comes of that.
	 */
	const struct wr_snapshot_thread *snapshot;
	uint32_t snapshot_chain;

	struct wr_tracked_thread *last_child;
};

static inline struct wr_tracked_thread *wr_tracked(const struct wr_thread *thread)
{
	return (struct wr_tracked_thread *)thread;
}

/** What the sinks see of a thread that may be NULL. */
static inline const struct wr_thread *wr_info_of(const struct wr_tracked_thread *thread)
{
	return thread ? &thread->info : NULL;
}

/** Whether events about it make spans. It may be NULL. */
static inline bool wr_is_followed(const struct wr_tracked_thread *thread)
{
	return thread && thread->info.recorded && wr_is_alive(thread->phase);
}

/** Let its time count from `time`. */
static inline void wr_thread_start_at(struct wr_tracked_thread *thread, uint64_t time)
{
	wr_take_step(&thread->phase, WR_STEP_START);
	thread->info.start = thread->cursor = thread->last_seen = time;
	thread->syscall.unseen_since = time;
}

/** The syscall that it is in, or NULL. Without a recorded return it might have left unseen. */
static inline const struct wr_syscall *wr_current_syscall(const struct wr_tracked_thread *thread)
{
	const struct wr_syscall_progress *syscall = &thread->syscall;

	if (syscall->phase == WR_SYSCALL_INSIDE && syscall->has_exit)
		return &syscall->latest;
	return thread->absence.has_glimpse ? &thread->glimpse : NULL;
}
