/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for JIT code from a jitdump file. Its runtime maps that, so that recordings have its path.
 */
#include "stacks/symbols/jitdump.h"

#include <errno.h>

#include "base/file.h"
#include "stacks/symbols/providers/jit_files.h"
#include "stacks/symbols/short_list.h"

/* It holds the code itself too. */
#define LARGEST_DUMP (2048 * WR_MIB)

static struct wr_symbol_reading read_dump(struct wr_symbol_query *query, struct wr_symbols *table)
{
	const struct wr_jit *jit = &query->binary->jit;
	WR_AUTO_FREE char *path = jit->dump ? wr_jit_file(query, jit->dump, jit->dump_fd) : NULL;
	const size_t first = table->all.count;
	size_t size;

	if (!path)
		return (struct wr_symbol_reading){ WR_PROBLEM_NOT_FOUND };
	if (!(query->kept = wr_read_file(path, LARGEST_DUMP, &size)))
		return (struct wr_symbol_reading){ wr_problem_of_errno(errno) };
	if (!wr_jitdump_parse(query->kept, size, table))
		return (struct wr_symbol_reading){ WR_PROBLEM_NO_SYMBOLS };

	const enum wr_problem problem = wr_settle_jit_symbols(query, path, table, first);

	return (struct wr_symbol_reading){ problem,
					   .complete = !problem && table->all.count > first };
}

static void explain(const struct wr_provider_context *context,
		    const struct wr_provider_failures *failures)
{
	WR_AUTO_SHORT_LIST dumps = { 0 };

	wr_vec_each(failure, &failures->all)
		if (failure->binary->jit.dump && !failure->covered)
			wr_short_list_add(&dumps, failure->binary->jit.dump,
					  wr_problem_text(failure->problem));
	if (wr_short_list_finish(&dumps))
		wr_warn(context->diag,
			"JIT code has no names without %s; put it under a folder and pass that as --symfs",
			dumps.text);
}

const struct wr_provider wr_jitdump_provider = {
	.serves = WR_SERVES(WR_BINARY_JIT),
	.read = read_dump,
	.release = free,
	.explain = explain,
};
