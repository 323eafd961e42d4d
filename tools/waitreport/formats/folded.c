/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/folded.h"

#include "formats/json.h"
#include "formats/safe.h"
#include "formats/text.h"

struct folder {
	FILE *out;
	struct wr_name_table *names;
	/** By text of the name table. */
	WR_VEC(char *) frames;
};

/** The format has no escapes, so what its readers would take for syntax is replaced. */
static char *frame_of(const char *name)
{
	char *frame = safe_copy(name, "");
	size_t end = strlen(frame);

	for (char *at = frame; (at = strchr(at, ';'));)
		*at = ':';
	// A final number is read as a count, even with spaces after it, and "# " starts a comment.
	while (end && strchr("0123456789.", frame[end - 1]))
		end--;
	if (end && frame[end - 1] == ' ')
		frame[end - 1] = '_';
	if (frame[0] == ' ')
		frame[0] = '_';
	if (wr_starts_with(frame, "# "))
		frame[1] = '_';
	return frame;
}

static void put_frame(struct folder *folder, uint32_t text)
{
	char **frame = wr_vec_at(&folder->frames, text);

	if (!*frame)
		*frame = frame_of(wr_name_table_text(folder->names, text));
	fputs_unlocked(*frame, folder->out);
}

static void put_named_chain(struct folder *folder, uint32_t id)
{
	const struct wr_named_chain named_chain = wr_name_table_chain(folder->names, id);

	for (size_t i = 0; i < named_chain.count; i++) {
		if (i)
			putc_unlocked(';', folder->out);
		put_frame(folder, wr_name_table_frame(folder->names, named_chain.frames[i])->label);
	}
}

static void free_folder(struct folder *folder)
{
	wr_vec_each(frame, &folder->frames)
		free(*frame);
	wr_vec_free(&folder->frames);
}

/** What is left of a row's key. It has no padding. */
struct line {
	uint32_t thread, named_chain;
	uint16_t state, bound;
};

static void put_line(struct folder *folder, const struct line *line, uint64_t total)
{
	FILE *out = folder->out;

	put_frame(folder, line->thread);
	if (line->named_chain)
		putc_unlocked(';', out);
	put_named_chain(folder, line->named_chain);
	fprintf(out, ";[%s%s%s] ", wr_state_name(line->state), line->bound ? ", " : "",
		line->bound ? wr_bound_name(line->bound) : "");
	put_number(out, total);
	putc_unlocked('\n', out);
}

void write_folded(FILE *out, struct wr_name_table *names, const struct wr_report *report)
{
	struct folder folder = { out, names };
	struct wr_pool lines = { 0 };
	WR_AUTO_FREE uint64_t *totals = wr_alloc(report->rows.count + 1, sizeof(*totals));

	wr_vec_each(row, &report->rows) {
		const struct line line = {
			wr_name_table_add_text(names, wr_who_text(names, row->key.who)),
			wr_report_named_chain(names, &row->key),
			row->key.state,
			row->key.bound,
		};

		totals[wr_intern(&lines, &line, sizeof(line))] += row->stats.total;
	}
	for (uint32_t id = 1; id <= wr_pool_count(&lines); id++)
		put_line(&folder, wr_pool_bytes(&lines, id), totals[id]);
	wr_pool_free(&lines);
	free_folder(&folder);
}

void write_folded_diff(FILE *out, struct wr_name_table *names, const struct wr_diff *diff)
{
	struct folder folder = { out, names };

	wr_vec_each(row, &diff->rows) {
		put_named_chain(&folder, row->named_chain);
		for (enum wr_side side = 0; side < WR_SIDES; side++) {
			putc_unlocked(' ', out);
			put_number(out, wr_diff_time(row, side));
		}
		putc_unlocked('\n', out);
	}
	free_folder(&folder);
}
