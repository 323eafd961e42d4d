/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The info view: what recordings hold, how good they are, and what would make them better. */
#pragma once

#include "analysis/info/quality.h"
#include "analysis/view/view.h"

/** The view's state. The counts sum all recordings; the descriptions are the first one's. */
struct wr_info {
	/** It has the overview, the warnings and the list of views. */
	const struct wr_reading *reading;
	struct wr_quality quality;
	/** Texts of the name table; 0 if not known. */
	uint32_t container, hostname, kernel, arch, cpu_model, perf_version, command, advice;
	uint32_t cpus;
	bool big_endian, system_wide, pid_namespace;
	uint64_t start, end;
	uint64_t samples, records, holes, throttles, malformed, out_of_order, unknown_records,
		unknown_features, threads;
	WR_VEC(struct wr_info_event {
		uint32_t name;
		uint64_t samples;
	}) events;
	/** Binaries that were not found. The members are texts. */
	WR_VEC(struct wr_info_binary {
		uint32_t path;
		uint32_t build_id;
		uint32_t reason;
	}) missing;
	/** A bit for each of the reading's views that some recording cannot answer. */
	uint32_t unanswered;

	/** From a name, and from a path and a build id, to its place in the list plus one. */
	struct wr_map event_places, missing_places;
};

/** Whether all recordings can answer the view at this place of the reading's list. */
static inline bool wr_info_answers(const struct wr_info *info, size_t view)
{
	return !(info->unanswered >> view & 1);
}
