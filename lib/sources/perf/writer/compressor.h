/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records in the form that `perf record -z` gives them: a zstd stream, cut into further records. */
#pragma once

#include <zstd.h>

#include "sources/perf/writer/grouper.h"

/** Compress records once there are this many bytes of them. They fill two blocks of zstd's. */
#define WR_CHUNK_SIZE ((size_t)248 * 1024)
/** The most that one compressed record holds. perf is told to make this much room. */
#define WR_MOST_IN_RECORD WR_MIB

/** All zeroes is one at the start of its stream. */
struct wr_compressor {
	ZSTD_CCtx *zstd;
	/**
	 * Spend little CPU. Each compressed record then stands alone, so it can be read without
	 * those before it. That spares zstd a copy and a window, which a busy program would push
	 * out of the cache. The records must be fit for the grouper.
	 */
	bool is_quick;
	struct wr_grouper grouper;
	struct wr_bytes packed;
};

/** Move whole records to `out`, compressed. The stream can be read up to there. */
void wr_compress(struct wr_compressor *compressor, struct wr_bytes *records, struct wr_bytes *out);
/** Promise a reader that no later record is older than all those of the round before this one. */
void wr_end_round(struct wr_bytes *out);
void wr_compressor_free(struct wr_compressor *compressor);
