/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The few lines above a text result: what was recorded, where the time went, and what is unsure. */
#pragma once

#include "analysis/view/reading.h"
#include "formats/text.h"

/** It ends with an empty line. */
void print_heading(const struct text *text, const struct wr_reading *reading);
