/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The pictures' data, as members of the page's JSON object. data.js unpacks it.
 *
 * To keep a page small, each text, each frame, each link of a chain and each kind of span is listed
 * once, at the end, and is a number everywhere else. A chain is the number of its innermost link,
 * which has a frame and leads to its caller.
 */
#pragma once

#include "analysis/lanes/lanes.h"
#include "analysis/report/report.h"
#include "formats/json.h"

struct page_data {
	struct json *json;
	struct wr_name_table *names;
	/** From the name table's numbers, and from the records in data.c, to the page's. */
	struct wr_pool texts, frames, links, spans;
	WR_VEC(uint32_t) chains_by_named_chain;
};

/** The page's number for a named chain of the name table. */
uint32_t page_data_chain(struct page_data *data, uint32_t named_chain);
/** `about` says what the widths are. */
void page_data_flame(struct page_data *data, const struct wr_report *report, const char *about);
void page_data_timeline(struct page_data *data, const struct wr_lanes *lanes);
/** Write the lists that the numbers refer to, and free them. */
void page_data_end(struct page_data *data);
