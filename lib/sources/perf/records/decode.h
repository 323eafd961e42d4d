/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a kernel record's bytes to its fields. */
#pragma once

#include "sources/perf/header/attr.h"

struct wr_decoder {
	const struct wr_attrs *attrs;
	/** If the byte order is not ours, room for as many bytes as the records to come have. */
	uint64_t *swapped;
};

/** Fill all of *ret but its time. False if the record is malformed or belongs to no event. */
bool wr_decode(struct wr_decoder *decoder, const uint8_t *bytes, struct wr_record *ret);
