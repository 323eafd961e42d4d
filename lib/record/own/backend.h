/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The back end that needs no other program.
 *
 *     kernel/   opens the events, and reads the kernel's rings and /proc
 *     drain     a thread that hands the rings' records to the intake, which feeds:
 *     ../pack/  the packer, which unwinds the stacks
 *     inquiry/  what the events do not tell, asked of /proc on another thread
 *     watch/    where each thread is, and whether it is stalled
 *     output    compression, and then the spool to the file, or flight/ to keep only the latest
 */
#pragma once

#include "record/backend.h"

/** Whether the host has all that it needs. */
bool wr_own_backend_fits(const struct wr_host *host);
/** `listener` must outlive it. */
void wr_own_backend_create(const struct wr_recorder_listener *listener, struct wr_backend **ret);
