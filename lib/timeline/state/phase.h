/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The phases of a thread, and the steps between them. Nothing else changes a phase.
 *
 * A phase is not a state. It says what the timeline knows of the thread now, while a span's state
 * is settled afterwards. The evidence about a time off the CPU comes in several events, so it is
 * gathered in an *absence*, and becomes spans only when the thread is next seen on a CPU:
 *
 *     cursor    run_start     switch-out        wake-up      switch-in
 *       | unknown  |  running     |     sleep      | runqueue   |         the spans
 *       | UNSEEN   |  ON_CPU      |           OFF_CPU           |         the phases
 */
#pragma once

#include <assert.h>

#include "base/util.h"

enum wr_phase {
	/** Nothing is known of it since its last span. Every thread starts so. */
	WR_UNSEEN,
	WR_ON_CPU,
	WR_OFF_CPU,
	/** The recorder's child before its exec: it is not the command yet, and gets no spans. */
	WR_UNBORN,
	WR_DEAD,
	WR_PHASE_COUNT
};

enum wr_step {
	/** Its time begins to count. */
	WR_STEP_START,
	/** It turns out to be the recorder's child, still waiting to start the command. */
	WR_STEP_HOLD_BACK,
	/** A switch-in, or any other sign that it is running. */
	WR_STEP_ENTER_CPU,
	/** A switch-out, or any other sign that it is not running. */
	WR_STEP_LEAVE_CPU,
	/** Events are missing, so that what was known of it no longer holds. */
	WR_STEP_LOSE_SIGHT,
	WR_STEP_END,
	WR_STEP_COUNT
};

/** Take a step. One that the table forbids is a bug of ours: no input may lead to it. */
static inline void wr_take_step(enum wr_phase *phase, enum wr_step step)
{
	// clang-format off
	static const struct {
		enum wr_phase to;
		bool from[WR_PHASE_COUNT];
	} steps[WR_STEP_COUNT] = {
		//                       to            from UNSEEN ON_CPU OFF_CPU UNBORN DEAD
		[WR_STEP_START]      = { WR_UNSEEN,  {      true,  false, false,  true,  false } },
		[WR_STEP_HOLD_BACK]  = { WR_UNBORN,  {      true,  false, false,  false, false } },
		[WR_STEP_ENTER_CPU]  = { WR_ON_CPU,  {      true,  true,  true,   false, false } },
		[WR_STEP_LEAVE_CPU]  = { WR_OFF_CPU, {      true,  true,  false,  false, false } },
		[WR_STEP_LOSE_SIGHT] = { WR_UNSEEN,  {      false, true,  true,   false, false } },
		[WR_STEP_END]        = { WR_DEAD,    {      true,  true,  true,   true,  false } },
	};
	// clang-format on

	assert(steps[step].from[*phase]);
	*phase = steps[step].to;
}

/** Whether a thread in this phase has started and not ended. */
static inline bool wr_is_alive(enum wr_phase phase)
{
	return phase < WR_UNBORN;
}
