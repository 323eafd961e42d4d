/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The content of a packed file's own section, and the payload of a fact. A changed file seldom gets
 * that far, as both lie behind the decompressor. What is read must be written so that it reads
 * again.
 */
#include "sources/perf/packed/section.h"

#include <zstd.h>

#include "fuzz.h"
#include "sources/perf/packed/facts.h"

static void fuzz_fact(const uint8_t *bytes, size_t size)
{
	struct wr_fact_store first = { 0 }, second = { 0 };
	struct wr_event event = { 0 }, again = { 0 };
	struct wr_bytes written = { 0 };

	if (wr_fact_read(wr_cursor_over(bytes, size, false), &first, &event)) {
		wr_fact_write(&event, &written);
		require(wr_fact_read(wr_cursor_over(written.data, written.count, false), &second,
				     &again) &&
			again.kind == event.kind);
	}
	wr_vec_free(&written);
	wr_fact_store_free(&first);
	wr_fact_store_free(&second);
}

void fuzz(const uint8_t *bytes, size_t size)
{
	const size_t room = ZSTD_compressBound(size);
	struct wr_diag diag = { 0 };
	struct wr_meta first = { .diag = &diag }, second = { .diag = &diag };
	struct wr_bytes section = { 0 };

	wr_add_text(&section, "waitreport");
	wr_add_bytes(&section, "\1\0\0", 4);

	uint8_t *frame = wr_extend(&section, room);

	section.count -= room - ZSTD_compress(frame, room, bytes, size, 1);
	if (wr_section_read(&first, wr_cursor_over(section.data, section.count, false))) {
		section.count = 0;
		wr_section_write(&first, &first.packing, &first.machine.kept_names, &section);
		require(wr_section_read(&second,
					wr_cursor_over(section.data, section.count, false)));
		require(second.machine.kept_names.binaries.count ==
			first.machine.kept_names.binaries.count);
	}
	wr_vec_free(&section);
	wr_meta_free(&first);
	wr_meta_free(&second);
	wr_diag_free(&diag);
	fuzz_fact(bytes, size);
}
