/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The containers: headers, attrs, features and compression around the records. */
#include <sys/stat.h>
#include <zstd.h>

#include "support/builder-internal.h"
#include "support/suite.h"

#define MAGIC UINT64_C(0x32454c4946524550)
#define FILE_HEADER_SIZE 104
/* Small and odd, so that records straddle the compressed ones. */
#define COMPRESSED_CHUNK 333
#define EVERY_CPU (-2)
#define NO_CPU (-1)

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_HOSTNAME = 3,
	FEATURE_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_CPUS = 7,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_FOLDER = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_END = 32,
};

enum attr_flag {
	FLAG_INHERIT = 1,
	FLAG_EXCLUDE_KERNEL = 5,
	FLAG_MMAP = 8,
	FLAG_COMM = 9,
	FLAG_FREQUENCY = 10,
	FLAG_TASK = 13,
	FLAG_SAMPLE_ID_ALL = 18,
	FLAG_NO_KERNEL_FRAMES = 21,
	FLAG_NO_USER_FRAMES = 22,
	FLAG_CONTEXT_SWITCH = 26,
	FLAG_WRITE_BACKWARD = 27,
};

static void put_attr_flags(const struct builder *b, struct bytes *out, const struct event *event)
{
	const bool first = event == b->events.data;
	const bool flags[64] = {
		[FLAG_INHERIT] = true,
		[FLAG_EXCLUDE_KERNEL] = event->exclude_kernel,
		[FLAG_NO_KERNEL_FRAMES] = event->no_kernel_frames,
		[FLAG_NO_USER_FRAMES] = event->no_user_frames,
		[FLAG_MMAP] = first,
		[FLAG_COMM] = first,
		[FLAG_FREQUENCY] = event->frequency != 0,
		[FLAG_TASK] = first,
		[FLAG_SAMPLE_ID_ALL] = !event->no_sample_id_all,
		[FLAG_CONTEXT_SWITCH] = first && b->setup.switch_events,
		[FLAG_WRITE_BACKWARD] = b->backward,
	};
	uint8_t bytes[8] = { 0 };

	/* They are C bit fields, which a big-endian compiler fills from the top of each byte. */
	for (size_t i = 0; i < WR_COUNT(flags); i++)
		if (flags[i])
			bytes[i / 8] |= (uint8_t)(out->big_endian ? 0x80 >> i % 8 : 1 << i % 8);
	put_bytes(out, bytes, sizeof(bytes));
}

static void put_attr(const struct builder *b, struct bytes *out, const struct event *event)
{
	const size_t end = out->count + b->setup.attr_size;

	put32(out, event->type);
	put32(out, (uint32_t)b->setup.attr_size);
	put64(out, event->config);
	put64(out, event->frequency ?: !event->counts_only);
	put64(out, event->sample_type);
	put64(out, event->read_format);
	put_attr_flags(b, out, event);
	put_zeroes(out, 24);
	put64(out, event->branch_sample_type);
	put64(out, event->user_regs);
	put32(out, event->stack_size);
	put32(out, 0);
	put64(out, event->interrupt_regs);
	put_zeroes(out, wr_minus(end, out->count));
	out->count = end;
}

static void put_event_ids(const struct builder *b, struct bytes *out, size_t event)
{
	for (uint32_t cpu = 0; cpu < b->setup.cpus; cpu++)
		put64(out, event_id(b, event, cpu));
}

static void put_counted_text(struct bytes *out, const char *text)
{
	put32(out, (uint32_t)(strlen(text) + 1 + padding(strlen(text) + 1, 64)));
	put_text(out, text, 64);
}

static void put_cmdline(struct bytes *out, const char *cmdline)
{
	const size_t start = out->count;
	uint32_t count = 0;

	put32(out, 0);
	for (char *rest = text("%s", cmdline); rest; count++)
		put_counted_text(out, strsep(&rest, " "));
	set_number(out, start, count, 4);
}

static void put_event_descriptions(const struct builder *b, struct bytes *out)
{
	put32(out, (uint32_t)b->events.count);
	put32(out, (uint32_t)b->setup.attr_size);
	for (size_t i = 0; i < b->events.count; i++) {
		put_attr(b, out, &b->events.data[i]);
		put32(out, b->setup.cpus);
		put_counted_text(out, b->events.data[i].name);
		put_event_ids(b, out, i);
	}
}

