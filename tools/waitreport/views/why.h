/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the why view share with each other, and with the formats that show the path. */
#pragma once

#include "analysis/why/why.h"
#include "app.h"
#include "formats/table.h"

extern const char *const why_columns[];
void why_write_rows(struct table *table, const struct wr_why *why);
void print_why(struct app *app, const struct wr_why *why);
