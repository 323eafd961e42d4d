/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Why a file could not be used, or why a binary gave no names. */
#pragma once

/** When a search has met several of these, it reports the one that comes last here. */
enum wr_problem {
	WR_PROBLEM_NONE,
	WR_PROBLEM_NOT_FOUND,
	WR_PROBLEM_UNREADABLE,
	WR_PROBLEM_NOT_ELF,
	WR_PROBLEM_NOT_KALLSYMS,
	/** There is a file of that name here, but nothing shows that it is the recorded one. */
	WR_PROBLEM_UNPROVEN,
	/** The recording has no build id for it, and its inode, size or date is not as it was. */
	WR_PROBLEM_CHANGED,
	/** A perf map that some other process wrote. */
	WR_PROBLEM_STALE,
	WR_PROBLEM_WRONG_BUILD_ID,
	WR_PROBLEM_NO_SYMBOLS,
	/** The kernel shows its addresses as zeroes. */
	WR_PROBLEM_HIDDEN,
	WR_PROBLEM_OTHER_KERNEL,
	WR_PROBLEM_COUNT,
};

/** Such as "not found". */
const char *wr_problem_text(enum wr_problem problem);
/** The problem behind the errno of a failed wr_image_open() or wr_read_file(). */
enum wr_problem wr_problem_of_errno(int number);
