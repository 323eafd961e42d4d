/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/providers/jit_files.h"

#include <sys/stat.h>

#include "base/file.h"
#include "stacks/binaries/dates.h"
#include "stacks/spaces/maps.h"

char *wr_jit_file(const struct wr_symbol_query *query, const char *path, int fd)
{
	const char *symfs = query->context->options->symfs;

	if (fd)
		return wr_format("/proc/self/fd/%d", fd);
	// This machine's file of that name would be about some other process.
	return symfs || wr_recorded_here(&query->context->binaries->finder)
		       ? wr_format("%s%s", symfs ? symfs : "", path)
		       : NULL;
}

/* Compilers reuse addresses, and a site has no time. So the last code at an address stands. */
static void keep_latest(struct wr_symbols *table, size_t first)
{
	struct wr_maps_store store = { 0 };
	struct wr_maps *taken = NULL;
	struct wr_symbol *symbols = table->all.data;
	size_t first_kept = table->all.count;

	for (size_t i = table->all.count; i-- > first;) {
		const uint64_t start = symbols[i].address,
			       end = start + wr_min(wr_max(symbols[i].size, 1), UINT64_MAX - start);
		const struct wr_region *later = end > start ? wr_maps_floor(taken, end - 1) : NULL;

		if (end == start || (later && later->end > start))
			continue;
		wr_maps_insert(&store, &taken, (struct wr_region){ start, end });
		symbols[--first_kept] = symbols[i];
	}
	wr_maps_store_free(&store);
	if (first_kept > first)
		memmove(symbols + first, symbols + first_kept,
			(table->all.count - first_kept) * sizeof(*symbols));
	table->all.count -= first_kept - first;
}

/* Process ids are used again, and maps stay behind. A process writes its map after its code. */
static bool is_older_than_code(const struct wr_symbol_query *query, const char *path)
{
	const struct wr_finder *finder = &query->context->binaries->finder;
	struct stat status;

	return stat(path, &status) == 0 &&
	       wr_date_of(status.st_mtim) < wr_earliest_date(&finder->machine->calendar,
							     wr_recorded_here(finder),
							     query->binary->wanted.first_mapped);
}

/* Whether there are symbols from `first` on, and all lie outside the process's JIT code. */
static bool all_lie_elsewhere(const struct wr_binary *binary, const struct wr_symbols *table,
			      size_t first)
{
	for (size_t i = first; i < table->all.count; i++) {
		const struct wr_symbol *symbol = &table->all.data[i];

		if (symbol->address + symbol->size > binary->code_offset &&
		    symbol->address < binary->wanted.code_end)
			return false;
	}
	return binary->wanted.code_end && table->all.count > first;
}

enum wr_problem wr_settle_jit_symbols(const struct wr_symbol_query *query, const char *path,
				      struct wr_symbols *table, size_t first)
{
	if (all_lie_elsewhere(query->binary, table, first) ||
	    (!query->context->options->symfs && is_older_than_code(query, path))) {
		table->all.count = first;
		return WR_PROBLEM_STALE;
	}
	keep_latest(table, first);
	return WR_PROBLEM_NONE;
}
