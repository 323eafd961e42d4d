/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/records/pieces.h"

#include <sys/stat.h>

#include "sources/perf/header/header.h"

struct piece {
	const char *path;
	/** The same for the pieces of a run; 0 for a file that stands alone. */
	uint32_t run;
	uint64_t first_sample;
	/** Where the first file of its recording was among the paths. */
	size_t place;
};

/** Sample ids are never used twice in a boot, so with the machine they name one run of perf. */
static uint32_t identify_run(struct wr_pool *runs, struct wr_meta *meta)
{
	WR_AUTO_FREE char *text = NULL;

	wr_meta_read_command_line(meta);
	if (!meta->options.switch_output)
		return 0;
	wr_append(&text, "%s %ju", meta->machine.hostname ? meta->machine.hostname : "",
		  (uintmax_t)wr_meta_id_sum(meta));
	wr_vec_each(word, &meta->command_line)
		wr_append(&text, " %s", *word);
	return wr_intern_text(runs, text);
}

/** A file that cannot be read stands alone; opening it will say what is wrong. */
static void examine(struct wr_pool *runs, struct piece *piece)
{
	struct wr_diag unheard = { 0 };
	struct wr_meta meta = { .diag = &unheard };
	struct wr_input input = { 0 };
	struct wr_header header;
	struct stat status;

	if (wr_equal(piece->path, "-") || stat(piece->path, &status) < 0 ||
	    !S_ISREG(status.st_mode))
		return;

	struct wr_error *error = wr_input_open(&input, piece->path, -1);

	if (!error && !(error = wr_header_read(&input, &meta, &header))) {
		piece->run = identify_run(runs, &meta);
		piece->first_sample = meta.first_sample;
	}
	wr_input_close(&input);
	wr_meta_free(&meta);
	wr_diag_free(&unheard);
	wr_error_dismiss(error);
}

static int by_place_and_time(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	if (a->place != b->place)
		return wr_compare(a->place, b->place);
	if (a->first_sample != b->first_sample)
		return wr_compare(a->first_sample, b->first_sample);
	return strverscmp(wr_basename(a->path), wr_basename(b->path));
}

size_t wr_group_pieces(const char **paths, size_t count, size_t *sizes)
{
	WR_AUTO_FREE struct piece *pieces = wr_alloc(count, sizeof(*pieces));
	WR_AUTO_FREE size_t *first_of_run = wr_alloc(count + 1, sizeof(*first_of_run));
	struct wr_pool runs = { 0 };
	bool all_timed = true;
	size_t groups = 0;

	for (size_t i = 0; i < count; i++) {
		const uint32_t known_runs = wr_pool_count(&runs);

		pieces[i] = (struct piece){ .path = paths[i] };
		if (count > 1)
			examine(&runs, &pieces[i]);
		if (!pieces[i].run || pieces[i].run > known_runs)
			first_of_run[pieces[i].run] = i;
		pieces[i].place = first_of_run[pieces[i].run];
		all_timed &= !pieces[i].run || pieces[i].first_sample;
	}
	wr_pool_free(&runs);
	// perf names pieces by the time of day, which orders those whose headers have no times.
	for (size_t i = 0; !all_timed && i < count; i++)
		pieces[i].first_sample = 0;
	qsort(pieces, count, sizeof(*pieces), by_place_and_time);
	for (size_t i = 0; i < count; i++) {
		if (!i || pieces[i].place != pieces[i - 1].place)
			sizes[groups++] = 0;
		sizes[groups - 1]++;
		paths[i] = pieces[i].path;
	}
	return groups;
}
