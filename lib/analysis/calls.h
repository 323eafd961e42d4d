/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Single syscalls: all of them as they return, or only the slowest. */
#pragma once

#include "analysis/call_waits.h"
#include "analysis/signatures.h"

struct wr_listed_call {
	struct wr_who who;
	/** Its waker is not set. */
	struct wr_call_time time;
	enum wr_bound bound;
	enum wr_outcome outcome;
	/** It goes on with an earlier call: after a signal, or after lost records. */
	bool resumed;
	bool has_args;
	/** A text and a stack of the catalog. */
	uint32_t syscall, stack;
	struct wr_arguments arguments;
	int64_t result;
	/** A text such as "ENOENT", unless it succeeded. */
	uint32_t error;
	uint64_t serial;
};

struct wr_calls {
	/** Set these before the first recording. `slowest` is how many to keep, or 0 for all. */
	uint64_t slowest;
	void (*take)(void *arg, const struct wr_listed_call *call);
	void *arg;

	/** How many passed the filter, and how many of those had a chain. */
	uint64_t count, with_chains;

	struct wr_call_waits waits;
	enum wr_abi abi;
	/** The slowest so far, and the length that another must exceed to join them. */
	WR_VEC(struct wr_listed_call) held;
	uint64_t threshold;
	/** Texts: signatures by their syscall's text, and errors by their ABI and number. */
	WR_VEC(const char *) signatures;
	struct wr_map errors;
};

void wr_calls_attach(struct wr_calls *calls, struct wr_study *study);
void wr_calls_collect(struct wr_calls *calls);
/** After the last recording: gives out the slowest, longest first. */
void wr_calls_finish(struct wr_calls *calls);
void wr_calls_free(struct wr_calls *calls);
