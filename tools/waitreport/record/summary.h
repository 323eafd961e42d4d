/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The few lines after a recording: where the time went, the top waits, and what to look at next. */
#pragma once

#include "record/setup.h"

/** Read the recording and write to standard error. With -q, only its warnings. */
struct wr_error *summarize(const struct setup *setup, const char *path);
