/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Holds the spans that were made of a simulation against its truth.
 *
 * Whatever the style of recording, and whatever is repeated or lost, no span contradicts the truth;
 * and where nothing is lost, no wait is missed.
 */
#pragma once

#include "support/simulator.h"
#include "support/spans.h"

/** How many styles of recording there are to try. */
#define SIM_STYLES 13

/** Record a simulation in some way, and make spans of that. */
typedef struct spans spans_of_simulation_fn(const struct simulation *simulation,
					    struct recording_style style, uint64_t seed);

/** Try the style with this index on several seeds, and fail the test at the first wrong span. */
void judge_style(size_t index, bool with_holes, spans_of_simulation_fn *spans_of);
