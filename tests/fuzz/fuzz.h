/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the libFuzzer targets share. scripts/fuzz builds and starts them, in a scratch folder. */
#pragma once

#include "base/alloc.h"

/** Each target defines this. */
void fuzz(const uint8_t *bytes, size_t size);

/** Write the input to a file of the current folder, and give its absolute path. */
const char *input_file(const uint8_t *bytes, size_t size);

/** Report a broken promise as a crash. */
#define require(condition) ((condition) ? (void)0 : __builtin_trap())
