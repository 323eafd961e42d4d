/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Wait time summed by thread, state, ending, syscall and call chain. While a recording is read,
 * spans are summed by its own small numbers; only the sums are named, at the end.
 */
#pragma once

#include "analysis/common/counting.h"
#include "analysis/common/profile.h"
#include "analysis/common/scope.h"
#include "analysis/common/sums.h"

/** What tells rows apart. It is compared as bytes, so it has no padding. */
struct wr_report_key {
	struct wr_who who;
	/** A wr_state, a wr_bound, a wr_ending and a wr_subsystem. */
	uint8_t state, bound, ended_by, subsystem;
	/** A text and a named chain of the name table. */
	uint32_t syscall_name, named_chain;
	/** All zeroes, unless the report is by waker too. */
	struct wr_named_waker waker;
};

struct wr_report_row {
	struct wr_report_key key;
	struct wr_stats stats;
	/** How many of its spans are the run-queue time of a wait that another row counts. */
	uint64_t joined;
};

/** What a row adds to a count of waits that is not split by state. */
static inline uint64_t wr_report_row_waits(const struct wr_report_row *row)
{
	return row->stats.count - row->joined;
}

struct wr_report {
	/** Set these before the first recording. */
	enum wr_grouping grouping;
	bool by_waker;
	/** Add the time that is no wait: `running`, by the chains of CPU samples, and `unknown`. */
	bool wall;
	/** Work out each row's `joined`, which wr_report_row_waits() needs. */
	bool counts_waits;

	/** Largest first, after wr_report_sort(). */
	WR_VEC(struct wr_report_row) rows;
	/** The time in `idle` spans that was left out by default. */
	uint64_t idle_left_out;

	struct wr_scope *scope;
	struct wr_wait_counter counter;
	struct wr_pool keys;
	/** The current recording's sums, by its own numbers: nothing is named until it is read. */
	struct wr_pool contexts;
	struct wr_recent_context {
		uint64_t who, what;
		uint32_t context;
	} recent[512];
	struct wr_sums sums;
	/** Its owners are threads. */
	struct wr_profile profile;
};

void wr_report_attach(struct wr_report *report, struct wr_scope *scope);
void wr_report_collect(struct wr_report *report);
/** After the last recording. */
void wr_report_sort(struct wr_report *report);
void wr_report_free(struct wr_report *report);

/** The sums of a key, which are made if need be. */
struct wr_stats *wr_report_stats(struct wr_report *report, const struct wr_report_key *key);

/**
 * A row's whole chain, outermost first. In a report by waker it is the waker's frames, a remark
 * that names the waker, and then the waiter's frames.
 */
uint32_t wr_report_named_chain(struct wr_name_table *names, const struct wr_report_key *key);
