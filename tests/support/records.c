/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/records.h"

#include "support/suite.h"

struct reading *open_reading(const char *path)
{
	struct reading *reading = keep(wr_new(struct reading));

	assert_ok(wr_reader_open(&(struct wr_location){ &path, 1 }, &reading->diag,
				 &reading->reader));
	return reading;
}

const struct wr_record *next_record(struct reading *reading)
{
	struct wr_error *error = NULL;
	const struct wr_record *record = wr_reader_next(reading->reader, &error);

	assert_ok(error);
	return record;
}

const struct wr_record *next_of_type(struct reading *reading, enum wr_record_type type)
{
	for (const struct wr_record *record; (record = next_record(reading));)
		if (record->type == type)
			return record;
	fail_at(__FILE__, __LINE__, "no more records of type %d: %s", type, close_reading(reading));
}

struct wr_totals read_to_end(struct reading *reading)
{
	while (next_record(reading))
		continue;
	return wr_reader_totals(reading->reader);
}

const char *close_reading(struct reading *reading)
{
	const struct wr_pool *warnings = &reading->diag.warnings;
	char *lines = wr_strdup("");

	wr_reader_close(reading->reader);
	for (uint32_t id = 1; id <= wr_pool_count(warnings); id++)
		wr_append(&lines, "%s\n", wr_pool_text(warnings, id));
	wr_diag_free(&reading->diag);
	return keep(lines);
}

const char *refusal_of(const char *path)
{
	struct reading reading = { 0 };
	struct wr_error *error =
		wr_reader_open(&(struct wr_location){ &path, 1 }, &reading.diag, &reading.reader);

	while (!error && wr_reader_next(reading.reader, &error))
		continue;
	close_reading(&reading);
	if (!error)
		fail_at(__FILE__, __LINE__, "%s was not refused", path);
	const char *message = text("%s", error->message);
	wr_error_free(error);
	return message;
}
