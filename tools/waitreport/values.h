/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of options. Each parser is false unless the whole text is one. */
#pragma once

#include "analysis/common/filter.h"

/** Digits alone, up to `most`. */
bool parse_count(const char *text, uint64_t most, uint64_t *ret);
/** A number and a unit, such as "1.5ms", in nanoseconds. Only 0 needs no unit. */
bool parse_duration(const char *text, uint64_t *ret);
/** A number from 0 up, with or without a final %. */
bool parse_percent(const char *text, double *ret);
/** Seconds in the recording's clock; after a +, time since its start. "" is no moment. */
bool parse_moment(const char *text, struct wr_moment *ret);
