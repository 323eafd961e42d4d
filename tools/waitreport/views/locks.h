/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The locks view's rows, for formats that show them beside other things. */
#pragma once

#include "analysis/locks/locks.h"
#include "formats/table.h"

extern const char *const locks_columns[];
void locks_write_rows(struct table *table, const struct wr_locks *locks);
