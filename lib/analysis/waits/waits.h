/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Lists waits one by one: all of them in the order of their ends, or only the slowest. The timeline
 * gives spans out in order only within a thread, so they are held until no earlier one can come.
 */
#pragma once

#include "analysis/common/scope.h"

/** A span in the name table's names, so that it outlives its recording. */
struct wr_wait {
	uint64_t start, end;
	struct wr_who who;
	int32_t cpu;
	enum wr_state state;
	enum wr_bound bound;
	enum wr_ending ended_by;
	enum wr_subsystem subsystem;
	/** A text and a named chain of the name table. */
	uint32_t syscall_name, named_chain;
	struct wr_named_waker waker;
	/** In the order in which the timeline gave them. */
	uint64_t serial;
};

/** The shown part of a span of any state, in the name table's names. */
struct wr_wait wr_wait_of(struct wr_scope *scope, const struct wr_span *span,
			  struct wr_interval shown);

struct wr_waits {
	/** Set these before the first recording. `slowest` is how many to keep, or 0 for all. */
	uint64_t slowest;
	void (*take)(void *arg, const struct wr_wait *wait);
	void *arg;

	struct wr_scope *scope;
	/** The waits whose place in the order is not certain yet. */
	WR_VEC(struct wr_wait) held;
	size_t hold_until;
	uint64_t serial;
};

void wr_waits_attach(struct wr_waits *waits, struct wr_scope *scope);
void wr_waits_collect(struct wr_waits *waits);
/** After the last recording: gives out the slowest, longest first. */
void wr_waits_finish(struct wr_waits *waits);
void wr_waits_free(struct wr_waits *waits);
