/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tracing-data section: a copy of the parts of tracefs that describe the events. */
#include "sources/perf/header/meta.h"

enum {
	MOST_FORMATS = 65536,
	LONGEST_SYSTEM = 256
};

static struct wr_cursor take_file(struct wr_cursor *bytes)
{
	return wr_take_cursor(bytes, wr_take64(bytes));
}

/** The section's own long size is perf's. The kernel's is that of its ring buffer's `commit`. */
static uint8_t kernel_long_size(struct wr_cursor page_format, uint8_t fallback)
{
	WR_AUTO_FREE char *text = wr_strndup((const char *)page_format.at, page_format.left);
	const char *field = strstr(text, " commit;"), *size = field ? strstr(field, "size:") : NULL;

	return size && (size[5] == '4' || size[5] == '8') ? (uint8_t)(size[5] - '0') : fallback;
}

static void read_system(struct wr_meta *meta, struct wr_cursor *bytes, const char *system)
{
	for (uint32_t count = wr_take32(bytes); count; count--) {
		const struct wr_cursor text = take_file(bytes);

		bytes->failed |= meta->formats.count >= MOST_FORMATS;
		if (bytes->failed)
			return;

		struct wr_format_text format = { wr_strndup(system, LONGEST_SYSTEM) };

		format.text = wr_strndup((const char *)text.at, text.left);
		wr_vec_push(&meta->formats, format);
	}
}

bool wr_meta_read_tracing(struct wr_meta *meta, struct wr_cursor bytes)
{
	static const char magic[] = WR_TRACING_MAGIC;
	const uint8_t *start = wr_take(&bytes, sizeof(magic) - 1);

	if (!start || memcmp(start, magic, sizeof(magic) - 1) != 0)
		return false;
	wr_take_text(&bytes); // version
	bytes.swap = (wr_take8(&bytes) != 0) != WR_HOST_BIG_ENDIAN;

	const uint8_t tool_long_size = wr_take8(&bytes);

	wr_take32(&bytes); // page size
	wr_take_text(&bytes);
	meta->long_size = kernel_long_size(take_file(&bytes), tool_long_size == 4 ? 4 : 8);
	wr_take_text(&bytes);
	take_file(&bytes); // the ring buffer's event header
	read_system(meta, &bytes, "ftrace");
	for (uint32_t count = wr_take32(&bytes); count && !bytes.failed; count--)
		read_system(meta, &bytes, wr_take_text(&bytes));
	if (bytes.failed)
		return false;

	// Early versions of perf put /proc/kallsyms here.
	const struct wr_cursor symbols = wr_take_cursor(&bytes, wr_take32(&bytes));

	if (symbols.left && !meta->machine.kallsyms)
		meta->machine.kallsyms = wr_strndup((const char *)symbols.at, symbols.left);
	return true;
}
