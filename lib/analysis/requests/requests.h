/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How long requests took, and where the time of the typical and of the slow ones went. The results
 * refer only to the name table, so they sum all recordings. Set the first members, and zero the
 * rest.
 */
#pragma once

#include "analysis/findings/writer.h"
#include "analysis/requests/finder.h"
#include "analysis/why/walk.h"

/** Where the time of some requests went. */
struct wr_explanation {
	/** How many they are, and their time. */
	uint64_t requests, total;
	/** Only the largest few, the largest first. */
	wr_finding_list findings;
};

struct wr_request_row {
	struct wr_request_key key;
	/** The process of all of them; -1 if there are several. */
	int32_t pid;
	/** Those that are cut are only carried in it. */
	struct wr_stats stats;
	uint64_t cut;
	bool longest_is_cut;
	/** Some from the middle third, and the slowest hundredth. */
	struct wr_explanation typical, slow;
	/** The count of the tally that `typical` is from. */
	uint64_t typical_of;
	/** From 1, in the order in which the rows were made. */
	uint32_t number;
};

/** A stretch of a request's path. */
struct wr_request_step {
	struct wr_wait span;
	/** Texts: the file, socket or peer that it waits on, and the waits that lead to it. */
	uint32_t target, via;
};

struct wr_slow_request {
	/** It has the thread that ended it. */
	struct wr_request_key key;
	struct wr_interval when;
	bool is_cut;
	/** Which recording it is from, counting from 0, and when that starts. */
	size_t recording;
	uint64_t origin;
	struct wr_explanation explanation;
	/** In the order of time, without the very short ones. */
	WR_VEC(struct wr_request_step) steps;
};

struct wr_requests {
	/** How many of the slowest to explain one by one. */
	size_t most;
	/** Whether the rows are explained; and if so, whether also those of sent requests. */
	bool explains_rows, explains_sent;
	/** As in `struct wr_tallies`. */
	bool is_grouped;
	enum wr_grouping grouping;
	struct wr_journal *journal;

	/** After wr_requests_sort(): kind by kind, each with the most time first. */
	WR_VEC(struct wr_request_row) rows;
	/** The longest first. */
	WR_VEC(struct wr_slow_request) slowest;
	WR_VEC(struct wr_unpaired) unpaired;
	/** How many were dropped for lost events; and a text that names a user of io_uring, or 0.
	 */
	uint64_t lost;
	uint32_t ring_user;

	struct wr_pool row_keys, unpaired_keys;
	struct wr_request_finder finder;
};

/** Whether a recording shows every read and write. */
bool wr_scope_has_requests(const struct wr_scope *scope);
/** The history must have been attached. `thins` if nothing else will be asked of it. */
void wr_requests_attach(struct wr_requests *requests, struct wr_history *history, bool thins);
/** Once the recording has been read, and before the history is closed. */
void wr_requests_close(struct wr_requests *requests);
/** Once the history is closed too. Of `idleness`, only the first three members are needed. */
void wr_requests_collect(struct wr_requests *requests, struct wr_reading *reading,
			 struct wr_idleness *idleness, const struct wr_pools *pools);
/** After the last recording. */
void wr_requests_sort(struct wr_requests *requests);
void wr_requests_free(struct wr_requests *requests);
