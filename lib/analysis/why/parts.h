/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The time that `why` explains, summed into parts. A part is all the stretches that end at the same
 * thread, state and chain, and are reached by the same route. Parts refer only to the name table,
 * so they sum all recordings. All zeroes is an empty list.
 */
#pragma once

#include "analysis/common/pools.h"
#include "analysis/report/report.h"
#include "analysis/waits/waits.h"
#include "analysis/why/route.h"

enum wr_section {
	/** The critical path; or for a server, the time of the threads that worked. */
	WR_SECTION_MAIN,
	/** Their time, if the critical path is mostly a main thread that sleeps meanwhile. */
	WR_SECTION_MEANWHILE,
	/** The waits for work that were left out of those. */
	WR_SECTION_IDLE,
	WR_SECTION_COUNT
};

/** What tells parts apart. It is compared as bytes, so it has no padding. */
struct wr_path_part_key {
	struct wr_who who;
	/** A wr_state, a wr_bound and a wr_section. */
	uint8_t state, bound, section;
	/** It is a wait for work. */
	uint8_t is_idle : 1;
	/** `target` is a peer's address; `object` is a lock that has a holder. */
	uint8_t is_for_peer : 1, is_for_holder : 1;
	/** A signal ended it; the lock `held` is held by a thread earlier on the route. */
	uint8_t was_cut_short : 1, holder_waits : 4;
	/** Texts: the syscall; what a wait is for, which is a lock or else that syscall; and the
	 * file, socket or peer behind it. */
	uint32_t syscall_name, object, target;
	/** Texts: the last lock that was waited for along the route;
	 * and for a preemption, the thread that took the CPU. */
	uint32_t held, rival;
	uint32_t named_chain;
	/** What ended a wait that the path could not go on from. It has no named chain. */
	struct wr_named_waker waker;
	/** A number in `routes`. */
	uint32_t route;
};

struct wr_path_part {
	struct wr_path_part_key key;
	/**
	 * The lengths of its stretches; for running time with a chain, the shares of its samples.
	 * It has no percentiles.
	 */
	struct wr_stats stats;
	/** Of its total: while a request lay ready behind others; while its cgroup was throttled.
	 */
	uint64_t queued, throttled;
	/** If it was throttled, a text that names the cgroup and its quota. */
	uint32_t quota;
	/** A text: the command line of its process; 0 if that is not known. */
	uint32_t command_line;
};

struct wr_parts {
	/** After wr_parts_sort(): section by section, each with the largest first. */
	WR_VEC(struct wr_path_part) list;
	/** How many each section has, and their time. */
	size_t counts[WR_SECTION_COUNT];
	uint64_t totals[WR_SECTION_COUNT];
	struct wr_routes routes;
	struct wr_pool keys;
};

/** Add to the part that has the same key. */
void wr_parts_add(struct wr_parts *parts, const struct wr_path_part *part);
/** After the last recording. */
void wr_parts_sort(struct wr_parts *parts);
/** Add the main section, without routes and wakers, to a report by thread or by name, and sort
 * that. */
void wr_parts_report(const struct wr_parts *parts, struct wr_report *report);
void wr_parts_free(struct wr_parts *parts);

/** A stretch of the path as a span of its thread. */
struct wr_wait wr_path_part_span(const struct wr_path_part_key *key, struct wr_interval when);
