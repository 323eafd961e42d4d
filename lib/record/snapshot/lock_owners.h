/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Notes in the snapshot who owns the locks that threads are waiting for, which no event tells. It
 * looks now and then and not only at the stop, because a program that hangs is often killed.
 */
#pragma once

#include "base/map.h"
#include "record/request.h"
#include "record/snapshot/taker.h"

/** All zeroes is one that has not been started, and does nothing. */
struct wr_owner_watcher {
	struct wr_snapshot_taker *taker;
	const struct wr_recorder_request *request;
	const char *arch;
	uint64_t next_look;
	/** From a syscall's number to its classes, with a bit to say that they were looked up. */
	struct wr_map classes;
	/** From a waiter to its place among the snapshot's owners, plus one. */
	struct wr_map places;
};

/** The snapshot must have its `command_pid`. `arch` is uname's word, and must outlive the watcher.
 */
void wr_owner_watcher_start(struct wr_owner_watcher *watcher, struct wr_snapshot_taker *taker,
			    const struct wr_recorder_request *request, const char *arch);
/** Look if that is due, and say in how many ns to call again; UINT64_MAX for never. */
uint64_t wr_owner_watcher_poll(struct wr_owner_watcher *watcher);
/** Just before the recording stops: look a last time, at the whole machine if that is recorded. */
void wr_owner_watcher_finish(struct wr_owner_watcher *watcher);
void wr_owner_watcher_free(struct wr_owner_watcher *watcher);
