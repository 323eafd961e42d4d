/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sink is whoever takes the timeline's results: a set of functions that it calls as it reads. */
#pragma once

#include "model/span.h"

/** Work that is done only if some sink asks for it. */
enum wr_wants {
	WR_WANT_CHAINS = 1 << 0,
	WR_WANT_WAKERS = 1 << 1,
	WR_WANT_WAKER_CHAINS = 1 << 2,
	WR_WANT_SYSCALL_CHAINS = 1 << 3,
	/** The files behind page faults. It needs WR_WANT_CHAINS. */
	WR_WANT_FAULTS = 1 << 4,
};

/** Any function may be NULL. What it is given is valid until it returns, but threads last. */
struct wr_sink {
	void *arg;
	/** Bits of wr_wants. */
	unsigned int wants;
	void (*span)(void *arg, const struct wr_span *span);
	/** A syscall has ended. */
	void (*syscall)(void *arg, const struct wr_syscall *syscall);
	/** The wait has ended in which a syscall was glimpsed. `syscall` is never given those. */
	void (*glimpse)(void *arg, const struct wr_syscall *syscall);
	/** A thread has ended, or the recording has. All of its spans have been given. */
	void (*thread_end)(void *arg, const struct wr_thread *thread);
	void (*tick)(void *arg, const struct wr_tick *tick);
	void (*interrupt)(void *arg, const struct wr_interrupt *interrupt);
	/** From now on `cpu` runs `thread`; NULL is the idle task, or one that is not known. */
	void (*turn)(void *arg, int32_t cpu, uint64_t time, const struct wr_thread *thread);
	/** The thread is running on another CPU than it last did. */
	void (*migration)(void *arg, const struct wr_thread *thread, uint64_t time,
			  int32_t from_cpu, int32_t to_cpu);
	/**
	 * An event of a kind in `events`, after the timeline has taken it in. `thread` is the task
	 * on the CPU; for FORK the child, and for MIGRATE the one that moves. It may be NULL.
	 */
	void (*event)(void *arg, const struct wr_event *event, const struct wr_thread *thread);
	struct wr_event_set events;
	/**
	 * It only adds spans up, and does not look at their `syscall`. If that is true of all
	 * sinks, spans whose state depends on the kernel's symbols come later than the others, so
	 * that reading need not stop until those are loaded.
	 */
	bool takes_any_order;
};
