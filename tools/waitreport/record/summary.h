/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The few lines after a recording: where the time went, the top waits, and what to look at next. */
#pragma once

#include "record/options.h"
#include "record/recorder.h"

/** Read the recording and write to standard error. With -q, only its warnings are written. */
struct wr_error *summarize(const struct record_options *options,
			   const struct wr_recorder_outcome *outcome);
