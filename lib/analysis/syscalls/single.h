/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists syscalls one by one: all of them as they return, or only the slowest. */
#pragma once

#include "analysis/syscalls/waits.h"
#include "linux/signatures.h"

struct wr_single_syscall {
	struct wr_who who;
	/** Its waker is not set. */
	struct wr_syscall_time time;
	enum wr_bound bound;
	enum wr_outcome outcome;
	/** It goes on with an earlier syscall: after a signal, or after lost records. */
	bool resumed;
	bool has_args;
	/** A text and a named chain of the name table. */
	uint32_t syscall_name, named_chain;
	struct wr_arguments arguments;
	int64_t result;
	/** A text such as "ENOENT", unless it succeeded. */
	uint32_t error;
	uint64_t serial;
};

struct wr_single_syscalls {
	/** Set these before the first recording. `slowest` is how many to keep, or 0 for all. */
	uint64_t slowest;
	void (*take)(void *arg, const struct wr_single_syscall *syscall);
	void *arg;

	/** How many passed the filter, and how many of those had a chain. */
	uint64_t count, with_chains;

	struct wr_syscall_waits waits;
	enum wr_abi abi;
	/** The slowest so far, and the length that another must exceed to join them. */
	WR_VEC(struct wr_single_syscall) held;
	uint64_t threshold;
	/**
	 * Caches: signatures by their syscall's text, and errors' texts by their ABI and number.
	 */
	WR_VEC(const char *) signatures;
	struct wr_map errors;
};

void wr_single_syscalls_attach(struct wr_single_syscalls *syscalls, struct wr_scope *scope);
void wr_single_syscalls_collect(struct wr_single_syscalls *syscalls);
/** After the last recording: gives out the slowest, longest first. */
void wr_single_syscalls_finish(struct wr_single_syscalls *syscalls);
void wr_single_syscalls_free(struct wr_single_syscalls *syscalls);
