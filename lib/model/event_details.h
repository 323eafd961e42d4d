/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each kind of event tells beyond its time and its task. event.h says which goes with which.
 */
#pragma once

#include "model/sample.h"
#include "waitreport/waitreport.h"

/** Not always followed by a NUL. */
struct wr_text {
	const char *bytes;
	size_t size;
};

/** A task that an event names. Its id is the kernel's, outside any PID namespace. */
struct wr_task_ref {
	int32_t global_tid;
	/** The name ends at the first NUL, if there is one. */
	struct wr_text comm;
};

enum wr_interrupt_kind {
	WR_INTERRUPT_IRQ,
	WR_INTERRUPT_SOFTIRQ,
	WR_INTERRUPT_VECTOR,
};

enum {
	WR_SYSCALL_ARGS = 6,
	/** No more of a command line is kept. */
	WR_LONGEST_ARGUMENTS = 4096,
};

struct wr_renaming {
	const char *name;
	bool exec;
};

struct wr_parentage {
	int32_t parent_pid, parent_tid;
	/** The task was there already, and its mappings are listed separately. */
	bool synthesized;
};

struct wr_deferred_chain {
	uint64_t cookie;
	struct wr_words chain;
};

struct wr_missing_events {
	uint64_t end;
	/** Events may be missing, but nothing proves that any are. */
	bool suspected;
	/** The recorder may have had the events switched off. */
	bool paused;
};

struct wr_throttle {
	/** Tells the kinds of event apart that can be throttled on their own. */
	uint32_t counter;
	/** Waits are made from this kind, unlike from CPU samples. */
	bool makes_hole;
};

struct wr_context_switch {
	struct wr_task_ref next;
	/** The state that `subject` left in; WR_STATE_UNKNOWN if it has left for the last time. */
	enum wr_state state;
	/** How long `next` had waited, on kernels that say; else 0. */
	uint64_t delay;
};

struct wr_switch_out {
	/** It is from the context-switch counter, which fires just after the tracepoint would. */
	bool from_counter;
};

struct wr_switch_notice {
	bool out;
	bool preempted;
	/** The whole CPU is being recorded, and so the other task of the switch is named. */
	bool has_peer;
	int32_t peer_pid, peer_tid;
};

struct wr_measured_wait {
	enum wr_state state;
	uint64_t length;
	/** For absences: the addresses of the switch-out's call chain. */
	struct wr_words chain;
};

struct wr_migration {
	int32_t from_cpu, to_cpu;
};

struct wr_syscall_event {
	int64_t number;
	/** From an event for this one syscall, its name; from one for all syscalls, NULL. */
	const char *name;
	/** On entry: whether this syscall's return is recorded too. */
	bool has_exit;
	uint64_t args[WR_SYSCALL_ARGS];
	/** The first path among the arguments, where the kernel records it. */
	struct wr_text path;
	int64_t result;
};

struct wr_interrupt_event {
	enum wr_interrupt_kind kind;
	int32_t number;
	struct wr_text name;
};

struct wr_socket_change {
	/** The same for all events of one socket. */
	uint64_t socket;
	uint32_t old_state, new_state;
	uint16_t local_port, remote_port;
	bool ipv6;
	/** In network order; an IPv4 address takes the first four bytes. */
	uint8_t local[16], remote[16];
};

/** What a syscall's arguments point at, as far as it tells about descriptors. */
struct wr_pointee {
	/** Those that a poll or a select watches, or the two that pipe() or socketpair() made. */
	const int32_t *fds;
	size_t fd_count;
	/** The struct sockaddr of connect() or bind(), in the recorded machine's byte order. */
	const uint8_t *address;
	size_t address_size;
};
