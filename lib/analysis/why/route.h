/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How the critical path gets from the thread that is explained to one of its parts: a row of waits,
 * each ended by the thread of the next. A route is a small number, and 0 is the empty one. Routes
 * refer only to the name table. All zeroes is a table without any.
 */
#pragma once

#include "analysis/common/name_table.h"

enum {
	WR_MOST_HOPS = 8
};

/** Texts of the name table, which may be 0. */
struct wr_hop {
	/** Who waits, where, and for what: "worker", "read_cache", "mutex cache_lock". */
	uint32_t comm, place, object;
	/** Nonzero if no wake-up was recorded, and the next thread is a conclusion. */
	uint32_t inferred;
};

struct wr_routes {
	struct wr_pool links;
};

/** One hop more. The middle of a long route is left out, so that their number stays small. */
uint32_t wr_route_extend(struct wr_routes *routes, uint32_t route, struct wr_hop hop);
/** Whether any hop is inferred. */
bool wr_route_is_inferred(const struct wr_routes *routes, uint32_t route);

/** Each hop as a text, such as "worker: read_cache (mutex cache_lock)". */
struct wr_route_words {
	size_t count;
	uint32_t hops[WR_MOST_HOPS];
};

struct wr_route_words wr_route_words(const struct wr_routes *routes, struct wr_name_table *names,
				     uint32_t route);
/** Those and the name `last` in one text, with " <- " between; 0 for the empty route. */
uint32_t wr_route_text(const struct wr_routes *routes, struct wr_name_table *names, uint32_t route,
		       uint32_t last);
void wr_routes_free(struct wr_routes *routes);
