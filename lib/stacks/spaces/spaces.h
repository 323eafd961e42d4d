/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The address space of each process, through fork, exec and exit.
 *
 * A thread's last samples come after its EXIT event, so a space lingers for a while after its last
 * thread has gone. It waits in a queue of fixed length, and is freed when it is pushed out of that.
 */
#pragma once

#include "base/map.h"
#include "stacks/spaces/maps.h"

enum {
	WR_LINGERING_SPACES = 1024
};

struct wr_space {
	struct wr_maps *maps;
	/** Until execve returns, the user registers still point into the old program. */
	struct wr_maps *before_exec;
	/** The first file that it has mapped since its exec, and its own JIT code; each may be
	 * NULL. */
	struct wr_binary *program, *jit;
	/** Equal stamps mean equal mappings, also in different processes. */
	uint32_t stamp;
	/** Tells this run of a program from earlier ones with the same pid. An exec changes it. */
	uint32_t generation;
	uint32_t threads;
	/**
	 * It was sampled since it joined the queue, so it may have a thread that we never heard of.
	 */
	bool sampled;
};

/** All zeroes is a machine without processes. */
struct wr_spaces {
	struct wr_maps_store store;
	WR_VEC(struct wr_space) all;
	/** Indexes in `all` that are free to use again. */
	WR_VEC(uint32_t) spare;
	/** From a pid to 1 + its index in `all`, and from a tid to its space's generation. */
	struct wr_map by_pid, generation_by_tid;
	/** A ring of the pids whose threads have all gone. `exits` counts the turns taken in it. */
	int32_t lingering[WR_LINGERING_SPACES];
	size_t exits;
	/** The last stamp or generation that was given out. */
	uint32_t last_number;
};

void wr_spaces_free(struct wr_spaces *spaces);

void wr_spaces_add_thread(struct wr_spaces *spaces, int32_t pid, int32_t tid);
void wr_spaces_map(struct wr_spaces *spaces, int32_t pid, struct wr_region region);
/** A process's space, for changing `program` or `jit`. It is added if need be. */
struct wr_space *wr_spaces_edit(struct wr_spaces *spaces, int32_t pid);
void wr_spaces_fork(struct wr_spaces *spaces, int32_t pid, int32_t parent_pid);
void wr_spaces_exec(struct wr_spaces *spaces, int32_t pid);
void wr_spaces_exit(struct wr_spaces *spaces, int32_t pid, int32_t tid);

/** A process's space, valid until the next change; an empty one if the process is not known. */
static inline const struct wr_space *wr_spaces_get(struct wr_spaces *spaces, int32_t pid)
{
	static const struct wr_space empty;
	const uint32_t number = wr_map_get(&spaces->by_pid, (uint32_t)pid);

	if (!number)
		return &empty;
	spaces->all.data[number - 1].sampled = true;
	return &spaces->all.data[number - 1];
}

/** The mappings in which to look up a stack whose innermost address is `pc`. */
static inline const struct wr_maps *wr_space_maps_for(const struct wr_space *space, uint64_t pc)
{
	return wr_maps_find(space->before_exec, pc) && !wr_maps_find(space->maps, pc)
		       ? space->before_exec
		       : space->maps;
}
