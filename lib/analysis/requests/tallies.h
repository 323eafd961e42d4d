/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Counts the requests of one recording that pass the filter, in bounded memory. Of each tally it
 * keeps the longest and a random sample, which are the ones that will be explained.
 *
 * Set the members down to `first_item`, and zero the rest.
 */
#pragma once

#include "analysis/common/journal.h"
#include "analysis/common/scope.h"
#include "analysis/common/stats.h"
#include "analysis/requests/request.h"

/** What a row is about. It is compared as bytes, so it has no padding. */
struct wr_request_key {
	/** A wr_request_kind. */
	uint32_t kind;
	struct wr_who who;
	uint32_t peer;
};

struct wr_tally {
	struct wr_request_key key;
	/** For turns: the number of their loop, as each has a tally of its own. */
	uint32_t loop;
	/** The process of all of them, also if the key has none; -1 if there are several. */
	int32_t pid;
	/** Those that are cut are only carried in it. */
	struct wr_stats stats;
	uint64_t cut;
	/** How many were of connections whose traffic later turned out to be no requests. */
	uint64_t revoked;
	/** In no order. A request must be longer than `floor` to join the longest. */
	wr_request_list longest, sample;
	uint64_t floor;
};

struct wr_tallies {
	struct wr_scope *scope;
	/** Without `is_grouped`, it is by process, but those that share a listener count as one. */
	bool is_grouped;
	enum wr_grouping grouping;
	/** How many of the longest each must keep. */
	size_t most;
	/** May be NULL. An entry's item is `first_item` plus its tally's place; its value, whether
	 * it is cut. */
	struct wr_journal *journal;
	uint32_t first_item;

	WR_VEC(struct wr_tally) list;
	struct wr_pool keys;
};

/** Spares the requests of one source the search for their tally. It starts as all zeroes. */
struct wr_tally_hint {
	uint32_t thread, comm;
	/** The tally's place plus one; 0 if the filter leaves the thread out. */
	uint32_t tally;
};

/** NULL if the filter leaves the request's thread out. */
struct wr_tally *wr_tally_of(struct wr_tallies *tallies, const struct wr_request *request,
			     struct wr_tally_hint *hint);
/** True if it has passed the filter. */
bool wr_tallies_add(struct wr_tallies *tallies, const struct wr_request *request,
		    struct wr_tally_hint *hint);
void wr_tallies_free(struct wr_tallies *tallies);

/** Sort the longest first, and keep no more than `most`. */
void wr_keep_longest(wr_request_list *requests, size_t most);
