/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The options of `perf record`, and the ways to spell them.
 *
 * perf takes any start of a long name that is not ambiguous, and turns an option off with "no-".
 * Whoever reads such a command line must know all the options, or would take a value for the
 * start of the recorded command.
 */
#pragma once

#include "base/util.h"

enum wr_perf_value {
	WR_PERF_NO_VALUE,
	/** It is in the same word, or else it is the next word. */
	WR_PERF_VALUE,
	/** There may be one, but only in the same word. */
	WR_PERF_OPTIONAL_VALUE,
};

struct wr_perf_option {
	/** In full, without dashes; "" if it has none, or is not known. */
	const char *name;
	/** 0 if it has none. */
	char letter;
	enum wr_perf_value value;
	/** It was spelled so as to turn it off. It then takes no value. */
	bool negated;
	/** The spelling fits several options. This is the oldest, which an older perf would take.
	 */
	bool ambiguous;
};

struct wr_perf_option wr_perf_short_option(char letter);
/** `spelling` is what follows the two dashes. It ends at a NUL or an '='. */
struct wr_perf_option wr_perf_long_option(const char *spelling);
