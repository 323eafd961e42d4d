/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An open file in words: the best that the recording knows of it. */
#pragma once

#include "analysis/common/name_table.h"
#include "analysis/files/open_files.h"

struct wr_target_name {
	/** Texts: its own name, and one that it shares with its like, such as a server's clients.
	 */
	uint32_t target, family;
	bool guessed;
};

/** `doubtful` if its descriptor may have been replaced unseen. */
struct wr_target_name wr_name_target(struct wr_name_table *names, const struct wr_file *file,
				     bool doubtful);
