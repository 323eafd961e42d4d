/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The why view: the parts of what held a program up, and the findings that they come to. */
#pragma once

#include "analysis/findings/findings.h"

/** The places of the view's tables. */
enum {
	WR_WHY_ROWS,
	WR_WHY_FINDINGS
};

/** The view's state. */
struct wr_why_result {
	struct wr_why why;
	/** Made when the view is finished. */
	struct wr_findings findings;
};
