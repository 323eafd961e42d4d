/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/header/header.h"

#include <inttypes.h>

#include "sources/perf/header/foreign.h"
#include "sources/perf/header/limits.h"
#include "sources/perf/header/spool.h"

enum {
	SECTION_ENTRY_SIZE = 16,
	/** The oldest files end their header before the feature bitmap. */
	SHORT_HEADER_SIZE = 72,
};

struct section {
	uint64_t offset, size;
};

static struct section take_section(struct wr_cursor *cursor)
{
	const uint64_t offset = wr_take64(cursor);

	return (struct section){ offset, wr_take64(cursor) };
}

bool wr_is_perf_magic(const uint8_t *bytes)
{
	return memcmp(bytes, "PERFILE2", 8) == 0 || memcmp(bytes, "2ELIFREP", 8) == 0 ||
	       memcmp(bytes, "PERFFILE", 8) == 0 || memcmp(bytes, "ELIFFREP", 8) == 0;
}

static struct wr_error *damaged(const char *what)
{
	return wr_error_create("%s; the file is damaged or cut short, so copy or record it again",
			       what);
}

static struct wr_error *read_attrs(struct wr_input *input, struct wr_meta *meta, bool swap,
				   struct section attrs, uint64_t stride)
{
	if (stride < 64 + SECTION_ENTRY_SIZE || stride > WR_MOST_ATTR_SIZE)
		return damaged("its header gives an impossible size for events");
	if (attrs.size / stride > WR_MOST_ATTRS)
		return wr_error_create("its header lists more events than the limit of %d; record "
				       "fewer",
				       WR_MOST_ATTRS);

	WR_AUTO_FREE uint8_t *bytes = wr_input_section(input, attrs.offset, attrs.size);
	struct wr_cursor list = wr_cursor_over(bytes, bytes ? attrs.size : 0, swap);
	struct wr_error *error = NULL;
	uint64_t ids_size = 0;

	if (list.left < stride)
		return damaged("its list of events is missing");
	while (!error && list.left >= stride) {
		const struct wr_cursor attr = wr_take_cursor(&list, stride - SECTION_ENTRY_SIZE);
		const struct section at = take_section(&list);
		WR_AUTO_FREE uint8_t *ids = wr_input_section(input, at.offset, at.size);

		// Lists that overlap could make a small file cost any amount of time.
		if (!ids || (ids_size += at.size) > input->size)
			return damaged("an event's list of ids is missing");
		error = wr_attrs_add(&meta->attrs, attr, wr_cursor_over(ids, at.size, swap));
	}
	return error;
}

/** The bitmap is an array of the recorder's longs. Their size matters only if it is big-endian. */
static bool has_feature(const uint8_t *bitmap, unsigned int bit, unsigned int big_endian_word)
{
	const unsigned int byte = bit / 8;

	return bitmap[big_endian_word ? byte ^ (big_endian_word - 1) : byte] >> bit % 8 & 1;
}

static unsigned int bitmap_word(const uint8_t *bitmap, bool big_endian)
{
	if (!big_endian)
		return 0;
	if (has_feature(bitmap, WR_FEATURE_HOSTNAME, 8))
		return 8;
	if (has_feature(bitmap, WR_FEATURE_HOSTNAME, 4))
		return 4;
	// With no host name, go by the first features, which nearly every file has some of.
	return bitmap[3] && !bitmap[7] ? 4 : 8;
}

/** Where a packed file has the early copy of its table of sections; 0 in any other file. */
static uint64_t early_table(struct wr_input *input, const struct wr_header *header,
			    const uint8_t *bitmap)
{
	const size_t mark_size = strlen(WR_EARLY_TABLE_MARK);
	const uint64_t end = header->data_start - mark_size;
	WR_AUTO_FREE uint8_t *mark = wr_input_section(input, end, mark_size);
	uint64_t size = 0;

	for (size_t i = 0; i < WR_FEATURE_BITS / 8; i++)
		size += SECTION_ENTRY_SIZE * (uint64_t)__builtin_popcount(bitmap[i]);
	return mark && memcmp(mark, WR_EARLY_TABLE_MARK, mark_size) == 0 ? wr_minus(end, size) : 0;
}

