/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathers the names of all the sites and variables that were met, to keep with a recording. */
#pragma once

#include "stacks/symbols/namer.h"

/** *ret must be all zeroes. Its texts live as long as the namer. */
void wr_keep_names(struct wr_namer *namer, struct wr_kept_names *ret);
