/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdio.h>

#include "cli/options.h"

/** The help of the view that was named, or of the whole command. */
void print_help(FILE *out, const struct options *options);
/** One option's line. `letter` may be 0, and `value` NULL. */
void print_option(FILE *out, char letter, const char *name, const char *value, const char *help);
