/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Make a packed file of any recording. Call this under wr_guard(). */
#pragma once

#include "base/diag.h"
#include "sources/source.h"
#include "stacks/values.h"

struct wr_pack;

/**
 * The file gets its name once it is whole. What had that name is kept as it is by `record`, and the
 * input is never touched. *ret is set at once: destroy it either way. *size is in bytes.
 */
struct wr_error *wr_pack(const struct wr_location *input, const char *output,
			 const struct wr_stacks_options *options, struct wr_diag *diag,
			 struct wr_pack **ret, uint64_t *size);
/** The path under which it is being written. It may be called from a signal handler. */
const char *wr_pack_unfinished(const struct wr_pack *pack);
/** It removes a file that is not whole. NULL is allowed. */
void wr_pack_destroy(struct wr_pack *pack);
