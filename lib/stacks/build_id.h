/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Build ids, which tell whether a file is the one that was recorded. */
#pragma once

#include "model/mapping.h"

struct wr_build_id_text {
	char hex[41];
};

/** Longer ids are cut, as perf cuts them. */
struct wr_build_id wr_build_id_of(const void *bytes, size_t size);
/** Both are known and they are the same, but for padding. */
bool wr_build_ids_match(const struct wr_build_id *a, const struct wr_build_id *b);
/** Both are known and they differ. */
bool wr_build_ids_conflict(const struct wr_build_id *a, const struct wr_build_id *b);
struct wr_build_id_text wr_build_id_text(const struct wr_build_id *id);
/** The id in a file of bare ELF notes, such as /sys/kernel/notes; empty if there is none. */
struct wr_build_id wr_build_id_of_notes(const char *path);
