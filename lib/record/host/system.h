/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recorder's window on the running system: the files of /proc, /sys and /etc, and the clock.
 * Every such file is read through here, so that a test can put a made-up machine in a folder.
 */
#pragma once

#include "base/vec.h"

struct wr_system {
	/** What is put before every path: "" for the real machine. */
	const char *root;
	/** How many ns a time namespace puts our clock ahead of the kernel's. */
	int64_t clock_offset;
};

/** Ids of processes or threads, or the numbers of descriptors. */
typedef WR_VEC(int32_t) wr_id_list;

/** `root` is NULL for the real machine. */
void wr_system_init(struct wr_system *system, const char *root);
bool wr_system_is_real(const struct wr_system *system);
/** The time in ns by the kernel's CLOCK_MONOTONIC, which is the clock of our recordings. */
uint64_t wr_system_now(const struct wr_system *system);
/** The CPU time in ns that the calling thread has used. */
uint64_t wr_cpu_time_used(void);

/** Where a path such as "/proc/1/stat" really is. The caller frees it. */
char *wr_system_path(const struct wr_system *system, const char *format, ...) WR_PRINTF(2, 3);
/** The text of a file, or the target of a link, for the caller to free; or NULL, with errno. */
char *wr_system_text(const struct wr_system *system, const char *format, ...) WR_PRINTF(2, 3);
char *wr_system_link(const struct wr_system *system, const char *format, ...) WR_PRINTF(2, 3);
/** Add the names in a folder that are numbers, in order. False, with errno, if it is unreadable. */
bool wr_system_ids(const struct wr_system *system, wr_id_list *ids, const char *format, ...)
	WR_PRINTF(3, 4);

/** In a text that may be NULL: the value on the first line that starts with `key`; or NULL. */
const char *wr_value_after(const char *text, const char *key);
