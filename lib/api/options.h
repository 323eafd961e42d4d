/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `struct wr_options` grows from release to release, so it is read by the size that it states. */
#pragma once

#include "base/error.h"

/** Give the options in our own size. The caller's may be of an older or a newer release, or NULL.
 */
struct wr_error *wr_options_read(const struct wr_options *given, struct wr_options *ret);
