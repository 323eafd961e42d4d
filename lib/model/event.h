/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Something that happened on the recorded machine, with no trace of how it was stored.
 *
 * A source gives events in time order. What an event points at is borrowed from the source, and
 * valid until the source is asked for the next one.
 */
#pragma once

#include "model/mapping.h"
#include "model/snapshot.h"

/** After each kind's meaning comes the member of the event's union that it fills, if any. */
enum wr_event_kind {
	/*
	 * Bookkeeping. A recorder follows these from before it turns its other events on, so they
	 * do not show that the others are being recorded.
	 */

	/** Says only that the recording lasted until now. */
	WR_EVENT_TIME,
	/** Memory was mapped: `mmap`. */
	WR_EVENT_MMAP,
	/** `ksymbol`. */
	WR_EVENT_KSYMBOL,
	/** The task got a name, perhaps by an exec: `comm`. */
	WR_EVENT_COMM,
	/** The task was made: `task`. */
	WR_EVENT_FORK,
	WR_EVENT_EXIT,
	/** The user part of the earlier samples that ended in this cookie: `deferred`. */
	WR_EVENT_DEFERRED_CHAIN,
	/**
	 * From now on, events of `cpu` are missing; of any CPU if that is -1: `hole`. Its time is
	 * that of the CPU's last event before the loss, even if the loss is known to begin later.
	 */
	WR_EVENT_HOLE,
	/** The kernel has stopped, or resumed, one kind of event on `cpu`: `throttle`. */
	WR_EVENT_THROTTLE,
	WR_EVENT_UNTHROTTLE,
	/** What the task's current syscall points at: `pointee`. */
	WR_EVENT_POINTEE,
	/** What one of its process's descriptors stands for now: `descriptor`. */
	WR_EVENT_DESCRIPTOR,
	/** Its process's command line, with a NUL after each word: `arguments`. */
	WR_EVENT_ARGUMENTS,

	/* Observations. Each but SWITCH_NOTICE has a `sample`. */

	/** Says only that events are being recorded now. */
	WR_EVENT_NOTHING,
	/** The task was on the CPU. */
	WR_EVENT_ACTIVITY,
	/** The same, from an event that the source cannot identify. It may be a switch-out:
	 * `unreadable_type`. */
	WR_EVENT_UNREADABLE,
	/** A clock or cycle counter caught the task running: `weight`. */
	WR_EVENT_CPU_SAMPLE,
	/** `subject` left the CPU to another task: `context_switch`. */
	WR_EVENT_SWITCH,
	/** The task left the CPU, and no more is said: `switch_out`. */
	WR_EVENT_SWITCH_OUT,
	/** The task left or got the CPU, told from its own side: `notice`. */
	WR_EVENT_SWITCH_NOTICE,
	/** The task began to wake `subject`. */
	WR_EVENT_WAKING,
	/** `subject` is runnable again. This may be told in another task than the waker. */
	WR_EVENT_WAKEUP,
	/** `subject` is runnable for the first time. */
	WR_EVENT_WAKEUP_NEW,
	/** A wait of `subject` has just ended, and the kernel measured it: `wait`. */
	WR_EVENT_DELAY,
	/** The same for the event's own task, with the sample of the wait's switch-out: `wait`. */
	WR_EVENT_WHOLE_WAIT,
	/** The task has got a CPU again, after a measured time without one: `wait`. */
	WR_EVENT_WHOLE_ABSENCE,
	/** The sum of several such absences at unknown times. Its own time is 0: `wait`. */
	WR_EVENT_SUMMED_ABSENCES,
	/** `subject` is moved to another CPU: `migrate`. */
	WR_EVENT_MIGRATE,
	/** `syscall`. */
	WR_EVENT_SYSCALL_ENTER,
	WR_EVENT_SYSCALL_EXIT,
	/** `interrupt`. */
	WR_EVENT_INTERRUPT_ENTER,
	WR_EVENT_INTERRUPT_EXIT,
	/** A TCP socket changed its state: `socket`. */
	WR_EVENT_SOCKET_STATE,
	/** A page fault that had to wait is over: `fault_address`. */
	WR_EVENT_MAJOR_FAULT,
	/** The kernel fetched a path for the task's current syscall: `path`. */
	WR_EVENT_PATH,
	/**
	 * The CPU's last event of some kind is told again, with a better sample. It has that
	 * event's `subject`: `retold_kind`.
	 */
	WR_EVENT_RETOLD,

