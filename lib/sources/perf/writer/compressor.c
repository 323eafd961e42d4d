/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/writer/compressor.h"

#include "sources/perf/header/abi.h"

enum {
	/** Lower levels save little more time, and make much larger files. */
	QUICK_LEVEL = -1,
	/** Records are made of words, so a shorter match is seldom worth its time. */
	QUICK_SHORTEST_MATCH = 7,
	THOROUGH_LEVEL = 3,
	LARGEST_BODY = (UINT16_MAX & ~7) - WR_RECORD_HEADER_SIZE,
	/** This much fits in one record even if it does not shrink. */
	LARGEST_BLOCK = 64000,
};

static void add_record(struct wr_bytes *out, uint32_t type, const uint8_t *body, size_t size)
{
	wr_add32(out, type);
	wr_add16(out, 0);
	wr_add16(out, (uint16_t)(WR_RECORD_HEADER_SIZE + size));
	wr_add_bytes(out, body, size);
}

/** perf gives up at a record that yields nothing by itself, so each holds a whole block. */
static void compress_block(struct wr_compressor *compressor, ZSTD_inBuffer in,
			   ZSTD_EndDirective end, struct wr_bytes *out)
{
	ZSTD_outBuffer body = { compressor->packed.data, LARGEST_BODY, 0 };

	if (ZSTD_compressStream2(compressor->zstd, &body, &in, end))
		wr_out_of_memory();
	add_record(out, WR_PERF_COMPRESSED, body.dst, body.pos);
}

static void compress_in_blocks(struct wr_compressor *compressor, const struct wr_bytes *records,
			       struct wr_bytes *out)
{
	for (size_t done = 0; done < records->count;) {
		// Blocks of one size compress better than full ones and a scrap.
		const size_t left = records->count - done,
			     size = left / ((left - 1) / LARGEST_BLOCK + 1);
		const ZSTD_inBuffer in = { records->data + done, size, 0 };

		done += size;
		compress_block(compressor, in, compressor->is_quick ? ZSTD_e_end : ZSTD_e_flush,
			       out);
	}
}

/**
 * False unless all fit in one compressed record. If groups were spread over two, a file that is cut
 * between them would lack some threads' events without a sign.
 */
static bool compress_grouped(struct wr_compressor *compressor, const struct wr_bytes *records,
			     struct wr_bytes *out)
{
	if (records->count > WR_MOST_IN_RECORD)
		return false;
	wr_group_by_thread(&compressor->grouper, records);

	// Unlike a stream, this works in place, and says when the result does not fit.
	const size_t size = ZSTD_compress2(compressor->zstd, compressor->packed.data, LARGEST_BODY,
					   compressor->grouper.grouped.data, records->count);

	if (ZSTD_isError(size)) {
		ZSTD_CCtx_reset(compressor->zstd, ZSTD_reset_session_only);
		return false;
	}
	add_record(out, WR_PERF_COMPRESSED, compressor->packed.data, size);
	return true;
}

static void set_up(struct wr_compressor *compressor)
{
	if (!(compressor->zstd = ZSTD_createCCtx()))
		wr_out_of_memory();
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel,
			       compressor->is_quick ? QUICK_LEVEL : THOROUGH_LEVEL);
	if (compressor->is_quick)
		ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_minMatch, QUICK_SHORTEST_MATCH);
	wr_vec_reserve(&compressor->packed, LARGEST_BODY);
}

void wr_compress(struct wr_compressor *compressor, struct wr_bytes *records, struct wr_bytes *out)
{
	if (!records->count)
		return;
	if (!compressor->zstd)
		set_up(compressor);
	if (!compressor->is_quick || !compress_grouped(compressor, records, out))
		compress_in_blocks(compressor, records, out);
	records->count = 0;
}

void wr_end_round(struct wr_bytes *out)
{
	add_record(out, WR_PERF_FINISHED_ROUND, NULL, 0);
}

void wr_compressor_free(struct wr_compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
	wr_grouper_free(&compressor->grouper);
	wr_vec_free(&compressor->packed);
}
