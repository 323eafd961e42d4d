/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file jit-PID.dump, in which a runtime logs each piece of code that it makes or moves. */
#pragma once

#include "stacks/symbols/table.h"

/**
 * Add its functions, in the order of the file, with names that point into its bytes. False if it is
 * no jitdump. One that ends within a record, as that of a running process may, is read up to there.
 */
bool wr_jitdump_parse(const uint8_t *bytes, size_t size, struct wr_symbols *table);
