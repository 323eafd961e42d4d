/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/sidecar.h"

#include "sources/perf/records/reader.h"
#include "support/suite.h"

void save_sidecar(const char *recording, const char *lines)
{
	struct wr_diag diag = { 0 };
	struct wr_reader *reader;

	assert_ok(wr_reader_open(&(struct wr_location){ &recording, 1 }, &diag, &reader));

	const char *content = text("waitreport-sidecar 1\nrecording %" PRIx64 "\n%send\n",
				   wr_meta_key(wr_reader_meta(reader)), lines);

	wr_reader_close(reader);
	wr_diag_free(&diag);
	write_file(text("%s.waitreport", recording), content, strlen(content));
}
