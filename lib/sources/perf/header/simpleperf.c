/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What Android's simpleperf adds to the format: event names, symbols and oversized records. */
#include "sources/perf/header/limits.h"
#include "sources/perf/header/meta.h"

enum file_kind {
	KIND_KERNEL,
	KIND_MODULE,
	KIND_ELF,
	KIND_DEX,
};

/** Lines of "name,type,config". */
static void name_events(struct wr_meta *meta, const char *list)
{
	WR_AUTO_FREE char *lines = wr_strdup(list);
	char *rest = lines;

	for (size_t i = 0; rest && i < meta->attrs.list.count; i++) {
		char *line = strsep(&rest, "\n");

		if (!meta->attrs.list.data[i]->name)
			wr_attr_rename(meta->attrs.list.data[i], line, strcspn(line, ","));
	}
}

static bool read_properties(struct wr_meta *meta, struct wr_cursor bytes)
{
	while (bytes.left) {
		const char *key = wr_take_text(&bytes), *value = wr_take_text(&bytes);

		if (wr_equal(key, "event_type_info"))
			name_events(meta, value);
		else if (wr_equal(key, "system_wide_collection"))
			meta->options.system_wide |= wr_equal(value, "true");
	}
	return !bytes.failed;
}

static void add_symbol(struct wr_embedded_file *file, uint64_t address, uint64_t size,
		       const void *name, size_t most)
{
	wr_vec_reserve(&file->symbols, file->symbols.count + 1);
	wr_vec_push(&file->symbols,
		    (struct wr_embedded_symbol){ address, (uint32_t)size, wr_strndup(name, most) });
}

/** Only in ELF files do symbols have addresses other than those in the process. */
static void set_kind(struct wr_embedded_file *file, uint64_t kind)
{
	file->kernel = kind == KIND_KERNEL;
	file->has_text_offset |= kind == KIND_DEX;
}

static bool read_plain_file(struct wr_embedded_file *file, struct wr_cursor bytes)
{
	file->path = wr_strdup(wr_take_text(&bytes));

	const uint32_t kind = wr_take32(&bytes);

	file->text_address = wr_take64(&bytes);
	for (uint32_t count = wr_take32(&bytes); count && !bytes.failed; count--) {
		const uint64_t address = wr_take64(&bytes);
		const uint32_t size = wr_take32(&bytes);
		const char *name = wr_take_text(&bytes);

		add_symbol(file, address, size, name, strlen(name));
	}
	if (kind == KIND_ELF && bytes.left >= 8) {
		file->text_offset = wr_take64(&bytes);
		file->has_text_offset = true;
	}
	set_kind(file, kind);
	return !bytes.failed;
}

/** One field of a protocol buffer: a number, or bytes. These messages use no other kind. */
struct field {
	uint64_t tag, number;
	struct wr_cursor bytes;
};

static uint64_t take_varint(struct wr_cursor *bytes)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		const uint8_t byte = wr_take8(bytes);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return value;
}

static bool take_field(struct wr_cursor *message, struct field *field)
{
	enum {
		NUMBER = 0,
		BYTES = 2
	};

	if (!message->left)
		return false;

	const uint64_t key = take_varint(message);

	field->tag = key >> 3;
	field->number = take_varint(message);
	field->bytes = wr_take_cursor(message, (key & 7) == BYTES ? field->number : 0);
	message->failed |= (key & 7) != NUMBER && (key & 7) != BYTES;
	return !message->failed;
}

static void read_proto_symbol(struct wr_embedded_file *file, struct wr_cursor message)
{
	enum {
		ADDRESS = 1,
		SIZE,
		NAME,
		FIELDS
	};
	struct field fields[FIELDS] = { 0 }, field;

	while (take_field(&message, &field))
		if (field.tag < FIELDS)
			fields[field.tag] = field;
	if (fields[NAME].bytes.left)
		add_symbol(file, fields[ADDRESS].number, fields[SIZE].number, fields[NAME].bytes.at,
			   fields[NAME].bytes.left);
}

