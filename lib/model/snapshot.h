/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What `waitreport record` notes beside the events: when they were on, which command was run, and
 * what /proc said of the threads and descriptors that were there already.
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

struct wr_snapshot_process {
	int32_t pid;
	/** Just after its descriptors were read. */
	uint64_t time;
	WR_VEC(struct wr_snapshot_descriptor) descriptors;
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

void wr_snapshot_free(struct wr_snapshot *snapshot);
