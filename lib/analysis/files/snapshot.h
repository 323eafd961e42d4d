/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The descriptors that were open before the recording began. No event tells what those are, so the
 * snapshot's descriptions are put into the tables first. The recorder may describe others later.
 */
#pragma once

#include "analysis/files/attempts.h"

/** What is known of a descriptor from elsewhere than the recording. */
struct wr_descriptor_seed {
	int32_t pid, fd;
	enum wr_file_kind kind;
	/** Shown as it is; NULL or "" for the kind's own word. */
	const char *target;
	bool cloexec;
	/** For an epoll instance: descriptors of the same process, which may be set later. */
	const int32_t *members;
	size_t member_count;
};

/** Set one descriptor of a process. */
void wr_replay_seed(struct wr_replay *replay, const struct wr_descriptor_seed *seed);
/** Set all that the snapshot has, before the first event. */
void wr_replay_seed_snapshot(struct wr_replay *replay, const struct wr_snapshot *snapshot);
/** Take in what one of a thread's descriptors stands for now. `attempt` is that thread's. */
void wr_replay_describe(struct wr_replay *replay, const struct wr_thread *thread,
			struct wr_attempt *attempt,
			const struct wr_snapshot_descriptor *descriptor);
