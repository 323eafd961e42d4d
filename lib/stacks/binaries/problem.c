/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/binaries/problem.h"

#include "base/alloc.h"

const char *wr_problem_text(enum wr_problem problem)
{
	static const char *const texts[WR_PROBLEM_COUNT] = {
		[WR_PROBLEM_NONE] = "",
		[WR_PROBLEM_NOT_FOUND] = "not found",
		[WR_PROBLEM_UNREADABLE] = "cannot be read",
		[WR_PROBLEM_NOT_ELF] = "is not an ELF file",
		[WR_PROBLEM_NOT_KALLSYMS] = "has no lines of the form ADDRESS TYPE NAME",
		[WR_PROBLEM_UNPROVEN] = "this machine's may not be the recorded one",
		[WR_PROBLEM_CHANGED] = "has changed since it was recorded",
		[WR_PROBLEM_STALE] = "is of another process",
		[WR_PROBLEM_WRONG_BUILD_ID] = "has another build id",
		[WR_PROBLEM_NO_SYMBOLS] = "has no symbols",
		[WR_PROBLEM_HIDDEN] = "its addresses are hidden",
		[WR_PROBLEM_OTHER_KERNEL] = "is of another kernel, or incomplete",
	};

	return texts[problem];
}

enum wr_problem wr_problem_of_errno(int number)
{
	wr_check_memory(number);
	if (number == ENOENT || number == ENOTDIR)
		return WR_PROBLEM_NOT_FOUND;
	return number == ENOEXEC ? WR_PROBLEM_NOT_ELF : WR_PROBLEM_UNREADABLE;
}
