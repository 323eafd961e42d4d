/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The facts that `info` gathers, between the view and its printers. */
#pragma once

#include "analysis/info/quality.h"
#include "app.h"

/** The counts sum all recordings; the descriptions are the first one's. */
struct info {
	struct wr_quality quality;
	/** Texts of the name table; 0 if not known. */
	uint32_t container, hostname, kernel, arch, cpu_model, perf_version, command, advice;
	uint32_t cpus;
	bool big_endian, system_wide, pid_namespace;
	uint64_t start, end;
	uint64_t samples, records, holes, throttles, malformed, out_of_order, unknown_records,
		unknown_features, threads;
	WR_VEC(struct event_count {
		uint32_t name;
		uint64_t samples;
	}) events;
	WR_VEC(struct missing_binary {
		uint32_t path;
		uint32_t build_id;
		uint32_t reason;
	}) missing;
	/** From a name, and from a path and build id, to its place above plus one. */
	struct wr_map event_places, missing_places;
	/** A bit for each of the views that some recording cannot answer. */
	uint32_t unanswered;
};

void print_info_text(struct app *app, const struct info *info);
/** JSON is one object; CSV is the same keys and values, one to a row. */
void print_info_data(struct app *app, const struct info *info);
