/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What is left of the events that a flight recorder has dropped: the processes that were alive when
 * they ended, with their threads, mappings, arguments and descriptors. It grows with those, and not
 * with time.
 */
#pragma once

#include "record/own/kernel/prologue.h"
#include "record/pack/tasks.h"

struct wr_past_process;

/** All zeroes is an empty one. */
struct wr_past {
	/** The command that was started, if any. */
	int32_t command_pid;
	WR_VEC(struct wr_past_process *) processes;
	/** From a pid to its place, plus one. */
	struct wr_map by_pid;
	uint64_t births;
	/** The mappings of the kernel, and the paths of all. */
	WR_VEC(struct wr_mapping) kernel;
	struct wr_pool paths;
};

void wr_past_free(struct wr_past *past);
/** Follow a FORK, EXIT, COMM, MMAP, ARGUMENTS or DESCRIPTOR event. */
void wr_past_take(struct wr_past *past, const struct wr_event *event);
void wr_past_close(struct wr_past *past, int32_t pid, struct wr_fd_range fds);

/** Tell it as a prologue. */
void wr_past_tell(struct wr_past *past, struct wr_prologue_reader reader);
/** Add its descriptors to a snapshot, as of that one's start. */
void wr_past_add_descriptors(const struct wr_past *past, struct wr_snapshot *snapshot);
