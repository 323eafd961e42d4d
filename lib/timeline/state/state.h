/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The timeline itself: what it was given, and all that the events so far have taught it. */
#pragma once

#include "linux/architectures.h"
#include "linux/kernel_clues.h"
#include "model/description.h"
#include "model/sink.h"
#include "stacks/stacks.h"
#include "timeline/state/cpus.h"
#include "timeline/state/holes.h"
#include "timeline/state/threads.h"

/** The sinks, and what they ask for between them. */
struct wr_sinks {
	/** All of them, and those that take syscalls. */
	WR_VEC(struct wr_sink) list, of_syscalls;
	unsigned int wants;
	/** By kind of event: the sinks that take it. */
	WR_VEC(struct wr_sink) listeners[WR_EVENT_KIND_COUNT];
	bool want_ticks, want_syscalls;
	/** Some sink does not take spans in any order. */
	bool keep_order;
};

/** Call one of the sinks' functions, for those that have it. */
#define WR_TELL(timeline, function, ...)                                                           \
	do {                                                                                       \
		wr_vec_each(sink_, &(timeline)->sinks.list)                                        \
			if (sink_->function)                                                       \
				sink_->function(sink_->arg, __VA_ARGS__);                          \
	} while (0)

/** How often the next thing that a thread did after such an event was to leave the CPU, or not. */
struct wr_unreadable_tally {
	uint64_t left, stayed;
};

struct wr_timeline {
	const struct wr_description *description;
	const struct wr_contents *contents;
	struct wr_stacks *stacks;
	struct wr_diag *diag;
	struct wr_sinks sinks;

	struct wr_timeline_facts facts;
	/** The first timed event has come. */
	bool begun;
	/** The recorder's bookkeeping has begun, but no observation has come yet; or no sample. */
	bool blind, awaits_sample;
	/** The snapshot says when the events were on; and there are events far outside that. */
	bool has_edges, has_strays;

	struct wr_thread_table threads;
	/** An event has given its task the same id twice, so there is no PID namespace. */
	bool has_equal_ids;
	wr_cpus cpus;
	struct wr_holes holes;
	/** The counters and CPUs that are throttled now. */
	struct wr_map throttled;
	/** From here on events may be missing without notice; else UINT64_MAX. */
	uint64_t doubt_since;
	/** How many of the holes may be pauses of the recorder. */
	uint64_t pauses;
	/** By the type of an UNREADABLE event. */
	WR_VEC(struct wr_unreadable_tally) unreadable_tallies;
	/** How far the scheduler's clock is typically off the events' times. */
	uint64_t skew;

	/** The names of threads, syscalls, interrupts and paths. */
	struct wr_pool names;
	uint32_t preemption_name;
	/** From a syscall's table and number to its name; and by name, its wr_syscall_classes. */
	struct wr_map syscall_names;
	WR_VEC(uint32_t) syscall_classes;
	const struct wr_architecture *architecture;
	/** A 64-bit task has been seen to make 32-bit syscalls. */
	bool has_mixed_tables;
	/** By the kernel part of a chain. */
	WR_VEC(struct wr_kernel_clues) clues;
	/** By chain: whether it is known to be of a 64-bit syscall. */
	WR_VEC(bool) is_64bit_chain;

	/** `blocked` spans that may yet turn out to be `iowait`, once the kernel's symbols are in.
	 */
	WR_VEC(struct wr_span) put_off;
	bool has_kernel_names;
};

/** Work out again which switches the recording can show, after learning something about it. */
void wr_update_facts(struct wr_timeline *timeline);

/** The chain of an event's sample. `thread` is the one that was on the CPU. */
static inline struct wr_open_chain wr_chain_of(struct wr_timeline *timeline,
					       const struct wr_event *event,
					       const struct wr_tracked_thread *thread)
{
	struct wr_open_chain open = { 0 };

	open.chain =
		wr_stacks_chain(timeline->stacks, event->pid > 0 ? event->pid : thread->info.pid,
				event->sample, &open.cookie);
	return open;
}

/** The chain of some addresses in an event's process. It costs no unwinding. */
static inline uint32_t wr_chain_of_words(struct wr_timeline *timeline, const struct wr_event *event,
					 struct wr_words words)
{
	return wr_stacks_chain_of_words(timeline->stacks, event->pid, words);
}

/** What a chain's kernel frames tell. The first call waits for the kernel's symbols. */
struct wr_kernel_clues wr_clues_of(struct wr_timeline *timeline, uint32_t chain);

/** A `blocked` span's true state. */
static inline enum wr_state wr_blocked_state(struct wr_timeline *timeline, uint32_t chain)
{
	return wr_clues_of(timeline, chain).waits_for_io ? WR_STATE_IOWAIT : WR_STATE_BLOCKED;
}
