/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What `waitreport record` notes beside the events: when they were on, which command was run, and
 * what /proc said of the threads and descriptors that were there already, and the CPU quotas of
 * their cgroups.
 */
#pragma once

#include "base/intern.h"
#include "model/event_details.h"

/** A thread as /proc showed it. Its pointers are into the snapshot's pool. */
struct wr_snapshot_thread {
	int32_t pid, tid;
	/** Just after it was read. Like all times here, in the recording's clock. */
	uint64_t time;
	/** A kind of sleep; or running, if it went on to use the CPU. */
	enum wr_state state;
	bool in_syscall;
	int64_t syscall;
	uint64_t args[WR_SYSCALL_ARGS];
	/** Kernel functions, outermost first. */
	WR_VEC(const char *) kernel;
	/** Where it left user mode, or 0; and its stack from `sp` up. */
	uint64_t sp, pc;
	const uint8_t *stack;
	size_t stack_size;
	/** In place of that stack: its chain and that chain's `unwound`, as in a sample; and, if
	 * known, the descriptors of its poll or select. */
	WR_VEC(uint64_t) addresses;
	uint8_t unwound;
	bool has_polled;
	WR_VEC(int32_t) polled;
};

/** In place of a peer: the socket listens; or it was accepted from a Unix socket without a path. */
#define WR_PEER_LISTENING "*"
#define WR_PEER_NAMELESS "-"

struct wr_snapshot_descriptor {
	int32_t fd;
	bool closes_on_exec;
	/** file, pipe, tcp, udp, unix, socket, epoll, or what the kernel calls it, such as eventfd.
	 */
	const char *kind;
	/** A path, a pipe's inode or a socket's own address; and its peer's. Each may be "". */
	const char *name, *peer;
	/** The members of an epoll set. */
	WR_VEC(int32_t) watched;
};

static inline bool wr_is_listening(const struct wr_snapshot_descriptor *descriptor)
{
	return wr_equal(descriptor->peer, WR_PEER_LISTENING);
}

/** The port of a socket's address; 0 if it has none. */
static inline uint64_t wr_port_of(const char *address)
{
	const char *colon = strrchr(address, ':');

	return colon ? strtoull(colon + 1, NULL, 10) : 0;
}

struct wr_snapshot_process {
	int32_t pid;
	/** Just after its descriptors were read. */
	uint64_t time;
	WR_VEC(struct wr_snapshot_descriptor) descriptors;
};

/** A process came into a cgroup between two times, or was first seen there at the second. */
struct wr_snapshot_member {
	int32_t pid;
	uint64_t from, to;
	/** In the hierarchy of the CPU controller, such as "/system.slice/web.service". */
	const char *cgroup;
};

/** How far a cgroup's counters of throttling rose between two readings. */
struct wr_quota_rise {
	/** Just before the one reading, and just after the other. */
	uint64_t from, to;
	/** Periods at whose end it was throttled. */
	uint64_t periods;
	/** The time of the throttlings that ended. Each CPU has its own, and they are added up. */
	uint64_t time;
};

/** A limit on the CPU time of a cgroup and all below it. A changed limit is another quota. */
struct wr_snapshot_quota {
	const char *cgroup;
	/** It may run for `allowance` ns in each `period`. Neither is 0. */
	uint64_t allowance, period;
	/** In order of time. There are none if the limit was never hit. */
	WR_VEC(struct wr_quota_rise) rises;
};

/** A thread was waiting for a lock that another owned, or for that thread to exit. */
struct wr_snapshot_owner {
	int32_t waiter, owner;
	/** Just before the two were read. */
	uint64_t time;
};

/** All zeroes is an empty one. */
struct wr_snapshot {
	/** Tells its recording from any other. */
	uint64_t key;
	/** All events were on from the one to the other. Each is 0 if it is not known. */
	uint64_t start, stop;
	/** The command that was started, if any. */
	int32_t command_pid;
	WR_VEC(const char *) command;
	WR_VEC(struct wr_snapshot_thread) threads;
	WR_VEC(struct wr_snapshot_process) processes;
	/** Both are empty unless a recorded process was under a quota. */
	WR_VEC(struct wr_snapshot_member) members;
	WR_VEC(struct wr_snapshot_quota) quotas;
	/** The latest for each thread that was ever seen to wait for a known owner. */
	WR_VEC(struct wr_snapshot_owner) owners;
	struct wr_pool pool;
};

/** A copy that lives as long as the snapshot. */
static inline const char *wr_snapshot_keep(struct wr_snapshot *snapshot, const void *bytes,
					   size_t size)
{
	return wr_pool_text(&snapshot->pool, wr_intern(&snapshot->pool, bytes, size));
}

static inline const char *wr_snapshot_text(struct wr_snapshot *snapshot, const char *text)
{
	return wr_snapshot_keep(snapshot, text, strlen(text));
}

/** The rest of a cgroup's path after that of `ancestor`, which may be itself; else NULL. */
const char *wr_cgroup_below(const char *ancestor, const char *cgroup);

/** Make *ret, which holds nothing, a copy with lists of its own. Texts are shared. */
void wr_snapshot_thread_copy(const struct wr_snapshot_thread *thread,
			     struct wr_snapshot_thread *ret);
/** The same, with the texts copied into a pool. */
void wr_snapshot_descriptor_copy(const struct wr_snapshot_descriptor *descriptor,
				 struct wr_pool *texts, struct wr_snapshot_descriptor *ret);
/** Leave it without threads and processes. */
void wr_snapshot_forget_tasks(struct wr_snapshot *snapshot);
void wr_snapshot_thread_free(struct wr_snapshot_thread *thread);
void wr_snapshot_free(struct wr_snapshot *snapshot);
