/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What /proc says of processes just after the events were turned on: their descriptors, and where
 * their threads sleep. Whatever happens to them from then on is in the recording.
 */
#pragma once

#include "base/map.h"
#include "record/host.h"
#include "sources/sidecar/sidecar.h"

/** The sockets of the network namespaces that were looked at so far. */
struct sockets {
	struct wr_pool namespaces;
	WR_VEC(struct wr_snapshot_descriptor) list;
	/** From an inode to its place in the list, plus one. */
	struct wr_map by_inode;
	/** How often the kernel was asked for a peer, and how often it told. */
	size_t questions, answers;
};

/** Set the sidecar, and the rest to zeroes. */
struct snapshot {
	struct wr_snapshot *sidecar;
	struct sockets sockets;
	/** The threads that were runnable, and the CPU time that each had used. */
	WR_VEC(struct runner {
		struct wr_snapshot_thread thread;
		uint64_t used;
	}) runners;
	/** /proc kept the syscall or the descriptors of some from us. */
	bool was_refused;
};

/** Up to `stack_size` bytes of each sleeping thread's stack are copied, for its call chain. */
void snapshot_threads(struct snapshot *snapshot, int32_t pid, size_t stack_size);
/** `before_exec` leaves out those that an exec will close. */
void snapshot_descriptors(struct snapshot *snapshot, int32_t pid, bool before_exec);
/** Just before the recording stops: list as running the runnable threads that did use a CPU. */
void snapshot_runners(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

/** Set the kind, name and peer of a process's socket. */
void sockets_describe(struct snapshot *snapshot, int32_t pid, uint64_t inode,
		      struct wr_snapshot_descriptor *descriptor);

/** Whether any of its threads has yet to exit. */
bool process_is_alive(int32_t pid);
/** Whether its main thread is in anything but an ordinary sleep. */
bool process_is_busy(int32_t pid);
