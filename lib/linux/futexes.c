/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/futexes.h"

enum {
	ALL_ARGUMENTS = 6,
	LARGEST_TID = 1 << 22,
};

#define HAS_WAITERS UINT32_C(0x80000000)

static const struct {
	enum wr_futex_effect effect;
	uint8_t arguments;
} operations[] = {
	[WR_FUTEX_WAIT] = { WR_FUTEX_WAITS_ON_VALUE, 4 },
	[WR_FUTEX_WAKE] = { WR_FUTEX_WAKES, 3 },
	[WR_FUTEX_FD] = { WR_FUTEX_DOES_NEITHER, 3 },
	[WR_FUTEX_REQUEUE] = { WR_FUTEX_WAKES, 5 },
	[WR_FUTEX_CMP_REQUEUE] = { WR_FUTEX_WAKES, 6 },
	[WR_FUTEX_WAKE_OP] = { WR_FUTEX_WAKES, 6 },
	[WR_FUTEX_LOCK_PI] = { WR_FUTEX_WAITS_FOR_MUTEX, 4 },
	[WR_FUTEX_UNLOCK_PI] = { WR_FUTEX_WAKES, 2 },
	[WR_FUTEX_TRYLOCK_PI] = { WR_FUTEX_DOES_NEITHER, 2 },
	[WR_FUTEX_WAIT_BITSET] = { WR_FUTEX_WAITS_ON_VALUE, 6 },
	[WR_FUTEX_WAKE_BITSET] = { WR_FUTEX_WAKES, 6 },
	[WR_FUTEX_WAIT_REQUEUE_PI] = { WR_FUTEX_WAITS_FOR_CONDITION, 6 },
	[WR_FUTEX_CMP_REQUEUE_PI] = { WR_FUTEX_WAKES, 6 },
	[WR_FUTEX_LOCK_PI2] = { WR_FUTEX_WAITS_FOR_MUTEX, 6 },
};

enum wr_futex_effect wr_futex_effect_of(uint64_t operation)
{
	const uint64_t row = operation & WR_FUTEX_OPERATION_MASK;

	return row < WR_COUNT(operations) ? operations[row].effect : WR_FUTEX_DOES_NEITHER;
}

size_t wr_futex_argument_count(uint64_t operation)
{
	const uint64_t row = operation & WR_FUTEX_OPERATION_MASK;

	return row < WR_COUNT(operations) ? operations[row].arguments : ALL_ARGUMENTS;
}

int32_t wr_futex_joined_tid(uint64_t operation, uint64_t value)
{
	if (operation & WR_FUTEX_PRIVATE ||
	    wr_futex_effect_of(operation) != WR_FUTEX_WAITS_ON_VALUE)
		return 0;
	return (int32_t)value > 0 ? (int32_t)value : 0;
}

int32_t wr_futex_owner_in(uint32_t value)
{
	return value > HAS_WAITERS && value - HAS_WAITERS <= LARGEST_TID
		       ? (int32_t)(value - HAS_WAITERS)
		       : 0;
}