/* Empty if the recording does not have that feature. */
static struct bytes feature_content(const struct builder *b, enum feature feature)
{
	static const uint32_t zstd_settings[] = { 0, 1, 1, 4, 528384 };
	struct bytes out = new_bytes(b);

	switch (feature) {
	case FEATURE_TRACING_DATA:
		put_tracing_data(b, &out);
		break;
	case FEATURE_HOSTNAME:
		put_counted_text(&out, b->setup.hostname);
		break;
	case FEATURE_RELEASE:
		put_counted_text(&out, b->setup.release);
		break;
	case FEATURE_ARCH:
		put_counted_text(&out, b->setup.arch);
		break;
	case FEATURE_CPUS:
		put32(&out, b->setup.cpus);
		put32(&out, b->setup.cpus);
		break;
	case FEATURE_CMDLINE:
		put_cmdline(&out, b->setup.cmdline);
		break;
	case FEATURE_EVENT_DESC:
		put_event_descriptions(b, &out);
		break;
	case FEATURE_FOLDER:
		if (b->setup.container == CONTAINER_FOLDER)
			put64(&out, 1);
		break;
	case FEATURE_COMPRESSED:
		for (size_t i = 0; b->setup.compression && i < WR_COUNT(zstd_settings); i++)
			put32(&out, zstd_settings[i]);
		break;
	default:
		break;
	}
	return out;
}

/* Empty `plain` into compressed records. The stream is flushed, but never ended. */
static void put_compressed(struct bytes *out, ZSTD_CCtx *stream, enum compression type,
			   struct bytes *plain)
{
	for (size_t done = 0; done < plain->count; done += COMPRESSED_CHUNK) {
		uint8_t packed[ZSTD_COMPRESSBOUND(COMPRESSED_CHUNK)];
		ZSTD_inBuffer from = { plain->data + done,
				       wr_min(COMPRESSED_CHUNK, plain->count - done) };
		ZSTD_outBuffer to = { packed, sizeof(packed) };

		if (ZSTD_compressStream2(stream, &to, &from, ZSTD_e_flush) != 0)
			ck_abort_msg("zstd did not flush");
		const size_t pad = type == COMPRESSED2 ? padding(to.pos, 8) : 0;
		put_header(out, type, 0, (type == COMPRESSED2 ? 8 : 0) + to.pos + pad);
		if (type == COMPRESSED2)
			put64(out, to.pos);
		put_bytes(out, packed, to.pos);
		put_zeroes(out, pad);
	}
	wr_vec_free(plain);
}

/* The records of one CPU's buffer, of EVERY_CPU, or those that perf made itself (NO_CPU). */
static void put_records(const struct builder *b, struct bytes *out, int32_t cpu)
{
	ZSTD_CCtx *stream = ZSTD_createCCtx();
	struct bytes plain = new_bytes(b);

	wr_vec_each(record, &b->records) {
		const bool compress = b->setup.compression && record->time;

		if (cpu != EVERY_CPU && cpu != (record->time ? record->cpu : NO_CPU))
			continue;
		if (!compress)
			put_compressed(out, stream, b->setup.compression, &plain);
		put_bytes(compress ? &plain : out, b->data.data + record->offset, record->size);
	}
	put_compressed(out, stream, b->setup.compression, &plain);
	ZSTD_freeCCtx(stream);
}

static void put_pipe(const struct builder *b, struct bytes *out)
{
	put64(out, MAGIC);
	put64(out, 16);
	for (size_t i = 0; i < b->events.count; i++) {
		put_header(out, RECORD_ATTR, 0, b->setup.attr_size + (size_t)b->setup.cpus * 8);
		put_attr(b, out, &b->events.data[i]);
		put_event_ids(b, out, i);
	}
	for (enum feature feature = FEATURE_HOSTNAME; feature <= FEATURE_END; feature++) {
		struct bytes content = feature_content(b, feature);

		if (!content.count && feature != FEATURE_END)
			continue;
		put_header(out, RECORD_FEATURE, 0, 8 + content.count);
		put64(out, feature);
		put_and_free(out, &content);
	}
	struct bytes formats = feature_content(b, FEATURE_TRACING_DATA);
	if (formats.count) {
		put_zeroes(&formats, padding(formats.count, 8));
		put_header(out, RECORD_TRACING_DATA, 0, 4);
		put32(out, (uint32_t)formats.count);
		put_and_free(out, &formats);
	}
	put_records(b, out, EVERY_CPU);
}

