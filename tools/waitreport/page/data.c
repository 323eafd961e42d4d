/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page/data.h"

enum {
	MOST_LINKS = 200000,
	MOST_TEXT_BYTES = 3000000,
};

/** The page's number for one of the name table's; 0 stays 0. */
static uint32_t renumber(struct wr_pool *pool, uint32_t id)
{
	return id ? wr_intern(pool, &id, sizeof(id)) : 0;
}

static uint32_t original(const struct wr_pool *pool, uint32_t number)
{
	return *(const uint32_t *)wr_pool_bytes(pool, number);
}

uint32_t page_data_text(struct page_data *data, uint32_t text)
{
	const uint32_t known = wr_pool_count(&data->texts), number = renumber(&data->texts, text);

	data->text_bytes += number > known ? strlen(wr_name_table_text(data->names, text)) : 0;
	return number;
}

static uint32_t link_chain(struct page_data *data, uint32_t named_chain)
{
	const struct wr_named_chain list = wr_name_table_chain(data->names, named_chain);
	uint32_t *chain = wr_vec_at(&data->chains_by_named_chain, named_chain);

	if (*chain)
		return *chain;
	for (size_t i = 0; i < list.count; i++) {
		const uint32_t frame[] = { *chain, renumber(&data->frames, list.frames[i]) - 1 };

		*chain = wr_intern(&data->links, frame, sizeof(frame));
	}
	return *chain;
}

uint32_t page_data_other_chains(struct page_data *data)
{
	const uint32_t frame = wr_name_table_add_remark(data->names, "[smaller chains]");

	return link_chain(
		data, wr_name_table_add_chain(data->names, (struct wr_named_chain){ &frame, 1 }));
}

uint32_t page_data_chain(struct page_data *data, uint32_t named_chain)
{
	if (!named_chain || *wr_vec_at(&data->chains_by_named_chain, named_chain) ||
	    wr_pool_count(&data->links) < MOST_LINKS)
		return link_chain(data, named_chain);
	data->chains_left_out++;
	return data->chains_by_named_chain.data[named_chain] = page_data_other_chains(data);
}

void page_data_numbers(struct page_data *data, const uint32_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_number(data->json, numbers[i]);
}

struct table_writer {
	struct page_data *data;
	size_t written, most;
};

static void put_cell(struct page_data *data, const struct wr_cell *cell)
{
	if (cell->type == WR_TYPE_NONE)
		json_string(data->json, NULL);
	else if (cell->type == WR_TYPE_TEXT)
		json_number(data->json,
			    page_data_text(data, wr_name_table_add_text(data->names, cell->text)));
	else if (cell->type == WR_TYPE_CHAIN)
		json_number(data->json, page_data_chain(data, (uint32_t)cell->number));
	else if (cell->type == WR_TYPE_REAL)
		json_real(data->json, cell->real);
	else if (cell->type == WR_TYPE_SIGNED)
		json_signed(data->json, cell->integer);
	else
		json_number(data->json, cell->number);
}

static int put_row(const struct wr_row *row, void *arg)
{
	enum {
		/** Every table gets this many rows, however many texts there are already. */
		LEAST_ROWS = 100
	};
	struct table_writer *writer = arg;

	json_open(writer->data->json, '[');
	for (size_t i = 0; row->table->columns[i].name; i++)
		put_cell(writer->data, &row->cells[i]);
	json_close(writer->data->json, ']');
	return ++writer->written == writer->most ||
	       (writer->written >= LEAST_ROWS && writer->data->text_bytes > MOST_TEXT_BYTES);
}

static size_t put_rows(struct page_data *data, const struct wr_table *table, const void *state,
		       size_t most)
{
	struct table_writer writer = { data, .most = most };

	json_open(json_key(data->json, "rows"), '[');
	wr_table_rows(table, state, data->names, put_row, &writer);
	json_close(data->json, ']');
	return writer.written;
}

static void put_members(struct page_data *data, const struct wr_table *table, const void *state,
			size_t most)
{
	const size_t written = put_rows(data, table, state, most);

	if (table->measure) {
		const struct wr_extent extent = table->measure(state);

		json_number(json_key(data->json, "total"), extent.total);
		json_number(json_key(data->json, "left_out"), extent.rows - written);
	}
}

void page_data_rows(struct page_data *data, const struct wr_table *table, const void *state,
		    size_t most)
{
	json_open(data->json, '{');
	put_members(data, table, state, most);
	json_close(data->json, '}');
}

void page_data_table(struct page_data *data, const struct wr_table *table, const void *state,
		     size_t most)
{
	struct json *json = data->json;

	json_open(json, '{');
	// Each column's name, and whether its cells are texts.
	json_open(json_key(json, "columns"), '{');
	for (const struct wr_column *column = table->columns; column->name; column++)
		json_bool(json_key(json, column->name), column->type == WR_TYPE_TEXT);
	json_close(json, '}');
	put_members(data, table, state, most);
	json_close(json, '}');
}

static const char *kind_of(const struct wr_name_table *names, const struct wr_named_frame *frame)
{
	if (frame->remark)
		return "remark";
	if (frame->kernel)
		return "kernel";
	return !frame->named ? "nameless" : wr_frame_is_runtime(frame) ? "runtime" : "own";
}

/** Each is [label, binary, kind]. */
static void put_frames(struct page_data *data)
{
	struct json *json = data->json;

	json_open(json_key(json, "sites"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&data->frames); id++) {
		const struct wr_named_frame *frame =
			wr_name_table_frame(data->names, original(&data->frames, id));

		json_open(json, '[');
		json_number(json, page_data_text(data, frame->label));
		json_number(json, page_data_text(data, frame->binary));
		json_string(json, kind_of(data->names, frame));
		json_close(json, ']');
	}
	json_close(json, ']');
}

void page_data_end(struct page_data *data)
{
	struct json *json = data->json;

	json_number(json_key(json, "chains_left_out"), data->chains_left_out);
	// A caller's frame and a frame, in turn, from frame 1 on.
	json_open(json_key(json, "frames"), '[');
	for (uint32_t id = 1; id <= wr_pool_count(&data->links); id++)
		page_data_numbers(data, wr_pool_bytes(&data->links, id), 2);
	json_close(json, ']');
	put_frames(data);
	json_open(json_key(json, "texts"), '[');
	for (uint32_t id = 0; id <= wr_pool_count(&data->texts); id++)
		json_string(json, wr_name_table_text(data->names, original(&data->texts, id)));
	json_close(json, ']');

	wr_pool_free(&data->texts);
	wr_pool_free(&data->frames);
	wr_pool_free(&data->links);
	wr_vec_free(&data->chains_by_named_chain);
}
