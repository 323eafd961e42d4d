/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each thread's spans and syscalls as slices that nest, for trace viewers. They are streamed.
 *
 * Running spans cross the edges of syscalls, so they are cut there, and within a syscall only its
 * waits are given. A wait is never cut; where clock skew makes one stick out, its syscall is
 *widened.
 *
 *	| running |        read         | running | preempted | running |
 *	            | sleep | runqueue |
 */
#pragma once

#include "analysis/waits/waits.h"

struct wr_syscall_slice {
	struct wr_interval time;
	struct wr_who who;
	enum wr_bound bound;
	/** Texts of the name table. */
	uint32_t name, path;
	int64_t result;
	bool has_result;
};

struct wr_slices {
	/**
	 * Set these before the first recording. A thread's slices come in order, a syscall before
	 * what is in it. `has_arrow` says that a thread which is shown woke it at the span's end.
	 */
	void (*take_span)(void *arg, const struct wr_wait *span, bool has_arrow);
	void (*take_syscall)(void *arg, const struct wr_syscall_slice *syscall);
	void *arg;

	/** What was left out: `idle` spans by default, and sums of waits that have no times. */
	uint64_t idle_left_out, timeless;

	struct wr_scope *scope;
	/** The filter picks among the waits, so what lies around the others is left out too. */
	bool picky;
	/** By thread id. */
	WR_VEC(struct wr_track) tracks;
};

void wr_slices_attach(struct wr_slices *slices, struct wr_scope *scope);
void wr_slices_collect(struct wr_slices *slices);
void wr_slices_free(struct wr_slices *slices);
