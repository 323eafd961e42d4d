/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records in the form that `perf record -z` gives them: a zstd stream, cut into further records. */
#pragma once

#include <zstd.h>

#include "base/bytes.h"

/** What is compressed at once. It fits in one record even if it does not shrink. */
#define WR_LARGEST_BLOCK ((size_t)64000)
/** Compress records once there are this many bytes of them. */
#define WR_CHUNK_SIZE (2 * WR_LARGEST_BLOCK - 4096)

/** All zeroes is one at the start of its stream. */
struct wr_compressor {
	ZSTD_CCtx *zstd;
	/**
	 * Spend little CPU. Each block then stands alone, so it can be read without those before
	 * it. That spares zstd a copy and a window, which a busy program would push out of the
	 * cache.
	 */
	bool is_quick;
	struct wr_bytes packed;
};

/** Move whole records to `out`, compressed. The stream can be read up to there. */
void wr_compress(struct wr_compressor *compressor, struct wr_bytes *records, struct wr_bytes *out);
/** Promise a reader that no later record is older than all those of the round before this one. */
void wr_end_round(struct wr_bytes *out);
void wr_compressor_free(struct wr_compressor *compressor);
