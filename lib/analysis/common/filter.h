/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the user wants to see. A filter picks results; the timeline always sees every event. */
#pragma once

#include "base/vec.h"

/** A moment in the recording's clock, or counted from the recording's start. */
struct wr_moment {
	uint64_t ns;
	bool given, relative;
};

typedef WR_VEC(const char *) wr_strings;

/** One item of a list of names. A name may have spaces and commas itself, so there are three. */
struct wr_wanted_name {
	/** The item without the spaces around it, the same with them, and the whole list. */
	const char *text, *spaced, *list;
};

typedef WR_VEC(struct wr_wanted_name) wr_wanted_names;

/** The filter options. An empty list lets everything through, so all zeroes is no filter. */
struct wr_filter {
	/** Lift the defaults, which are to show only the recorded command, and no idle spans. */
	bool all;
	WR_VEC(int32_t) pids, tids;
	wr_wanted_names comms;
	/** A bit for each wr_state. */
	uint32_t states;
	struct wr_moment from, to;
	uint64_t min_wait, max_wait;
	bool has_max_wait;
	/** Function names, or shell patterns for them. */
	wr_wanted_names focus, ignore;
	/** The program chose it and not the user, so there is no warning if it matches nothing. */
	bool is_implied;
};

/** Whether an item of --comm means a thread's name, which the kernel may have cut short. */
bool wr_wants_comm(const struct wr_wanted_name *wanted, const char *comm);
/** Whether an item of --focus or --ignore means a function. */
bool wr_wants_function(const struct wr_wanted_name *wanted, const char *function);

static inline bool wr_filter_picks_threads(const struct wr_filter *filter)
{
	return filter->pids.count || filter->tids.count || filter->comms.count;
}

/** Filters that name what to show lift the defaults; those that only trim it do not. */
static inline bool wr_filter_lifts_defaults(const struct wr_filter *filter)
{
	return filter->all || wr_filter_picks_threads(filter) || filter->states ||
	       filter->focus.count;
}

/** Whether the filter looks at call chains. */
static inline bool wr_filter_picks_chains(const struct wr_filter *filter)
{
	return filter->focus.count || filter->ignore.count;
}

/** Whether it picks among the waits by their length or their chain. */
static inline bool wr_filter_picks_waits(const struct wr_filter *filter)
{
	return filter->min_wait || filter->has_max_wait || wr_filter_picks_chains(filter);
}