	WR_EVENT_KIND_COUNT
};

static inline bool wr_is_observation(enum wr_event_kind kind)
{
	return kind >= WR_EVENT_NOTHING;
}

/** Some kinds of event. Write one as `{ { [WR_EVENT_FORK] = true } }`. */
struct wr_event_set {
	bool has[WR_EVENT_KIND_COUNT];
};

/** Whose code a CPU sample or a mapping belongs to. */
enum wr_cpu_mode {
	WR_MODE_UNKNOWN,
	WR_MODE_KERNEL,
	WR_MODE_USER,
	WR_MODE_HYPERVISOR,
	WR_MODE_GUEST_KERNEL,
	WR_MODE_GUEST_USER,
};

/** In an interrupt, the task on the CPU is a bystander. */
enum wr_context {
	WR_IN_TASK,
	WR_IN_SOFTIRQ,
	WR_IN_HARDIRQ,
};

struct wr_event {
	enum wr_event_kind kind;
	enum wr_cpu_mode mode;
	/** In nanoseconds. 0 for what describes the state before the recording. */
	uint64_t time;
	/**
	 * "The task": for MMAP, COMM, FORK and EXIT the one that the event is about, else the one
	 * on the CPU. In the recorder's PID namespace: 0 if it is outside that, -1 if not known.
	 */
	int32_t pid, tid;
	/** The task on the CPU, outside any PID namespace; -1 if the event does not say. */
	int32_t global_tid;
	/** -1 if not recorded. */
	int32_t cpu;
	enum wr_context context;
	/** Of the task on the CPU. Never NULL: it may be &wr_no_sample. */
	const struct wr_sample *sample;
	/** Whom the event is about, where that need not be the task on the CPU. */
	struct wr_task_ref subject;
	union {
		struct {
			struct wr_mapping mmap;
			/** The recorder listed the mapping itself. Its time shows neither that the
			 * task was running, nor that the recording had begun. */
			bool is_backdated;
		};
		struct wr_kernel_symbol ksymbol;
		struct wr_renaming comm;
		struct wr_parentage task;
		struct wr_deferred_chain deferred;
		struct wr_missing_events hole;
		struct wr_throttle throttle;
		/** How much of its clock a CPU sample stands for. */
		uint64_t weight;
		struct wr_context_switch context_switch;
		struct wr_switch_out switch_out;
		struct wr_switch_notice notice;
		struct wr_measured_wait wait;
		struct wr_migration migrate;
		struct wr_syscall_event syscall;
		struct wr_interrupt_event interrupt;
		struct wr_socket_change socket;
		struct wr_text path, arguments;
		struct wr_pointee pointee;
		const struct wr_snapshot_descriptor *descriptor;
		uint64_t fault_address;
		/** A small number, which is the same for all events of one type. */
		uint32_t unreadable_type;
		enum wr_event_kind retold_kind;
	};
};

/** A chain of only the instruction that was running, for a sample that has no other. */
static inline struct wr_words wr_words_of_instruction(const struct wr_event *event,
						      uint64_t room[2])
{
	room[0] = event->mode == WR_MODE_KERNEL ? WR_CONTEXT_KERNEL : WR_CONTEXT_USER;
	room[1] = event->sample->ip;
	return (struct wr_words){ (const uint8_t *)room, 2 };
}
