/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What several views say about a recording that cannot answer them, or can do so only in part.
 * Each message names what is missing, and gives the command line that would record it.
 */
#pragma once

#include "analysis/common/throttling.h"
#include "analysis/view/figures.h"
#include "analysis/view/reading.h"
#include "model/wish.h"

/** The command line for these bits of `enum wr_need`. The caller frees it. */
char *wr_advice(const struct wr_reading *reading, unsigned int needs);
/** An error that says "NAME <problem>", and how to record instead. */
struct wr_error *wr_refuse(const struct wr_reading *reading, unsigned int needs,
			   const char *problem);
/** A note that says what the current recording lacks, and how to record that. */
void wr_note_lack(struct wr_reading *reading, unsigned int needs, const char *lack);
/** A duration for a message. */
struct wr_word wr_note_duration(const struct wr_reading *reading, uint64_t ns);

/** The `can_answer` of views that need only waits. */
bool wr_scope_has_waits(const struct wr_scope *scope);
/** For `attach`: refuse a recording that has no events about waits. `needs` are the view's. */
struct wr_error *wr_need_waits(const struct wr_reading *reading, unsigned int needs);
/** For `collect`: refuse a recording that turned out to hold no waits, or note how sure they are.
 */
struct wr_error *wr_check_waits(struct wr_reading *reading);
/** For `collect`: note the throttling that the figures lack. `throttling` must be closed. */
void wr_note_throttling(struct wr_reading *reading, const struct wr_throttling *throttling);
/** For `finish`: say that this much time in `idle` spans was left out, if any was. */
void wr_note_idle(struct wr_reading *reading, uint64_t time);
