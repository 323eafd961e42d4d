/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What kind of lock a futex wait is for. The kernel knows only words to sleep on, so the kind is
 * judged from two sides: the syscall's arguments, and the functions that made it.
 */
#pragma once

#include "model/frame.h"

enum wr_lock_kind {
	/** The waits turned out not to be for a lock. */
	WR_LOCK_NONE,
	WR_LOCK_MUTEX,
	WR_LOCK_RWLOCK,
	WR_LOCK_SEMAPHORE,
	/** Python's global lock, which is made of a condition variable but is contended for. */
	WR_LOCK_GIL,
	WR_LOCK_BARRIER,
	WR_LOCK_FUTEX,
	WR_LOCK_CONDVAR,
	WR_LOCK_JOIN,
	WR_LOCK_FILE,
	/** A poll, which the holder of a lock in shared memory ends with a signal or a byte. */
	WR_LOCK_LATCH,
};

enum wr_lock_class {
	/** A thread waits for it only while another holds it. */
	WR_CONTENTION,
	/** Nothing shows that it has a holder, and nothing rules that out. */
	WR_OTHER_FUTEX,
	/** Mostly threads with nothing to do. */
	WR_IDLENESS,
};

/**
 * What a futex() waits for, going by its arguments alone; WR_LOCK_NONE if it does not wait. `joins`
 * if its value is known to be another thread's id.
 */
enum wr_lock_kind wr_lock_kind_of_futex(const uint64_t *args, bool joins);
/** Whether a futex() is one that musl makes and glibc does not. */
bool wr_futex_call_is_musls(const uint64_t *args);

/** What the functions of a wait's chain say. */
struct wr_lock_clues {
	/** By the innermost function that tells; WR_LOCK_NONE if none does. */
	enum wr_lock_kind kind;
	/** The object has two futex words, in the same eight bytes. */
	bool has_two_words;
	/** It is how a thread waits for a message or for work. */
	bool is_idle;
	/** A runtime's own pool or background thread rests here, whatever the syscall. */
	bool is_runtimes_rest;
	bool in_musl;
	/**
	 * Some runtimes queue the waiters for a lock themselves, and park each on a futex or in a
	 * poll of its own. This is the function that does so, or NULL; and if it does so for
	 * nothing but locks, their kind.
	 */
	const char *parker;
	enum wr_lock_kind parked_for;
	/** That function serves all of a program's own locks, so its caller says more. */
	bool is_common_parker;
	/** The address is that of the lock itself, though only one thread may wait there. */
	bool never_parks;
};

struct wr_lock_clues wr_lock_clues_of(struct wr_frames frames);
/** The verdict from both sides. Either may be WR_LOCK_NONE. */
enum wr_lock_kind wr_lock_kind_of(enum wr_lock_kind by_syscall, enum wr_lock_kind by_frames);
/** What a kind says by itself. */
enum wr_lock_class wr_lock_class_of(enum wr_lock_kind kind);
/** How many bytes from the start of such a lock its futex words can be. */
uint64_t wr_lock_extent(enum wr_lock_kind kind);
