/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Names for JIT code, from the /tmp/perf-PID.map that a runtime writes when it is asked to.
 * Each line is "ADDRESS SIZE NAME", with the numbers in hex.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "stacks/symbols/providers/jit_files.h"
#include "stacks/symbols/short_list.h"
#include "stacks/symbols/text_table.h"

#define LARGEST_MAP (512 * WR_MIB)

/* A container's process writes it under its own root, and by the pid that it has there. */
static int open_in_container(const struct wr_jit *jit)
{
	WR_AUTO_FREE char *name = wr_format("perf-%d.map", (int)jit->inner_pid);

	return openat(jit->tmp_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

static struct wr_symbol_reading read_file(struct wr_symbol_query *query, const char *path,
					  struct wr_symbols *table)
{
	const size_t first = table->all.count;
	uint64_t address, length;
	size_t size;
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
	return (struct wr_symbol_reading){ wr_settle_jit_symbols(query, path, table, first) };
}

static struct wr_symbol_reading read_map(struct wr_symbol_query *query, struct wr_symbols *table)
{
	const int fd = query->binary->jit.tmp_fd ? open_in_container(&query->binary->jit) : 0;
	WR_AUTO_FREE char *path =
		fd < 0 ? NULL : wr_jit_file(query, query->binary->wanted.path, fd);
	const struct wr_symbol_reading reading =
		path ? read_file(query, path, table)
		     : (struct wr_symbol_reading){ WR_PROBLEM_NOT_FOUND };

	if (fd > 0)
		close(fd);
	return reading;
}

static void explain(const struct wr_provider_context *context,
		    const struct wr_provider_failures *failures)
{
	WR_AUTO_SHORT_LIST maps = { 0 }, stale = { 0 };

	wr_vec_each(failure, &failures->all)
		if (failure->problem == WR_PROBLEM_STALE)
			wr_short_list_add(&stale, failure->binary->wanted.path, NULL);
		else if (!failure->covered && !failure->binary->jit.dump)
			wr_short_list_add(&maps, failure->binary->wanted.path,
					  wr_problem_text(failure->problem));
	if (wr_short_list_finish(&stale))
		wr_warn(context->diag,
			"not used, because another process with the same id wrote it: %s; remove it, have the runtime write its map, and record again",
			stale.text);
	if (wr_short_list_finish(&maps))
		wr_note(context->diag,
			"JIT code has no names without %s; start the program with `waitreport record --jit`, or have its runtime write that map (node --perf-basic-prof, python -X perf, java -XX:+DumpPerfMapAtExit) and put it under --symfs on another machine",
			maps.text);
}

const struct wr_provider wr_perf_map_provider = {
	.serves = WR_SERVES(WR_BINARY_JIT),
	.read = read_map,
	.release = free,
	.explain = explain,
};
