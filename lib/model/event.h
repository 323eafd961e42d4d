/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a record means for scheduling, with no trace of how it was laid out. */
#pragma once

#include "sources/perf/records/record.h"
#include "waitreport/waitreport.h"

enum wr_event_kind {
	/** Says nothing but its time. */
	WR_EVENT_NOTHING,
	/** The task was on the CPU. */
	WR_EVENT_ACTIVITY,
	/** A tracepoint whose format is missing or broken. */
	WR_EVENT_UNREADABLE,
	/** A clock or cycle counter caught the task running. */
	WR_EVENT_CPU_SAMPLE,
	/** These have their details in the record. */
	WR_EVENT_MMAP,
	WR_EVENT_COMM,
	WR_EVENT_FORK,
	WR_EVENT_EXIT,
	WR_EVENT_SWITCH_RECORD,
	WR_EVENT_DEFERRED_CHAIN,
	WR_EVENT_HOLE,
	WR_EVENT_THROTTLE,
	WR_EVENT_UNTHROTTLE,
	/** sched_switch. */
	WR_EVENT_SWITCH,
	/** The task left the CPU, and no more is said: -e cs, or sched_switch without its fields.
	 */
	WR_EVENT_SWITCH_OUT,
	WR_EVENT_WAKING,
	WR_EVENT_WAKEUP,
	WR_EVENT_WAKEUP_NEW,
	/** sched_stat_sleep, _blocked or _iowait: a wait of `subject` has just ended. */
	WR_EVENT_DELAY,
	/** A whole wait of the sample's own task, ending now: from `perf inject -s` or --off-cpu.
	 */
	WR_EVENT_WHOLE_WAIT,
	WR_EVENT_MIGRATE,
	WR_EVENT_SYSCALL_ENTER,
	WR_EVENT_SYSCALL_EXIT,
	WR_EVENT_INTERRUPT_ENTER,
	WR_EVENT_INTERRUPT_EXIT,
	WR_EVENT_SOCKET_STATE,
	/** The kernel fetched a path for the current syscall. */
	WR_EVENT_PATH,
};

/** Not always followed by a NUL. */
struct wr_text {
	const char *bytes;
	size_t size;
};

/** A task named in a tracepoint. Its id is the kernel's, outside any PID namespace. */
struct wr_task_ref {
	int32_t global_tid;
	/** The whole field: the name ends at the first NUL, if there is one. */
	struct wr_text comm;
};

enum wr_context {
	WR_IN_TASK,
	WR_IN_SOFTIRQ,
	WR_IN_HARDIRQ,
};

enum wr_interrupt_kind {
	WR_INTERRUPT_IRQ,
	WR_INTERRUPT_SOFTIRQ,
	WR_INTERRUPT_VECTOR,
};

enum {
	WR_SYSCALL_ARGS = 6
};

struct wr_event {
	enum wr_event_kind kind;
	const struct wr_record *record;
	/** The task on the CPU, outside any PID namespace; -1 if the record does not say. */
	int32_t global_tid;
	enum wr_context context;
	/** Whom the event is about, where that need not be the task on the CPU. */
	struct wr_task_ref subject;
	union {
		struct {
			struct wr_task_ref next;
			/** WR_STATE_UNKNOWN if `subject` has left for the last time. */
			enum wr_state state;
			/** How long `next` had waited, on kernels that say; else 0. */
			uint64_t delay;
		} context_switch;
		/** DELAY and WHOLE_WAIT. */
		struct {
			enum wr_state state;
			uint64_t length;
			/** For --off-cpu, whose samples name the task and the chain themselves. */
			bool off_cpu;
			/** It is the sum of waits at times that were not recorded. */
			bool summed;
			int32_t pid, tid;
			struct wr_words chain;
		} wait;
		struct {
			int32_t from_cpu, to_cpu;
		} migrate;
		struct {
			int64_t number;
			/** From syscalls:*, the name in the event's; from raw_syscalls:*, NULL. */
			const char *name;
			/** On entry: whether this call's return is recorded too. */
			bool has_exit;
			uint64_t args[WR_SYSCALL_ARGS];
			/** The first path among the arguments, where the kernel records it. */
			struct wr_text path;
			int64_t result;
		} syscall;
		struct {
			enum wr_interrupt_kind kind;
			int32_t number;
			struct wr_text name;
		} interrupt;
		struct {
			uint64_t socket;
			uint32_t old_state, new_state;
			uint16_t local_port, remote_port;
			bool ipv6;
			/** In network order; an IPv4 address takes the first four bytes. */
			uint8_t local[16], remote[16];
		} socket;
		struct wr_text path;
		/** THROTTLE and UNTHROTTLE: the event is one that waits are made from. */
		bool makes_hole;
	};
};
