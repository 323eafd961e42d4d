/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The flame graph of the whole recording, as the member "flame" of the page's data. */
#pragma once

#include "analysis/report/report.h"
#include "page/data.h"

/** `about` says what the widths are. */
void page_write_flame(struct page_data *data, const struct wr_report *report, const char *about);
