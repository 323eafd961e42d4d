/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file beside a recording. Whatever is read from one must be written so that it reads again. */
#include "sources/sidecar/sidecar.h"

#include "fuzz.h"

void fuzz(const uint8_t *bytes, size_t size)
{
	WR_AUTO_FREE char *text = memcpy(wr_alloc(size + 1, 1), bytes, size);
	WR_AUTO_FREE char *written = NULL;
	struct wr_snapshot first = { 0 }, second = { 0 };
	struct wr_error *error = wr_sidecar_parse(&first, text, size);

	if (!error) {
		FILE *out = open_memstream(&written, &size);

		require(out);
		wr_sidecar_write(&first, out);
		fclose(out);
		require(!wr_sidecar_parse(&second, written, size));
		require(second.threads.count == first.threads.count &&
			second.processes.count == first.processes.count);
	}
	wr_error_free(error);
	wr_snapshot_free(&first);
	wr_snapshot_free(&second);
}
