/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The info view's result as tables. Each function here is the `put_rows` of one. */
#pragma once

#include "analysis/view/rows.h"

/** These have wr_fact_columns. The second adds the items of the lists to the single facts. */
void wr_info_put_facts(const void *state, struct wr_row *row);
void wr_info_put_everything(const void *state, struct wr_row *row);
/** How many waits are only bounds, and how many have chains that fall short, by the reason. */
void wr_info_put_flaws(const void *state, struct wr_row *row);

extern const struct wr_column wr_info_event_columns[];
void wr_info_put_events(const void *state, struct wr_row *row);

extern const struct wr_column wr_info_binary_columns[];
void wr_info_put_binaries(const void *state, struct wr_row *row);

/** These are plain lists of texts. */
extern const struct wr_column wr_info_list_columns[];
void wr_info_put_views(const void *state, struct wr_row *row);
void wr_info_put_unanswered(const void *state, struct wr_row *row);
void wr_info_put_warnings(const void *state, struct wr_row *row);
