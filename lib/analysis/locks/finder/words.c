/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/words.h"

#include <inttypes.h>

#include "linux/futexes.h"

enum {
	/** Waits whose chains agree in so many of their innermost user frames are at one place. */
	FRAMES_OF_PLACE = 8,
	/** musl's mutex has its type first, and then its word. */
	MUSL_WORD_OFFSET = 4,
};

/** All that decides which lock a wait is for. It is compared as bytes, so it has no padding. */
struct wait_key {
	uint64_t address;
	/** `thread` is set only where the address does not tell one waiter's spot from another's.
	 */
	uint32_t process, thread, chain;
	/** WR_LOCK_NONE if there is no syscall to go by. */
	uint8_t kind_by_syscall;
	bool is_private, expects_two, expects_owner;
};

static uint32_t place_of(struct wr_lock_words *words, struct wr_frames frames)
{
	uint64_t offsets[FRAMES_OF_PLACE];
	size_t count = 0;

	for (size_t i = frames.count; i-- && count < FRAMES_OF_PLACE;)
		if (!frames.frames[i]->kernel && !frames.frames[i]->inlined)
			offsets[count++] = frames.frames[i]->offset;
	// One frame is the C library's, which all waits share.
	return count > 1 ? wr_intern(&words->places, offsets, count * sizeof(*offsets)) : 0;
}

static void name_by_address(struct wr_lock_words *words, struct wr_scope *scope,
			    const struct wait_key *key, struct wr_lock *lock)
{
	const struct wr_datum datum = wr_stacks_datum(scope->stacks, lock->pid, lock->address);
	WR_AUTO_FREE char *name = NULL;

	lock->is_one_of_many = true;
	if (datum.shared_object && !key->is_private) {
		name = wr_format("shared+0x%" PRIx64, datum.shared_offset);
		lock->address = datum.shared_offset;
		lock->shared_object = datum.shared_object;
		lock->pid = -1;
		lock->recording = words->recording;
	} else if (!datum.symbol) {
		name = wr_format("0x%" PRIx64, lock->address);
	} else if (datum.symbol_offset < wr_lock_extent(lock->kind) ||
		   (key->expects_owner && datum.symbol_offset == MUSL_WORD_OFFSET)) {
		name = wr_strdup(datum.symbol);
		lock->address -= datum.symbol_offset;
		lock->is_one_of_many = false;
	} else {
		name = wr_format("%s+0x%" PRIx64, datum.symbol, datum.symbol_offset);
	}
	lock->name = wr_name_table_add_text(scope->names, name);
}

/** Add a lock, and note where its first wait was. */
static uint32_t add(struct wr_lock_words *words, struct wr_lock_table *table,
		    const struct wait_key *key, struct wr_lock lock,
		    const struct wr_lock_clues *clues)
{
	struct wr_scope *scope = table->scope;
	const size_t known = table->found.count;
	const uint32_t id =
		wr_lock_table_add(table, (struct wr_lock_identity){ lock, key->thread,
								    key->thread ? key->chain : 0 });
	struct wr_found_lock *found = wr_found_lock(table, id);

	if (id <= known)
		return id;
	found->process = key->process;
	found->chain = key->chain;
	found->is_private = key->is_private || (!key->address && !key->thread);
	found->is_mutex_by_value = lock.kind == WR_LOCK_MUTEX && key->expects_two && !clues->kind;
	found->parker = clues->parker ? wr_lock_name_in(scope->names, clues->parker) : 0;
	if (clues->parker || (lock.kind == WR_LOCK_SEMAPHORE && !clues->never_parks &&
			      (key->address || key->thread)))
		found->place = place_of(words, wr_stacks_frames(scope->stacks, key->chain));
	found->has_common_parker = clues->is_common_parker;
	if (clues->parked_for && clues->parked_for != WR_LOCK_JOIN)
		wr_lock_is_parking_spot(table, id, lock.kind);
	return id;
}

