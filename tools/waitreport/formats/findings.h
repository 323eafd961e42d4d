/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The findings as text, for `why` and for the summary after `record`. */
#pragma once

#include "analysis/findings/findings.h"
#include "formats/text.h"

/** How much of the list to print. What is left out is summed in a line. */
struct findings_limits {
	double least_percent;
	/** Of each kind of finding; and of those about requests, and about waiting for work. */
	size_t most, most_aside;
};

void print_findings(const struct text *text, const struct wr_findings *findings,
		    struct findings_limits limits);
