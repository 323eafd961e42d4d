/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What lies at a data address of a process, such as that of a lock. */
#pragma once

#include "stacks/spaces/maps.h"
#include "stacks/symbols/namer.h"

/** `maps` are those of the process. */
struct wr_datum wr_describe_datum(struct wr_namer *namer, const struct wr_maps *maps,
				  uint64_t address);
