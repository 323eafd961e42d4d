/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whether a kernel call chain can be real.
 *
 * Any table of symbols gives some name to nearly every address. But a few things hold in every
 * Linux: a switch is made in the scheduler, and some functions have only one caller or callee.
 * Names that break these rules come from another kernel's table.
 */
#pragma once

#include "model/event.h"

/**
 * `functions` is the kernel part of an event's chain, innermost first. It has "" for an address
 * without a name. `arch` is uname's word, or NULL.
 */
bool wr_chain_makes_sense(const char *arch, enum wr_event_kind kind, const char *const *functions,
			  size_t count);
