/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How much of an event a recording really holds.
 *
 * That an event is listed does not mean that there is one sample each time that it fires. There are
 * none if it only counts, as the members of a group do under leader sampling, or if it is confined
 * to user mode. There are fewer with a filter or a sampling period. And there are more if it was
 * named several times, as each *copy* then takes its own.
 */
#pragma once

#include "sources/perf/events/binding.h"

/** Fill in how much a binding covers, once it has its kind. */
void wr_coverage_assess(struct wr_events *events, struct wr_binding *binding,
			const struct wr_attr *attr);
/** Change the bindings of copies, so that each firing gives one event with the best chain. */
void wr_coverage_merge_copies(struct wr_events *events);
/** Tell the user what the events' settings have cost, and what to change. */
void wr_coverage_explain(const struct wr_events *events);
