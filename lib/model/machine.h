/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a recording says about the machine that made it. */
#pragma once

#include "model/kept_names.h"

struct wr_file_build_id {
	/** A mapping's path, "[kernel.kallsyms]", "[vdso]" or a module's path. */
	char *path;
	struct wr_build_id id;
};

/** A function of a binary, for recordings that carry their own symbols (simpleperf's). */
struct wr_embedded_symbol {
	uint64_t address;
	uint32_t size;
	char *name;
};

struct wr_embedded_file {
	char *path;
	/** A file offset x has the address x - text_offset + text_address. */
	uint64_t text_address, text_offset;
	/** Without it, `text_address` is the address of the executable mapping's first byte. */
	bool has_text_offset;
	/** The kernel's symbols have run-time addresses. */
	bool kernel;
	WR_VEC(struct wr_embedded_symbol) symbols;
};

/** What ties a recording to the calendar. A date is in nanoseconds since 1970. 0 is unknown. */
struct wr_calendar {
	/** The date at which the recording's file was last written. A copy's may be later. */
	uint64_t written;
	/** The time of its last sample. */
	uint64_t last_time;
	/** One moment as a date and as a time of the recording. */
	uint64_t date, time;
};

struct wr_machine {
	/** Each is NULL if the recording does not say. `arch` is uname's word, such as "x86_64". */
	char *hostname, *release, *arch, *perf_version, *cpu_model;
	/** Online CPUs; 0 if not known. */
	uint32_t cpus;
	bool big_endian;
	WR_VEC(struct wr_file_build_id) build_ids;
	WR_VEC(struct wr_embedded_file) embedded_files;
	/** The text of /proc/kallsyms, if the recording carries it. */
	char *kallsyms;
	struct wr_kept_names kept_names;
	struct wr_calendar calendar;
};
