/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that people mistake for a recording, so that each can be named for what it is. */
#pragma once

#include "base/error.h"

enum {
	/** So many of a file's first bytes are enough to go by. */
	WR_FOREIGN_HEAD_SIZE = 4096
};

/** Why a file that starts with these bytes cannot be read, and what to do instead. */
struct wr_error *wr_foreign_error(const uint8_t *bytes, size_t size);
