/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A walk follows some threads' time along the path, and sums the steps into a why's parts. */
#pragma once

#include "analysis/common/profile.h"
#include "analysis/why/parts.h"
#include "analysis/why/path.h"
#include "analysis/why/rules/idleness.h"

struct wr_stretch {
	/** Running stretches have no named chain. */
	struct wr_path_part_key key;
	struct wr_interval when;
	/** How much of it a CPU quota took. */
	uint64_t throttled;
	/** The walk's `worker`. */
	uint32_t worker;
};

/** Gets each stretch of a path, in the order of time. */
typedef void wr_stretch_fn(void *arg, const struct wr_stretch *stretch);

/** Set the first three members, zero the rest, and do not move it once it is in use. */
struct wr_walk {
	struct wr_parts *parts;
	/** Its history, causes and queueing are the walk's too. */
	struct wr_idleness *idleness;
	const struct wr_pools *pools;

	/** If set, idle waits are passed over. The idleness must have been judged. */
	bool skips_idle;
	/** If set, --focus and --ignore pick among the stretches at which the path ends. */
	bool filters_steps;
	/** May be set. */
	wr_stretch_fn *take;
	void *arg;
	/** Where a server is explained by its workers: the id of the one that is being walked. */
	uint32_t worker;
	/** The time so far; of that, where the path ends at a wait that is surely idle or was cut
	 * short; and where it ends at the plain sleep of a process's main thread. */
	uint64_t total, idle, main_sleep;
	/** The main thread with the longest such sleep, and its length. */
	const struct wr_thread *main_sleeper;
	uint64_t longest_sleep;
	/** From the first such sleep to the last. */
	struct wr_interval main_sleeps;

	struct wr_path path;
	struct wr_pool raw_parts;
	WR_VEC(struct wr_raw_sum) sums;
	/** Its owners are raw parts. */
	struct wr_profile profile;
	/** The different waits at which the path has gone on, and the hop for each. */
	struct wr_pool hop_keys;
	WR_VEC(struct wr_hop) hops;
};

/** Explain a thread's time within a window, as far as the filter asks about it. */
void wr_walk_thread(struct wr_walk *walk, uint32_t thread, struct wr_interval window);
/** Sum a thread's idle waits within a window as they are, without following them. */
void wr_walk_idle_waits(struct wr_walk *walk, uint32_t thread, struct wr_interval window);

/* For a path whose first hops the caller has found, as that of a request. */

/** Explain some of a thread's time, none of which is idle, and which `route` leads to. */
void wr_walk_leg(struct wr_walk *walk, uint32_t thread, struct wr_interval when, uint32_t route);
/** Put all of a step's time down to the wait that is its span, and follow that no further. */
void wr_walk_as_wait(struct wr_walk *walk, struct wr_step step);
/** The route that goes on from a step, to its peer if it has one. */
uint32_t wr_walk_hop(struct wr_walk *walk, struct wr_step from);

/** Name the sums, and add them to a section of the parts. */
void wr_walk_commit(struct wr_walk *walk, enum wr_section section);
void wr_walk_free(struct wr_walk *walk);
