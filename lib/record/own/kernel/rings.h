/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The kernel writes the records of each CPU into a ring buffer that it shares with us. A *pass*
 * reads all rings side by side, in the order of time, and without copying.
 */
#pragma once

#include <linux/perf_event.h>

#include "base/vec.h"

struct wr_cpu_ring {
	int32_t cpu;
	/** The event that owns the buffer. Others are redirected to it. */
	int fd;
	struct perf_event_mmap_page *control;
	const uint8_t *data;
	/** Positions, which only ever grow: how far it is read; how far it was written when the
	 * pass began; and how much of it the kernel has been given back. */
	uint64_t tail, head, released;
	/** The time of the record at `tail`, or UINT64_MAX if the pass has none; and of the one
	 * before. */
	uint64_t next_time, last_time;
	/** Up to this position, records are on their way into the cache. */
	uint64_t scouted;
	/** The part of the last scouted record that has yet to be asked for. */
	uint64_t owed_from;
	size_t owed;
	/** If not 0, where it was last seen to be full. */
	uint64_t full_at;
};

/** All zeroes is none. */
struct wr_rings {
	WR_VEC(struct wr_cpu_ring) all;
	/** Of each one's data; and of the largest record to expect. */
	size_t size, largest_record;
	/** The most that this pass has found unread in a ring. */
	size_t backlog;

	/** The pass ends at this time. It reads on in `current` for as long as that is not past
	 * `others`. */
	uint64_t until, others;
	struct wr_cpu_ring *current;
	/** A record that wraps around is put together here. */
	uint8_t *whole;
};

/** Make one for each CPU that is online. Gives 0 or an errno. Close them either way. */
int wr_rings_open(struct wr_rings *rings, size_t size, size_t largest_record);
void wr_rings_close(struct wr_rings *rings);

/** Begin a pass over the records up to a time that has already come. */
void wr_rings_begin(struct wr_rings *rings, uint64_t until);
/**
 * The next record, valid until the next call; NULL at the end of the pass. It is from `current`,
 * whose `last_time` is its time.
 */
const struct perf_event_header *wr_rings_next(struct wr_rings *rings);
/**
 * The kernel tells of a loss only with the next record that fits. After the last pass: the time
 * after which records may be missing untold, or UINT64_MAX.
 */
uint64_t wr_rings_whole_until(const struct wr_rings *rings);