static uint32_t identify_futex(struct wr_lock_words *words, struct wr_lock_table *table,
			       const struct wr_span *span, const struct wait_key *key)
{
	struct wr_scope *scope = table->scope;
	struct wr_lock_clues clues = wr_lock_clues_of(wr_stacks_frames(scope->stacks, span->chain));
	// On musl the value 2 is no sign of a mutex.
	const bool misleads = clues.in_musl && key->expects_two && clues.kind;
	struct wr_lock lock = { .pid = span->thread->pid,
				.kind = (uint8_t)wr_lock_kind_of(misleads ? WR_LOCK_NONE
									  : key->kind_by_syscall,
								 clues.kind) };

	if (clues.in_musl)
		wr_map_set(&words->on_musl, key->process, 1);
	// A parker's own bookkeeping has ordinary mutexes.
	if (key->kind_by_syscall == WR_LOCK_MUTEX && !clues.in_musl)
		clues.parker = NULL, clues.parked_for = WR_LOCK_NONE;
	if (clues.parked_for && clues.parked_for != WR_LOCK_LATCH)
		lock.kind = (uint8_t)clues.parked_for;
	lock.class = (uint8_t)(clues.parked_for && lock.kind != WR_LOCK_JOIN ? WR_CONTENTION
			       : clues.is_idle                               ? WR_IDLENESS
					       : wr_lock_class_of(lock.kind));
	if (key->address) {
		lock.address = clues.has_two_words && !clues.in_musl && lock.kind != WR_LOCK_MUTEX
				       ? key->address & ~UINT64_C(7)
				       : key->address;
		name_by_address(words, scope, key, &lock);
	} else {
		lock.name = wr_lock_name_by_caller(scope, span->chain);
		words->lacks_addresses = true;
	}
	return add(words, table, key, lock, &clues);
}

/** Which semaphore of a set is meant is not recorded, so each waiter's counts as its own. */
static uint32_t identify_semop(struct wr_lock_words *words, struct wr_lock_table *table,
			       const struct wr_span *span, const struct wait_key *key)
{
	struct wr_scope *scope = table->scope;
	const struct wr_lock_clues clues =
		wr_lock_clues_of(wr_stacks_frames(scope->stacks, span->chain));
	WR_AUTO_FREE char *name = wr_format("semid %" PRIu64, key->address);
	const struct wr_lock lock = {
		.pid = -1,
		.kind = WR_LOCK_SEMAPHORE,
		.class = WR_OTHER_FUTEX,
		.name = key->kind_by_syscall ? wr_name_table_add_text(scope->names, name)
					     : wr_lock_name_by_caller(scope, span->chain),
	};
	const size_t known = table->found.count;
	const uint32_t id = add(words, table, key, lock, &clues);

	if (id > known && key->kind_by_syscall && !clues.parker)
		wr_found_lock(table, id)->parker = lock.name;
	return id;
}

uint32_t wr_lock_of_futex(struct wr_lock_words *words, struct wr_lock_table *table,
			  const struct wr_span *span, const struct wr_futex_wait *futex)
{
	const bool is_mutex = futex->kind == WR_LOCK_MUTEX;
	const struct wait_key key = { futex->address,
				      span->thread->process,
				      0,
				      span->chain,
				      (uint8_t)futex->kind,
				      futex->is_private,
				      is_mutex && futex->value == WR_FUTEX_CONTENDED,
				      is_mutex && wr_futex_owner_in(futex->value) };
	const uint32_t id = wr_intern(&words->wait_keys, &key, sizeof(key));

	if (id > words->locks_by_key.count)
		wr_vec_push(&words->locks_by_key, identify_futex(words, table, span, &key));
	return words->locks_by_key.data[id - 1];
}

uint32_t wr_lock_of_semop(struct wr_lock_words *words, struct wr_lock_table *table,
			  const struct wr_span *span)
{
	const bool has_args = span->syscall && span->syscall->has_args;
	const struct wait_key key = { has_args ? (uint32_t)span->syscall->args[0] : 0,
				      span->thread->process, span->thread->id, span->chain,
				      has_args ? WR_LOCK_SEMAPHORE : WR_LOCK_NONE };
	const uint32_t id = wr_intern(&words->wait_keys, &key, sizeof(key));

	if (id > words->locks_by_key.count)
		wr_vec_push(&words->locks_by_key, identify_semop(words, table, span, &key));
	return words->locks_by_key.data[id - 1];
}

void wr_lock_words_free(struct wr_lock_words *words)
{
	wr_vec_free(&words->locks_by_key);
	wr_pool_free(&words->wait_keys);
	wr_pool_free(&words->places);
	wr_map_free(&words->on_musl);
	*words = (struct wr_lock_words){ .recording = words->recording + 1 };
}
