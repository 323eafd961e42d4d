/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What kind of lock a futex wait is for. The kernel knows only words to sleep on, so the kind is
 * judged from two sides: the syscall's arguments, and the functions that made it.
 */
#pragma once

#include "analysis/locks/lock.h"
#include "model/frame.h"
#include "model/span.h"

/** The arguments of a syscall that waits on a futex. */
struct wr_futex_wait {
	/** 0 if there are several. */
	uint64_t address;
	/** What the word was expected to hold. */
	uint32_t value;
	bool is_private;
	/** It is known to have no time limit. */
	bool is_endless;
	/** What the operation and the expected value suggest by themselves. */
	enum wr_lock_kind kind;
};

/** Read the syscall that a span is in, which must not be NULL. False if that is no futex wait. */
bool wr_futex_wait_of(const struct wr_span *span, struct wr_futex_wait *ret);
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
	bool in_musl;
	/**
	 * Some runtimes queue the waiters for a lock themselves, and park each on a futex or in a
	 * poll of its own. This is the function that does so, or NULL; and if it does so for
	 * nothing but locks, their kind.
	 */
	const char *parker;
	enum wr_lock_kind parked_for;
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
