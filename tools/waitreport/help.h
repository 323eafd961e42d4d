/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdio.h>

#include "options.h"

/** The help of the view that was named, or of the whole command. */
void print_help(FILE *out, const struct options *options);
