/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Chrome's trace JSON, written as the slices come: a track for each thread, and an arrow from each
 * waker to the thread that it woke. Nothing is written before the first event or the end.
 */
#pragma once

#include "analysis/lanes/slices.h"
#include "formats/json.h"

struct trace {
	struct json json;
	struct wr_name_table *names;
	/** Recordings can have the same threads at the same times, so each gets ids of its own. */
	uint32_t recording;
	uint64_t arrows;
	/** The current recording's tracks, by pid and tid, with their latest names. */
	struct wr_map places;
	WR_VEC(struct wr_who) tracks;
	/** The joined frames of stacks, which come again and again. */
	WR_VEC(char *) chains;
	/** Likewise the texts of wakers. */
	struct wr_pool causes;
	WR_VEC(uint32_t) waker_texts;
};

void trace_begin(struct trace *trace, FILE *file, struct wr_name_table *names);
/** A span of any state. */
void trace_span(struct trace *trace, const struct wr_wait *span);
void trace_call(struct trace *trace, const struct wr_syscall_slice *syscall);
/** An arrow at `time` from a mark, which has the waker's chain, to what `woken` does next. */
void trace_wakeup(struct trace *trace, uint64_t time, const struct wr_named_waker *waker,
		  struct wr_who woken);
/** An arrow from the slice that ends at `time` to the one that starts then. */
void trace_handover(struct trace *trace, uint64_t time, struct wr_who from, struct wr_who to);
/** Name the tracks of the recording that has been read. */
void trace_end_recording(struct trace *trace);
/** Finish the document. */
void trace_end(struct trace *trace);
void trace_free(struct trace *trace);