/* Fill in the offset and size, at `entry`, of what was written from `start` on. */
static void set_section(struct bytes *out, size_t entry, size_t start)
{
	set_number(out, entry, start, 8);
	set_number(out, entry + 8, out->count - start, 8);
}

/* Returns the bitmap. */
static uint32_t put_features(const struct builder *b, struct bytes *out)
{
	struct bytes contents[FEATURE_END];
	size_t entry = out->count;
	uint32_t bitmap = 0;

	for (enum feature feature = 0; feature < FEATURE_END; feature++) {
		contents[feature] = feature_content(b, feature);
		if (contents[feature].count) {
			bitmap |= 1U << feature;
			put_zeroes(out, 16);
		}
	}
	for (enum feature feature = 0; feature < FEATURE_END; feature++) {
		const size_t start = out->count;

		if (!contents[feature].count)
			continue;
		put_and_free(out, &contents[feature]);
		set_section(out, entry, start);
		entry += 16;
	}
	return bitmap;
}

static void put_file(const struct builder *b, struct bytes *out)
{
	enum {
		ATTRS_AT = 24,
		DATA_AT = 40,
		BITMAP_AT = 72
	};
	const size_t ids_size = (size_t)b->setup.cpus * 8;

	if (b->setup.container == CONTAINER_PERFFILE)
		put_bytes(out, "PERFFILE", 8);
	else
		put64(out, MAGIC);
	put64(out, FILE_HEADER_SIZE);
	put64(out, b->setup.attr_size + 16);
	put_zeroes(out, FILE_HEADER_SIZE - out->count);
	for (size_t i = 0; i < b->events.count; i++)
		put_event_ids(b, out, i);

	const size_t attrs = out->count;
	for (size_t i = 0; i < b->events.count; i++) {
		put_attr(b, out, &b->events.data[i]);
		put64(out, FILE_HEADER_SIZE + i * ids_size);
		put64(out, ids_size);
	}
	set_section(out, ATTRS_AT, attrs);

	const size_t data = out->count;
	put_records(b, out, b->setup.container == CONTAINER_FOLDER ? NO_CPU : EVERY_CPU);
	set_section(out, DATA_AT, data);

	const size_t data_end = out->count;
	const uint32_t bitmap = put_features(b, out);
	set_number(out, BITMAP_AT, bitmap, b->setup.kernel_32bit ? 4 : 8);
	if (b->setup.container == CONTAINER_KILLED) {
		set_number(out, DATA_AT + 8, 0, 8);
		out->count = data_end;
	}
}

static void write_and_free(const char *path, struct bytes *content)
{
	write_file(path, content->data, content->count);
	wr_vec_free(content);
}

static void save_kallsyms(const struct builder *b)
{
	const uint32_t count = wr_pool_count(&b->kernel_functions);
	WR_AUTO_FREE char *lines = wr_format("%" PRIx64 " T _text\n", kernel_address(b, 0));

	for (uint32_t i = 1; i <= count; i++)
		wr_append(&lines, "%" PRIx64 " T %s\n", kernel_address(b, i),
			  wr_pool_text(&b->kernel_functions, i));
	wr_append(&lines, "%" PRIx64 " T _etext\n", kernel_address(b, count + 1));
	write_file("kallsyms", lines, strlen(lines));
}

const char *save(struct builder *b, const char *path)
{
	struct bytes out = new_bytes(b);

	save_kallsyms(b);
	if (b->setup.container == CONTAINER_PIPE)
		put_pipe(b, &out);
	else
		put_file(b, &out);
	if (b->setup.container != CONTAINER_FOLDER) {
		write_and_free(path, &out);
		return path;
	}
	ck_assert(mkdir(path, 0700) == 0);
	write_and_free(text("%s/data", path), &out);
	for (int32_t cpu = 0; cpu < (int32_t)b->setup.cpus; cpu++) {
		put_records(b, &out, cpu);
		write_and_free(text("%s/data.%d", path, cpu), &out);
	}
	return path;
}
