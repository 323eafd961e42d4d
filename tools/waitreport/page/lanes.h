/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The threads, and what the entries of their spans refer to, as the member "timeline" of the page's
 * data. */
#pragma once

#include "analysis/lanes/lanes.h"
#include "page/data.h"

void page_write_lanes(struct page_data *data, const struct wr_lanes *lanes);
