/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a kernel record's bytes to its fields. */
#pragma once

#include "perfdata/attr.h"

struct wr_decoder {
	const struct wr_attrs *attrs;
	/** Chains and registers from a machine of the other byte order. No record holds more. */
	uint64_t swapped[UINT16_MAX / 8];
	size_t swapped_count;
};

/** Fill all of *ret but its time. False if the record is malformed or belongs to no event. */
bool wr_decode(struct wr_decoder *decoder, const uint8_t *bytes, struct wr_record *ret);
