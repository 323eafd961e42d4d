/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/syscalls/view_parts.h"

bool wr_scope_has_syscalls(const struct wr_scope *scope)
{
	return scope->contents->syscalls;
}

struct wr_error *wr_need_syscalls(const struct wr_reading *reading, unsigned int needs)
{
	return wr_scope_has_syscalls(&reading->scope)
		       ? NULL
		       : wr_refuse(reading, needs, "has no syscall events");
}

void wr_note_syscall_limits(struct wr_reading *reading, unsigned int needs)
{
	const struct wr_contents *contents = reading->scope.contents;
	WR_AUTO_FREE char *line = wr_advice(reading, needs);
	const char *limit = NULL;

	if (contents->all_syscall_entries && !contents->all_syscall_exits)
		limit = "not every return was recorded, so those calls' times are upper bounds";
	else if (contents->all_syscall_exits && !contents->all_syscall_entries)
		limit = "not every entry was recorded, so those calls have no arguments or lengths";
	else if (!wr_scope_has_waits(&reading->scope))
		limit = "there are no scheduler events, so waiting cannot be told from running";
	else if (!contents->all_syscall_entries)
		limit = "only syscalls with events of their own (syscalls:*) were recorded";
	if (limit)
		wr_note(&reading->diag, "%s; for more, record with: %s", limit, line);
	if (reading->scope.facts->holes)
		wr_note(&reading->diag,
			"calls in the lost records are missing, so counts and sums are too low");
}

void wr_note_unseen_syscalls(struct wr_reading *reading, const struct wr_syscall_waits *waits)
{
	if (waits->unseen)
		wr_note(&reading->diag,
			"%s is left out: some threads slept through the whole recording, so their calls left "
			"no event; `waitreport record -p PID` reads those from /proc",
			wr_note_duration(reading, waits->unseen).text);
}
