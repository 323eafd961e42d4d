/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A replay for those who ask only about waits and sockets. Most syscalls change no descriptor and
 * do not sleep. The skim passes over these, and enters one late if its thread does leave the CPU or
 * wakes another. So the file of a read that did not sleep is looked up on its return, and an epoll
 * instance keeps a member until that is closed.
 */
#pragma once

#include "analysis/files/replay.h"

/** A syscall with its meaning, and the file or the list of files that it is about. */
struct wr_call {
	const struct wr_syscall *syscall;
	const struct wr_descriptor_syscall *operation;
	struct wr_file *file;
};

/** Set the hooks, `arg`, and the `retire` of the replay's files; and zero the rest. */
struct wr_skim {
	/** A syscall on a socket, or a copy, is waking a thread; or it has ended. */
	void (*wakes)(void *arg, const struct wr_call *call);
	void (*ends)(void *arg, const struct wr_call *call);
	/** A thread has slept in a syscall that is about some file. */
	void (*slept)(void *arg, const struct wr_span *span, const struct wr_attempt *attempt);
	void *arg;

	struct wr_replay replay;
	/** By the timeline's name for a syscall. */
	WR_VEC(struct wr_skimmed) syscalls;
	/** By thread id: its last syscall that slept or woke, and the pipe that it surely uses. */
	WR_VEC(struct wr_glance {
		uint64_t start;
		struct wr_file *pipe;
	}) glances;
};

/** It must not move afterwards. `wants` are bits of wr_wants for its sink. */
void wr_skim_attach(struct wr_skim *skim, struct wr_scope *scope, unsigned int wants);
void wr_skim_free(struct wr_skim *skim);

/** The pipe that a syscall uses, if the replay was spared it for that reason; else NULL. */
static inline struct wr_file *wr_skimmed_pipe(const struct wr_skim *skim,
					      const struct wr_syscall *syscall)
{
	const uint32_t thread = syscall->thread->id;

	return thread < skim->glances.count && skim->glances.data[thread].start == syscall->start
		       ? skim->glances.data[thread].pipe
		       : NULL;
}
