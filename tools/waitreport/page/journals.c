/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/journals.h"

#define ZLIB_CONST
#include <zlib.h>

static void squeeze(z_stream *stream, const uint8_t *bytes, size_t size, int flush,
		    packed_journal *into)
{
	enum {
		ROOM = 1 << 16
	};

	stream->next_in = bytes;
	stream->avail_in = (uInt)size;
	do {
		wr_vec_reserve(into, into->count + ROOM);
		stream->next_out = into->data + into->count;
		stream->avail_out = ROOM;
		deflate(stream, flush);
		into->count += ROOM - stream->avail_out;
	} while (!stream->avail_out);
}

void pack_journal(const struct wr_journal *journal, packed_journal *ret)
{
	// The counts are coded as the items of a track would be.
	enum {
		ITEMS = 2
	};
	struct wr_journal_track counts = { 0 };
	z_stream stream = { 0 };

	// Times have no repeats to search for, and the other columns mostly runs.
	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, MAX_MEM_LEVEL, Z_RLE) !=
	    Z_OK)
		wr_out_of_memory();
	ret->count = 0;
	wr_track_add(&counts, &(struct wr_entry){ .item = (uint32_t)journal->tracks.count });
	wr_vec_each(track, &journal->tracks)
		wr_track_add(&counts, &(struct wr_entry){ .item = (uint32_t)track->count });
	squeeze(&stream, counts.columns[ITEMS].data, counts.columns[ITEMS].count, Z_NO_FLUSH, ret);
	for (size_t column = 0; column < WR_TRACK_COLUMNS; column++)
		wr_vec_each(track, &journal->tracks)
			squeeze(&stream, track->columns[column].data, track->columns[column].count,
				Z_NO_FLUSH, ret);
	squeeze(&stream, NULL, 0, Z_FINISH, ret);
	deflateEnd(&stream);
	wr_track_free(&counts);
}

void write_journal(FILE *file, const char *name, const packed_journal *packed)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	fprintf(file, "<script id=\"journal-%s\" type=\"text/plain\">", name);
	for (size_t at = 0; at < packed->count; at += 3) {
		const size_t size = wr_min(packed->count - at, 3);
		uint32_t bits = 0;

		for (size_t i = 0; i < size; i++)
			bits |= (uint32_t)packed->data[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			putc_unlocked(i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', file);
	}
	fputs("</script>\n", file);
}
