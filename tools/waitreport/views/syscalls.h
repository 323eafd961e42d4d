/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The parts of the syscalls view, for views that show its tables too. With wr_syscalls_attach(),
 * _collect() and _sort() done:
 *
 *	table_begin_in(&table, json, name table, syscalls_columns);
 *	syscalls_write_rows(&table, &syscalls);
 *	table_end(&table);
 */
#pragma once

#include "analysis/syscalls/subsystem_sums.h"
#include "analysis/syscalls/syscalls.h"
#include "app.h"
#include "formats/table.h"

/** A view's `can_answer`. */
bool has_syscalls(const struct wr_scope *scope);
/** For a pass's `begin`: an error with the line for `needs`, unless there are syscall events. */
struct wr_error *need_syscalls(struct app *app, unsigned int needs);
/** For its `end`: notes on what the recorded events leave out. */
void note_syscall_limits(struct app *app, unsigned int needs);
/** After the last recording: a note on time that may be in calls that left no event. */
void note_unseen_calls(struct app *app, const struct wr_syscall_waits *waits);

#define CALL_WAIT_COLUMNS "wait_ns", "runqueue_ns", "run_ns", "bound", "wait_bound"
void table_call_waits(struct table *table, const struct wr_syscall_sums *sums);
/** Waiting time for a column of text; "-" if it is not known. */
struct word call_wait_text(const struct text *text, const struct wr_syscall_sums *sums);

extern const char *const syscalls_columns[];
void syscalls_write_rows(struct table *table, const struct wr_syscalls *syscalls);

extern const char *const subsystems_columns[];
void subsystems_write_rows(struct table *table, const wr_subsystem_rows *rows);

/** --each and --slowest; --subsystems. */
struct wr_error *run_each_call(struct app *app);
struct wr_error *run_subsystems(struct app *app);