static void read_features(struct wr_input *input, struct wr_meta *meta, struct wr_header *header,
			  const uint8_t *bitmap)
{
	const unsigned int word = bitmap_word(bitmap, meta->machine.big_endian);
	uint64_t entry_at = header->data_end;
	unsigned int missing = 0;

	header->in_folder = has_feature(bitmap, WR_FEATURE_DIR_FORMAT, word);
	meta->counts_only |= has_feature(bitmap, WR_FEATURE_STAT, word);
	if ((header->unfinished || header->cut) && !(entry_at = early_table(input, header, bitmap)))
		return;
	for (unsigned int bit = 0; bit < WR_FEATURE_BITS; bit++) {
		if (!has_feature(bitmap, bit, word))
			continue;

		WR_AUTO_FREE uint8_t *entry = wr_input_section(input, entry_at, SECTION_ENTRY_SIZE);
		struct wr_cursor cursor =
			wr_cursor_over(entry, entry ? SECTION_ENTRY_SIZE : 0, header->swap);
		const struct section at = take_section(&cursor);
		WR_AUTO_FREE uint8_t *bytes =
			entry ? wr_input_section(input, at.offset, at.size) : NULL;

		entry_at += SECTION_ENTRY_SIZE;
		if (bytes)
			wr_meta_read_feature(meta, bit,
					     wr_cursor_over(bytes, at.size, header->swap));
		else
			missing++;
	}
	if (missing)
		wr_warn(meta->diag,
			"%s is damaged or cut short after its records, between offset %" PRIu64
			" and its end at offset %" PRIu64 ": %u header section%s cannot be read; "
			"copy it again",
			input->path, header->data_end, input->size, missing, wr_plural(missing));
}

static struct wr_error *read_file_header(struct wr_input *input, struct wr_meta *meta,
					 struct wr_header *header, uint64_t size)
{
	struct wr_error *error;

	if (!input->seekable && (error = wr_spool_copy(input)))
		return error;

	WR_AUTO_FREE uint8_t *bytes = wr_input_section(input, 0, size);
	struct wr_cursor cursor = wr_cursor_over(bytes, bytes ? size : 0, header->swap);

	if (!bytes)
		return damaged("it ends within its header");
	wr_take(&cursor, WR_PIPE_HEADER_SIZE);

	const uint64_t stride = wr_take64(&cursor);
	const struct section attrs = take_section(&cursor), data = take_section(&cursor);

	take_section(&cursor); // names of events, long unused
	if ((error = read_attrs(input, meta, header->swap, attrs, stride)))
		return error;
	if (data.offset > input->size || data.offset < size)
		return damaged("its records are not where its header says");
	header->unfinished = !data.size;
	header->cut = data.size > input->size - data.offset;
	header->data_start = data.offset;
	header->data_end =
		header->unfinished || header->cut ? input->size : data.offset + data.size;

	const uint8_t *bitmap = wr_take(&cursor, WR_FEATURE_BITS / 8);

	if (bitmap)
		read_features(input, meta, header, bitmap);
	wr_input_seek(input, header->data_start, header->data_end);
	return NULL;
}

struct wr_error *wr_header_read(struct wr_input *input, struct wr_meta *meta, struct wr_header *ret)
{
	struct wr_error *error = wr_spool_unpack(input, meta->diag);

	if (error)
		return error;
	if (!wr_input_need(input, 1))
		return input->problem
			       ? wr_error_create("cannot read it: %s; check the path and the "
						 "disk",
						 strerror(input->problem))
			       : wr_error_create("it is empty; see whether perf record "
						 "printed an error, and record again");
	if (!wr_input_need(input, 8) || !wr_is_perf_magic(input->window.at)) {
		// A shorter file stays in the window as it is.
		wr_input_need(input, WR_FOREIGN_HEAD_SIZE);
		return wr_foreign_error(input->window.at, input->window.left);
	}
	if (!wr_input_need(input, WR_PIPE_HEADER_SIZE))
		return damaged("it ends within its header");

	// The old magic reads the same in either byte order, but the header's size does not.
	const bool swap = wr_load64(input->window.at + 8, false) > UINT32_MAX;
	const uint64_t size = wr_load64(input->window.at + 8, swap);

	*ret = (struct wr_header){ .swap = swap, .pipe = size == WR_PIPE_HEADER_SIZE };
	meta->attrs.swap = swap;
	meta->machine.big_endian = WR_HOST_BIG_ENDIAN != swap;
	meta->pipe = ret->pipe;
	if (ret->pipe) {
		wr_window_skip(&input->window, WR_PIPE_HEADER_SIZE);
		ret->data_start = WR_PIPE_HEADER_SIZE;
		ret->data_end = input->size;
		return NULL;
	}
	if (size < SHORT_HEADER_SIZE || size > WR_MOST_ATTR_SIZE)
		return damaged("its header has an impossible size");
	return read_file_header(input, meta, ret, size);
}
