/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The times from which events are missing. Nothing may be paired across one: a thread that seems
 * to have slept through a hole may have run and slept again within it.
 */
#pragma once

#include "base/map.h"
#include "base/vec.h"

struct wr_hole {
	uint64_t start, end;
};

/** All zeroes is a recording without any. */
struct wr_holes {
	/** Those of all CPUs together: in order, and not overlapping. */
	WR_VEC(struct wr_hole) list;
	/** The end of the latest hole: on any CPU, on all of them at once, and on each. */
	uint64_t end, end_on_all;
	WR_VEC(uint64_t) end_by_cpu;
	/** How many holes have begun whose ends are not known yet, and since when any has. */
	uint32_t open;
	uint64_t open_since;
};

void wr_holes_free(struct wr_holes *holes);

/** `cpu` is -1 for a hole on all of them. */
void wr_holes_add(struct wr_holes *holes, struct wr_hole hole, int32_t cpu);
/** A hole on all CPUs begins, or ends, now. They may nest. */
void wr_holes_open(struct wr_holes *holes, uint64_t time);
void wr_holes_close(struct wr_holes *holes, uint64_t time);

/** A quick test: false if no hole can have been since `time`. */
static inline bool wr_holes_maybe_since(const struct wr_holes *holes, uint64_t time)
{
	return wr_unlikely(time < holes->end || holes->open);
}

/** The slow half of wr_holes_within(). */
bool wr_holes_search(const struct wr_holes *holes, uint64_t start, uint64_t end,
		     struct wr_hole *ret);

/** Whether events are missing between two times. *ret is from the first such moment to the last. */
static inline bool wr_holes_within(const struct wr_holes *holes, uint64_t start, uint64_t end,
				   struct wr_hole *ret)
{
	return wr_holes_maybe_since(holes, start) && wr_holes_search(holes, start, end, ret);
}

/** The same, for those who need not know where. */
static inline bool wr_holes_any(const struct wr_holes *holes, uint64_t start, uint64_t end)
{
	struct wr_hole hole;

	return wr_holes_within(holes, start, end, &hole);
}

/** Until when the events of a CPU are missing, as far as is known now. `cpu` may be -1. */
uint64_t wr_holes_end_on(const struct wr_holes *holes, int32_t cpu);
