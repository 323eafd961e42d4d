/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Events to spans: pairs switch-outs with what ends them, removes repeats and marks bounds.
 *
 * Feed it a recording's events in time order. It tells its sinks of a span once nothing can change
 * it, which for a wait is when its thread next runs. So one thread's spans come in order, before
 * the syscall that they are within, while those of different threads interleave.
 *
 * This is the only header for other layers. Inside, an event goes down this list, and a file uses
 * only those below it:
 *
 *     timeline    where the recording begins and ends
 *     dispatch    what each kind of event says about which thread
 *     retold      a better chain for an event that has come already
 *     unreadable  the chains of switches that the source cannot identify
 *     identity    which thread an event's ids mean, across PID namespaces
 *     lifetimes   fork, exec and exit
 *     delays      lengths that the kernel measured, and their repeats
 *     pairing     switches and wake-ups move a thread from phase to phase
 *     spans       a finished stay on the CPU, and the absence after it, become spans
 *     snapshot    what /proc said of the waits that were under way at the start
 *     glimpses    syscalls that only the registers of a switch-out show
 *     syscalls    entries are paired with returns
 *     delivery    results go to the sinks, once they are complete
 *     wakers      who or what ended a wait
 *     state/      what is known so far. Start at state/phase.h
 */
#pragma once

#include "linux/kernel_clues.h"
#include "model/description.h"
#include "model/facts.h"
#include "model/sink.h"
#include "stacks/stacks.h"

struct wr_timeline;

/** Sets *ret at once. Everything that it is given must outlive it. */
void wr_timeline_create(const struct wr_description *description, struct wr_stacks *stacks,
			struct wr_diag *diag, struct wr_timeline **ret);
void wr_timeline_destroy(struct wr_timeline *timeline);

/** Before the first event. */
void wr_timeline_add_sink(struct wr_timeline *timeline, struct wr_sink sink);
void wr_timeline_feed(struct wr_timeline *timeline, const struct wr_event *event);
/** After the last event: end every thread that is still going. */
void wr_timeline_finish(struct wr_timeline *timeline);

const struct wr_timeline_facts *wr_timeline_facts(const struct wr_timeline *timeline);
/** By its id, from 1 to the facts' `threads`. */
const struct wr_thread *wr_timeline_thread(const struct wr_timeline *timeline, uint32_t id);
/** The latest thread that had this tid, or NULL. */
const struct wr_thread *wr_timeline_find(const struct wr_timeline *timeline, int32_t tid);
/** The main thread of a thread's process; if that is not known, the first that was. */
const struct wr_thread *wr_timeline_leader(const struct wr_timeline *timeline,
					   const struct wr_thread *thread);
/** The syscall that a thread is in now, or NULL. Off the CPU, it may be a glimpsed one. */
const struct wr_syscall *wr_timeline_syscall(const struct wr_thread *thread);
/** A time before which no span still to come will end, as far as the evidence so far goes. */
uint64_t wr_timeline_horizon(const struct wr_timeline *timeline);
/** When the thread's next span will start: all before that has been given out. */
uint64_t wr_timeline_reached(const struct wr_thread *thread);
/** Whether the thread is off the CPU now, and it was no preemption that took it off. */
bool wr_timeline_is_asleep(const struct wr_thread *thread);

/** The text of a name; "" for 0. It lives as long as the timeline. */
const char *wr_timeline_text(const struct wr_timeline *timeline, uint32_t name);

/**
 * The name of a wait's syscall: `syscall_name` if events gave one, or else what its chain shows.
 * Outside any syscall it is a word in brackets, such as "[page fault]"; 0 if nothing tells.
 */
uint32_t wr_timeline_syscall_name(struct wr_timeline *timeline, uint32_t syscall_name,
				  enum wr_state state, uint32_t chain);

/** The part of the kernel that a wait was in: by its chain, or else by its state and syscall. */
enum wr_subsystem wr_timeline_subsystem(struct wr_timeline *timeline, uint32_t syscall_name,
					enum wr_state state, uint32_t chain);

/** What a wait with this chain waits for, if it is in a page fault. */
struct wr_fault_clue wr_timeline_fault(struct wr_timeline *timeline, uint32_t chain);

static inline uint32_t wr_span_syscall(struct wr_timeline *timeline, const struct wr_span *span)
{
	return wr_timeline_syscall_name(timeline, span->syscall_name, span->state, span->chain);
}
