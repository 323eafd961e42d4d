/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one place that knows which kinds of source there are. */
#include "sources/source.h"

#include "sources/perf/header/recognize.h"
#include "sources/perf/perf.h"
#include "sources/perf/records/pieces.h"

struct wr_error *wr_source_open(const struct wr_location *location, struct wr_diag *diag,
				struct wr_source **ret)
{
	return wr_perf_open(location, diag, ret);
}

void wr_source_close(struct wr_source *source)
{
	if (source)
		source->type->close(source);
}

size_t wr_source_group(const char **paths, size_t count, size_t *sizes)
{
	return wr_group_pieces(paths, count, sizes);
}

uint64_t wr_source_fingerprint(const char *path, int fd, bool whole)
{
	return wr_perf_fingerprint(path, fd, whole);
}
