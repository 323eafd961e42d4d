/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Build ids. The linker writes a hash into each ELF file, and a recording stores it. So it tells
 * whether a file is the one that was recorded.
 */
#pragma once

#include "model/mapping.h"

struct wr_build_id_text {
	char hex[41];
};

/** An id of more than 20 bytes is cut to 20, as it is in recordings. */
struct wr_build_id wr_build_id_of(const void *bytes, size_t size);
/** Whether both are known and the same, apart from padding with zeroes. */
bool wr_build_ids_match(const struct wr_build_id *a, const struct wr_build_id *b);
/** Whether both are known and differ. An unknown id neither matches nor conflicts. */
bool wr_build_ids_conflict(const struct wr_build_id *a, const struct wr_build_id *b);
struct wr_build_id_text wr_build_id_text(const struct wr_build_id *id);
/** The id in a file of bare ELF notes, such as /sys/kernel/notes; empty if there is none. */
struct wr_build_id wr_build_id_of_notes(const char *path);
