/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/snapshot/lock_words.h"

#include "linux/futexes.h"

enum {
	/** glibc's mutex: the word, a count of recursion, the owner, and then its users and its
	 * type. */
	MUTEX_COUNT = 1,
	MUTEX_OWNER,
	MUTEX_USERS,
	MUTEX_TYPE,
	MUTEX_TYPE_BITS = 0x3f3,
	/** The low bits of a mutex's type, in glibc and in musl. */
	RECURSIVE = 1,
	PLAIN_TYPE_BITS = 3,
	MUSL_TYPE_BITS = 15,
	/** glibc's read-write lock has two words, which hold this while a writer has it. */
	WRITE_LOCKED = 3,
	/** From the first of them to the writer's id. */
	RWLOCK_WRITER = 4,
};

static bool fits_mutex(uint32_t count, uint32_t users, uint32_t type)
{
	return users && !(type & ~(uint32_t)MUTEX_TYPE_BITS) &&
	       (count != 0) == ((type & PLAIN_TYPE_BITS) == RECURSIVE);
}

static uint32_t glibc_mutex_owner(const uint32_t *mutex)
{
	// The last two fields are the other way round in 32-bit programs.
	return fits_mutex(mutex[MUTEX_COUNT], mutex[MUTEX_USERS], mutex[MUTEX_TYPE]) ||
			       fits_mutex(mutex[MUTEX_COUNT], mutex[MUTEX_TYPE], mutex[MUTEX_USERS])
		       ? mutex[MUTEX_OWNER]
		       : 0;
}

static uint32_t glibc_writer(uint64_t address, const uint32_t *word)
{
	const uint32_t *first = word - (address % 8 != 0);

	// Padding lies between the words and the writer.
	return first[0] & 1 && first[1] & 1 && !first[2] && !first[3] ? first[RWLOCK_WRITER] : 0;
}

int32_t wr_owner_in_words(const uint64_t *args, const uint32_t words[WR_WORDS_AROUND_FUTEX])
{
	const uint32_t *word = words + WR_WORDS_BEFORE_FUTEX;
	const uint32_t operation = (uint32_t)args[WR_FUTEX_ARG_OPERATION];
	const enum wr_futex_effect effect = wr_futex_effect_of(operation);

	if (effect == WR_FUTEX_WAITS_FOR_MUTEX)
		return wr_futex_owner_in(*word);
	if (effect != WR_FUTEX_WAITS_ON_VALUE || *word != (uint32_t)args[WR_FUTEX_ARG_VALUE])
		return 0;
	if (*word == WR_FUTEX_CONTENDED)
		return (int32_t)glibc_mutex_owner(word);
	if (*word == WRITE_LOCKED)
		return (int32_t)glibc_writer(args[WR_FUTEX_ARG_ADDRESS], word);
	if (operation == (WR_FUTEX_WAIT_BITSET | WR_FUTEX_CLOCK_REALTIME) &&
	    wr_futex_joined_tid(operation, *word) > WR_FUTEX_LARGEST_STATE)
		return (int32_t)*word;
	// musl's plain mutex has no owner, and its other locks have a count where that would be.
	if (operation & WR_FUTEX_PRIVATE && !(word[-1] & MUSL_TYPE_BITS))
		return 0;
	return *word == WR_FUTEX_MUSL_CONTENDED && !(word[-1] & MUSL_TYPE_BITS)
		       ? 0
		       : wr_futex_owner_in(*word);
}
