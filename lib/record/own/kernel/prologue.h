/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The kernel tells only of changes. The prologue tells what was there before: the kernel's own
 * code, and each process's threads, names, mappings and arguments. Its events have the time 0.
 */
#pragma once

#include "model/event.h"
#include "record/host/system.h"

/** Is given each event, which lasts for the call. */
struct wr_prologue_reader {
	void (*take)(void *arg, const struct wr_event *event);
	void *arg;
};

/** An event of a kind of bookkeeping, for the caller to fill in. */
static inline struct wr_event wr_prologue_event(enum wr_event_kind kind, int32_t pid, int32_t tid)
{
	return (struct wr_event){
		kind,      WR_MODE_USER,           .pid = pid, tid, .global_tid = -1,
		.cpu = -1, .sample = &wr_no_sample
	};
}

void wr_prologue_of_kernel(const struct wr_system *system, struct wr_prologue_reader reader);
/** Without `has_data`, only the mappings of code are told. */
void wr_prologue_of_process(const struct wr_system *system, int32_t pid, bool has_data,
			    struct wr_prologue_reader reader);
