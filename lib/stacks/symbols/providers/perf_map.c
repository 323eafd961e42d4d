/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Names for JIT code, from the /tmp/perf-PID.map that a runtime writes when it is asked to.
 * Each line is "ADDRESS SIZE NAME", with the numbers in hex.
 */
#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "stacks/binaries/dates.h"
#include "stacks/symbols/provider.h"
#include "stacks/symbols/short_list.h"
#include "stacks/symbols/text_table.h"

#define LARGEST_MAP (512 * WR_MIB)

/* The names point into the file's text, so the greater pointer belongs to the later line. */
static int by_address_then_latest(const void *a, const void *b)
{
	const struct wr_symbol *first = a, *second = b;
	const int order = wr_compare(first->address, second->address);

	return order ? order : (first->name < second->name) - (first->name > second->name);
}

/*
 * Compilers reuse addresses, and the map has no times, so the last line for an address stands.
 * The symbols before `first` are other providers'.
 */
static void keep_latest(struct wr_symbols *table, size_t first)
{
	struct wr_symbol *symbols = table->all.data;
	size_t end = first;

	if (first == table->all.count)
		return;
	qsort(symbols + first, table->all.count - first, sizeof(*symbols), by_address_then_latest);
	for (size_t i = first; i < table->all.count; i++)
		if (end == first || symbols[end - 1].address != symbols[i].address)
			symbols[end++] = symbols[i];
	table->all.count = end;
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

static struct wr_symbol_reading read_map(struct wr_symbol_query *query, struct wr_symbols *table)
{
	const char *symfs = query->context->options->symfs;
	const size_t first = table->all.count;
	uint64_t address, length;
	size_t size;

	// This machine's file of that name would be about some other process.
	if (!symfs && !wr_recorded_here(&query->context->binaries->finder))
		return (struct wr_symbol_reading){ WR_PROBLEM_NOT_FOUND };

	WR_AUTO_FREE char *path = wr_format("%s%s", symfs ? symfs : "", query->binary->wanted.path);
	char *text = query->kept = wr_read_file(path, LARGEST_MAP, &size);

	if (!text)
		return (struct wr_symbol_reading){ wr_problem_of_errno(errno) };
	for (char *rest = wr_first_line(text, size), *line;
	     (line = wr_cut_line(&rest, text + size));)
		if (wr_cut_hex(&line, &address) && wr_cut_hex(&line, &length) && *line &&
		    length <= UINT32_MAX)
			wr_vec_push(&table->all,
				    (struct wr_symbol){ address, line, (uint32_t)length,
							.binding = WR_BINDING_VERBATIM });
	if (all_lie_elsewhere(query->binary, table, first) ||
	    (!symfs && is_older_than_code(query, path))) {
		table->all.count = first;
		return (struct wr_symbol_reading){ WR_PROBLEM_STALE };
	}
	keep_latest(table, first);
	return (struct wr_symbol_reading){ 0 };
}

static void explain(const struct wr_provider_context *context,
		    const struct wr_provider_failures *failures)
{
	WR_AUTO_SHORT_LIST maps = { 0 }, stale = { 0 };

	wr_vec_each(failure, &failures->all)
		if (failure->problem == WR_PROBLEM_STALE)
			wr_short_list_add(&stale, failure->binary->wanted.path, NULL);
		else if (!failure->covered)
			wr_short_list_add(&maps, failure->binary->wanted.path,
					  wr_problem_text(failure->problem));
	if (wr_short_list_finish(&stale))
		wr_warn(context->diag,
			"not used, because another process with the same id wrote it: %s; remove it, have the runtime write its map, and record again",
			stale.text);
	if (wr_short_list_finish(&maps))
		wr_note(context->diag,
			"JIT code has no names without %s; have the runtime write it (node --perf-basic-prof, python -X perf, java -XX:+DumpPerfMapAtExit), and put it under --symfs on another machine",
			maps.text);
}

const struct wr_provider wr_perf_map_provider = {
	.serves = WR_SERVES(WR_BINARY_JIT),
	.read = read_map,
	.release = free,
	.explain = explain,
};
