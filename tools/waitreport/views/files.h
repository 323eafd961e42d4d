/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The parts of the files view, for views that show its table too. Start from FILES_BY_PROCESS,
 * call files_attach() and files_collect() for each recording, and then:
 *
 *	wr_files_sort(&files);
 *	table_begin_in(&table, json, name table, files_columns);
 *	files_write_rows(&table, &files);
 *	table_end(&table);
 */
#pragma once

#include "analysis/files/files.h"
#include "views/syscalls.h"

#define FILES_BY_PROCESS ((struct wr_files){ { true, WR_BY_PROCESS } })

void files_attach(struct app *app, struct wr_files *files);
/** It adds a note if other events would have named more. */
void files_collect(struct app *app, struct wr_files *files);

extern const char *const files_columns[];
void files_write_rows(struct table *table, const struct wr_files *files);
