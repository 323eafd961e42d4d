/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A recording's records, straight from the reader. */
#pragma once

#include "sources/perf/records/reader.h"

struct reading {
	struct wr_diag diag;
	struct wr_reader *reader;
};

/** Each fails the test on an error. */
struct reading *open_reading(const char *path);
/** NULL at the end. */
const struct wr_record *next_record(struct reading *reading);
/** Skip to the next record of this type, which must exist. */
const struct wr_record *next_of_type(struct reading *reading, enum wr_record_type type);
/** Read what is left. */
struct wr_totals read_to_end(struct reading *reading);
/** Returns the warnings, one on each line. */
const char *close_reading(struct reading *reading);

/** The message of the error that opening or reading the file must give. */
const char *refusal_of(const char *path);
