/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a recording says about itself: in a file's header, or in a pipe's first records. */
#pragma once

#include "base/diag.h"
#include "model/machine.h"
#include "sources/perf/header/attr.h"

struct wr_format_text {
	char *system;
	/** As in tracefs. It may hold anything, but ends in a NUL. */
	char *text;
};

/** How perf may have switched its events off while it recorded. */
struct wr_perf_pauses {
	/** --control: at any time, bookkeeping and all. */
	bool on_command;
	/** -D with several ranges, which leaves the bookkeeping on: the shortest pause; else 0. */
	uint64_t between_ranges;
	/** The events were off at the start. */
	bool at_start;
	/** perf did not empty its buffers and mark a round each time that it woke. */
	bool unmarked;
};

static inline bool wr_may_pause(const struct wr_perf_pauses *pauses)
{
	return pauses->on_command || pauses->between_ranges;
}

/** What the recorder was asked for, as far as its command line and its records tell. */
struct wr_perf_options {
	bool system_wide;
	/** It was given running processes or threads. */
	bool attached;
	/** Threads may have run on CPUs that were not recorded. */
	bool some_cpus;
	/** The events were turned on later than the tracking of tasks. */
	bool delayed;
	struct wr_perf_pauses pauses;
	/** Some event has a --filter. */
	bool has_filters;
	/** It wrote several files. */
	bool switch_output;
	/** Bytes in each ring buffer, as asked for with -m; else 0. */
	uint64_t ring_size;
	/** Where the recorded command starts in the command line; 0 if there is none. */
	size_t workload;
};

/** What the section of a packed file says, beside the names. See packed/section.h. */
struct wr_packing {
	/** Its holes are among its facts, or it has none; so nobody need look for them. */
	bool tells_holes;
	/** Events that the kernel lost, and chains that the recorder shed. */
	uint64_t lost, shed;
	/** The text of its sidecar, or NULL. */
	const char *snapshot;
};

struct wr_meta {
	struct wr_machine machine;
	struct wr_attrs attrs;
	WR_VEC(struct wr_format_text) formats;
	/** The size of a long in tracepoints; 0 if not known. */
	uint8_t long_size;
	WR_VEC(char *) command_line;
	struct wr_perf_options options;
	/** The number of ring buffers; 0 if not known. */
	uint32_t rings;
	/** The number of files that hold a folder's records. */
	uint32_t parts;
	/** The first sample's time, if the header has it. */
	uint64_t first_sample;
	/** When perf started, in nanoseconds since 1970, if it was given -k; else 0. */
	uint64_t time_of_day;
	bool pipe, folder, compressed, simpleperf;
	/** `perf stat record` wrote it: its events were counted, and never sampled. */
	bool counts_only;
	/** For a packed file, as `attrs` tells; and the memory that its texts lie in. */
	struct wr_packing packing;
	uint8_t *unpacked_section;
	uint64_t unknown_features, unknown_records;
	/** simpleperf's record that is being put together from pieces. */
	WR_VEC(uint8_t) split_record;
	struct wr_diag *diag;
};

void wr_meta_free(struct wr_meta *meta);

/** Take in a feature section. A damaged one is a warning. */
void wr_meta_read_feature(struct wr_meta *meta, uint64_t feature, struct wr_cursor bytes);
/** Take in one entry of the build-id list, record header included. */
void wr_meta_read_build_id(struct wr_meta *meta, struct wr_cursor *bytes);
/** Take in the tracepoint formats. False if they are damaged; those before the damage are kept. */
bool wr_meta_read_tracing(struct wr_meta *meta, struct wr_cursor bytes);
/** Take in a whole record that the tool wrote. Unknown ones are counted. */
struct wr_error *wr_meta_read_record(struct wr_meta *meta, uint32_t type, struct wr_cursor record);

/** Fill `options` from the command line. */
void wr_meta_read_command_line(struct wr_meta *meta);
/**
 * Whether the command line gives a --filter to a tracepoint such as "sched:sched_switch". `copy`
 * counts from 0, for one that it names several times.
 */
bool wr_meta_is_filtered(const struct wr_meta *meta, const char *tracepoint, size_t copy);

/** The sum of its sample ids, which the pieces of one run share. */
uint64_t wr_meta_id_sum(const struct wr_meta *meta);
/** A number that tells one file of perf from any other, wherever it is copied. */
uint64_t wr_meta_key(const struct wr_meta *meta);

/** Android's additions. Each is false if the bytes are damaged or the type is not known. */
bool wr_simpleperf_read_feature(struct wr_meta *meta, uint64_t feature, struct wr_cursor bytes);
bool wr_simpleperf_read_record(struct wr_meta *meta, uint32_t type, struct wr_cursor body);
