/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this machine has and allows: its kernel, its perf, and our privileges. It only looks. */
#pragma once

#include "record/plan.h"

struct host {
	struct offer offer;
	/** The machine's name for its architecture. */
	char *arch;
	/** Where tracefs is mounted, or NULL. The offer has it only if we can read it. */
	char *tracefs;
	long paranoid;
	/** perf may see everything; lock any amount of memory; run in real time. */
	bool privileged, locks_memory, sets_priority;
	/** perf has privileges of its own, and so may be able to read what we cannot. */
	bool perf_has_capabilities;
	bool hides_kernel_addresses;
	long kptr_restrict;
	uint32_t cpus;
	/** In bytes: what is free to use, and what a user may lock for perf's buffers. */
	uint64_t memory, lockable;

	char *perf;
	/** What `perf record -h` prints. */
	char *perf_usage;
};

/** Free the host either way. */
struct wr_error *host_inspect(struct host *host);
void host_free(struct host *host);
/** Whether `perf record` has a long option, such as "--control". */
bool host_perf_has(const struct host *host, const char *option);

/** A path in /proc, /sys or /etc, to be freed. Tests move these with $WAITREPORT_ROOT. */
char *system_path(const char *format, ...) WR_PRINTF(1, 2);
/** The text of such a file, or the target of such a link, to be freed; or NULL. */
char *system_text(const char *format, ...) WR_PRINTF(1, 2);
char *system_link(const char *format, ...) WR_PRINTF(1, 2);
typedef WR_VEC(int32_t) id_list;
/** The numbers among the names in such a folder, in order. False if it cannot be read. */
bool system_ids(id_list *ids, const char *format, ...) WR_PRINTF(2, 3);
/** Whether those are the real ones. */
bool system_is_real(void);
/** What follows the line's start `key` in a text that may be NULL; or NULL. */
const char *value_after(const char *text, const char *key);

/** Now, in the clock that perf is told to use. */
uint64_t recording_clock(void);