static bool read_proto_file(struct wr_embedded_file *file, struct wr_cursor message)
{
	enum {
		PATH = 1,
		KIND,
		TEXT_ADDRESS,
		SYMBOL,
		ELF_DETAILS = 6
	};
	uint64_t kind = KIND_KERNEL;
	struct field field, offset;

	while (take_field(&message, &field)) {
		if (field.tag == PATH && !file->path) {
			file->path = wr_strndup((const char *)field.bytes.at, field.bytes.left);
		} else if (field.tag == KIND) {
			kind = field.number;
		} else if (field.tag == TEXT_ADDRESS) {
			file->text_address = field.number;
		} else if (field.tag == SYMBOL) {
			read_proto_symbol(file, field.bytes);
		} else if (field.tag == ELF_DETAILS) {
			file->text_offset = take_field(&field.bytes, &offset) ? offset.number : 0;
			file->has_text_offset = true;
		}
	}
	if (!file->path)
		file->path = wr_strdup("");
	set_kind(file, kind);
	return !message.failed;
}

bool wr_simpleperf_read_feature(struct wr_meta *meta, uint64_t feature, struct wr_cursor bytes)
{
	bool sound = true;

	meta->simpleperf = true;
	if (feature == WR_FEATURE_SIMPLEPERF_META)
		return read_properties(meta, bytes);
	while (sound && bytes.left) {
		const struct wr_cursor entry = wr_take_cursor(&bytes, wr_take32(&bytes));

		if (!entry.left)
			return false;

		struct wr_embedded_file *file = wr_vec_add(&meta->machine.embedded_files);

		sound = feature == WR_FEATURE_SIMPLEPERF_FILES ? read_plain_file(file, entry)
							       : read_proto_file(file, entry);
	}
	return sound;
}

static bool read_whole_record(struct wr_meta *meta, uint32_t type, struct wr_cursor body)
{
	if (type == WR_SIMPLEPERF_EVENT_ID) {
		for (uint64_t count = wr_take64(&body); count && body.left >= 16; count--) {
			const uint64_t index = wr_take64(&body), id = wr_take64(&body);

			if (index < meta->attrs.list.count)
				wr_attrs_add_id(&meta->attrs, meta->attrs.list.data[index], id);
		}
		return true;
	}

	const struct wr_cursor content = wr_take_cursor(&body, wr_take32(&body));

	if (type == WR_SIMPLEPERF_TRACING_DATA || type == WR_PERF_TRACING_DATA)
		return wr_meta_read_tracing(meta, content);
	meta->simpleperf |= type == WR_SIMPLEPERF_KERNEL_SYMBOLS;
	if (type == WR_SIMPLEPERF_KERNEL_SYMBOLS && !meta->machine.kallsyms)
		meta->machine.kallsyms = wr_strndup((const char *)content.at, content.left);
	return type == WR_SIMPLEPERF_KERNEL_SYMBOLS;
}

bool wr_simpleperf_read_record(struct wr_meta *meta, uint32_t type, struct wr_cursor body)
{
	__typeof__(meta->split_record) *joined = &meta->split_record;

	if (type == WR_SIMPLEPERF_SPLIT) {
		if (!body.left || joined->count + body.left > WR_MOST_SECTION_SIZE)
			return false;
		wr_vec_reserve(joined, joined->count + body.left);
		memcpy(joined->data + joined->count, body.at, body.left);
		joined->count += body.left;
		return true;
	}
	if (type == WR_SIMPLEPERF_SPLIT_END) {
		if (!joined->count)
			return false;
		body = wr_cursor_over(joined->data, joined->count, body.swap);
		joined->count = 0;
		type = wr_take32(&body);
		wr_take32(&body); // size
	}
	return read_whole_record(meta, type, body);
}
