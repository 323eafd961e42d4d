/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What can be had only from a process that is running on this machine: files under its own root or
 * that are deleted, and the tables of its JVM. It is for the recorder.
 */
#pragma once

#include "base/diag.h"
#include "model/event.h"
#include "stacks/binaries/binaries.h"
#include "stacks/runtimes/jvm.h"
#include "stacks/spaces/maps.h"

/** A thread has mapped code. Get hold of the files behind it, while the process is there. */
void wr_live_take_mapping(struct wr_binaries *binaries, struct wr_binary *binary,
			  struct wr_binary *jit, const struct wr_event *event);
/** The JVM that has made some JIT code; NULL if there is none that can be read. */
struct wr_jvm *wr_live_jvm(struct wr_binaries *binaries, struct wr_binary *jit,
			   const struct wr_maps *maps);
/** Its process has ended, or runs another program. */
void wr_live_drop_jvm(struct wr_binary *jit);
