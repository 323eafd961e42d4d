/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The taker fills a snapshot from /proc just after the events were turned on: which descriptors
 * processes have, and where their threads sleep. What happens from then on is in the recording.
 */
#pragma once

#include "record/snapshot/sockets.h"

struct wr_snapshot_taker {
	const struct wr_system *system;
	struct wr_snapshot *snapshot;
	struct wr_socket_index sockets;
	/** The threads that were runnable, and the CPU time that each had used by then. */
	WR_VEC(struct wr_runner {
		struct wr_snapshot_thread thread;
		uint64_t cpu_ticks;
	}) runners;
	/** /proc kept some thread's syscall or some process's descriptors from us. */
	bool was_refused;
};

void wr_snapshot_taker_init(struct wr_snapshot_taker *taker, const struct wr_system *system,
			    struct wr_snapshot *snapshot);
void wr_snapshot_taker_free(struct wr_snapshot_taker *taker);

/** Up to `stack_size` bytes of each sleeping thread's stack are copied, for its call chain. */
void wr_snapshot_take_threads(struct wr_snapshot_taker *taker, int32_t pid, size_t stack_size);
/** One descriptor, whose texts are the snapshot's. False if it is not open. Free its list. */
bool wr_describe_descriptor(struct wr_snapshot_taker *taker, int32_t pid, int32_t fd,
			    struct wr_snapshot_descriptor *ret);
/** `before_exec` leaves out the descriptors that an exec will close. */
void wr_snapshot_take_descriptors(struct wr_snapshot_taker *taker, int32_t pid, bool before_exec);
/** Just before the recording stops: add as running the runnable threads that did use a CPU. */
void wr_snapshot_take_runners(struct wr_snapshot_taker *taker);
/** Fill in the syscall and the registers of a thread whose ids are set, unless it is running. */
void wr_snapshot_read_syscall(struct wr_snapshot_taker *taker, struct wr_snapshot_thread *thread);
