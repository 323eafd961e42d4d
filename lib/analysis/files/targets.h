/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A target is an open file in words, as exact as the recording allows: a path, the two ends of a
 * socket, the members of a poll, or just a kind such as "pipe".
 */
#pragma once

#include "analysis/common/name_table.h"
#include "analysis/files/open_files.h"

struct wr_target_name {
	/** Texts: its own name, and one that similar files share, such as a server's clients. */
	uint32_t target, family;
	bool guessed;
};

/** `doubtful` if its descriptor may have been replaced unseen. */
struct wr_target_name wr_name_target(struct wr_name_table *names, const struct wr_file *file,
				     bool doubtful);
/** `list` is crowded, and stands for the members of `epoll`. Sum them up if there are more than
 * ever. */
void wr_take_census(struct wr_name_table *names, struct wr_file *list, const struct wr_file *epoll);
/** For a set whose `target` is too long or too vague for a line of text; else its text is 0. */
struct wr_census wr_brief_target(struct wr_name_table *names, const struct wr_file *file,
				 uint32_t target);
