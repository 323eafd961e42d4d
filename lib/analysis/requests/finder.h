/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finds the requests of one recording while it is read, and tallies them. Set `thins` and what the
 * tallies need, zero the rest, and do not move it once it is attached.
 */
#pragma once

#include "analysis/requests/loops.h"
#include "analysis/requests/rounds.h"
#include "analysis/requests/tallies.h"
#include "analysis/why/history.h"

/** A connection that has no requests to show. Its key has the kind that they would be. */
struct wr_unpaired {
	struct wr_request_key key;
	enum wr_traffic traffic;
	uint64_t connections;
};

struct wr_request_finder {
	/** Nobody else needs the history, so it may forget what no kept request is about. */
	bool thins;
	struct wr_tallies tallies;

	struct wr_history *history;
	struct wr_loops loops;
	/**
	 * The requests that were sent during those that the tallies keep, whether or not they pass
	 * the filter. Once it is closed, they are sorted by thread and then by end.
	 */
	wr_request_list sent;
	/** One for each such connection, and those connections by their `source`. */
	WR_VEC(struct wr_unpaired) unpaired;
	struct wr_map revoked;
	/** The processes that have moved bytes on a connection. */
	struct wr_map talkers;
	/** How many requests were dropped, as events were lost during them. */
	uint64_t lost;
	/** The timeline's name for a thread that passes the filter and uses io_uring; or 0. */
	uint32_t ring_user;

	/** By the id of a file, by that of a thread, and by the timeline's name for a syscall. */
	WR_VEC(struct wr_line) lines;
	WR_VEC(struct wr_speaker) speakers;
	WR_VEC(struct wr_syscall_use) uses;
	uint32_t sources;
	/** How many requests the lines hold back. */
	size_t held;
	/** How many spans and sent requests may come before the next thinning. */
	size_t room;
};

/** The history must have been attached. */
void wr_request_finder_attach(struct wr_request_finder *finder, struct wr_history *history);
/** Once the recording has been read, and before the history is closed. */
void wr_request_finder_close(struct wr_request_finder *finder);
/** Makes it all zeroes. */
void wr_request_finder_free(struct wr_request_finder *finder);
