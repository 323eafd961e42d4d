/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text that describes a tracepoint's fields. */
#include "sources/perf/events/format.h"
#include "fuzz.h"

void fuzz(const uint8_t *bytes, size_t size)
{
	WR_AUTO_FREE char *text = wr_strndup((const char *)bytes, size);
	const struct wr_payload payload = { bytes, (uint32_t)size };
	struct wr_format format = { 0 };

	wr_format_parse(text, size % 2 ? 4 : 8, &format);
	wr_vec_each(named, &format.fields) {
		if (named->field.offset + named->field.size > size)
			continue;

		const struct wr_text value = wr_field_bytes(&named->field, payload);

		require(value.size <= size);
	}
	wr_format_free(&format);
}
