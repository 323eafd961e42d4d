/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/pprof.h"

#include <inttypes.h>
#include <zlib.h>

#include "formats/protobuf.h"
#include "formats/safe.h"

/* The field numbers of profile.proto, a message to a line or two. */
// clang-format off
enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE = 2, PROFILE_MAPPING = 3, PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5, PROFILE_STRING = 6, PROFILE_DURATION = 10, PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12, PROFILE_COMMENT = 13, PROFILE_DEFAULT_SAMPLE_TYPE = 14,
	TYPE_NAME = 1, TYPE_UNIT = 2,
	SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3,
	LABEL_KEY = 1, LABEL_STRING = 2,
	MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_BUILD_ID = 6, MAPPING_HAS_FUNCTIONS = 7,
	LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4,
	LINE_FUNCTION = 1, LINE_NUMBER = 2,
	FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4,
};
// clang-format on

enum {
	CHUNK_SIZE = 1 << 16,
	/** The largest window, and a gzip header. */
	GZIP_WINDOW_BITS = 15 + 16,
	GZIP_MEMORY_LEVEL = 8,
};

struct profile {
	FILE *out;
	struct wr_name_table *names;
	z_stream gzip;
	/** The fields that are still to be compressed; one of them; and a part of that one. */
	protobuf pending, message, part;
	/** A pool's numbers are the profile's: strings start at 0 with "", and the others at 1. */
	struct wr_pool strings, mappings, functions;
	/** By frame, whose number is also its location's. */
	WR_VEC(bool) located;
};

static void compress_pending(struct profile *profile, int flush)
{
	z_stream *gzip = &profile->gzip;
	uint8_t chunk[CHUNK_SIZE];

	gzip->next_in = profile->pending.data;
	gzip->avail_in = (uInt)profile->pending.count;
	do {
		gzip->next_out = chunk;
		gzip->avail_out = sizeof(chunk);
		deflate(gzip, flush);
		fwrite_unlocked(chunk, 1, sizeof(chunk) - gzip->avail_out, profile->out);
	} while (!gzip->avail_out);
	profile->pending.count = 0;
}

/** Fields may come in any order, so each thing is written when it is first needed. */
static void end_message(struct profile *profile, uint32_t field)
{
	protobuf_move(&profile->pending, field, &profile->message);
	if (profile->pending.count >= CHUNK_SIZE)
		compress_pending(profile, Z_NO_FLUSH);
}

static uint32_t string_of(struct profile *profile, const char *text)
{
	const uint32_t known = wr_pool_count(&profile->strings);
	const uint32_t id = wr_intern_text(&profile->strings, text);

	if (id > known) {
		WR_AUTO_FREE char *safe = safe_copy(text, "");

		protobuf_bytes(&profile->pending, PROFILE_STRING, safe, strlen(safe));
	}
	return id;
}

static void put_text(struct profile *profile, uint32_t field, uint32_t text)
{
	protobuf_number(&profile->message, field,
			string_of(profile, wr_name_table_text(profile->names, text)));
}

static uint32_t mapping_of(struct profile *profile, const struct wr_named_frame *frame)
{
	if (!frame->binary)
		return 0;

	const uint32_t key[] = { frame->binary, frame->build_id };
	const uint32_t known = wr_pool_count(&profile->mappings);
	const uint32_t id = wr_intern(&profile->mappings, key, sizeof(key));

	if (id > known) {
		protobuf_number(&profile->message, MAPPING_ID, id);
		put_text(profile, MAPPING_FILE, frame->binary);
		put_text(profile, MAPPING_BUILD_ID, frame->build_id);
		// Sites have no addresses, so no reader should try to name them again.
		protobuf_number(&profile->message, MAPPING_HAS_FUNCTIONS, true);
		end_message(profile, PROFILE_MAPPING);
	}
	return id;
}

static uint32_t function_of(struct profile *profile, const struct wr_named_frame *frame)
{
	const uint32_t key[] = { frame->function, frame->source };
	const uint32_t known = wr_pool_count(&profile->functions);
	const uint32_t id = wr_intern(&profile->functions, key, sizeof(key));

	if (id > known) {
		protobuf_number(&profile->message, FUNCTION_ID, id);
		put_text(profile, FUNCTION_NAME, frame->function);
		put_text(profile, FUNCTION_FILE, frame->source);
		end_message(profile, PROFILE_FUNCTION);
	}
	return id;
}

static void locate(struct profile *profile, uint32_t id)
{
	bool *located = wr_vec_at(&profile->located, id);

	if (*located)
		return;
	*located = true;

	const struct wr_named_frame *frame = wr_name_table_frame(profile->names, id);
	const uint32_t mapping = mapping_of(profile, frame), function = function_of(profile, frame);

	protobuf_number(&profile->message, LOCATION_ID, id);
	protobuf_number(&profile->message, LOCATION_MAPPING, mapping);
	protobuf_number(&profile->part, LINE_FUNCTION, function);
	protobuf_number(&profile->part, LINE_NUMBER, frame->line);
	protobuf_move(&profile->message, LOCATION_LINE, &profile->part);
	end_message(profile, PROFILE_LOCATION);
}

static void put_label(struct profile *profile, const char *key, const char *value)
{
	if (!*value)
		return;
	protobuf_number(&profile->part, LABEL_KEY, string_of(profile, key));
	protobuf_number(&profile->part, LABEL_STRING, string_of(profile, value));
	protobuf_move(&profile->message, SAMPLE_LABEL, &profile->part);
}

/** As a string, because pprof takes a numeric label for a quantity, and rounds it. */
static void put_id_label(struct profile *profile, const char *key, int32_t id)
{
	char digits[12];

	snprintf(digits, sizeof(digits), "%" PRId32, id);
	put_label(profile, key, id < 0 ? "" : digits);
}

static void put_sample(struct profile *profile, const struct wr_report_row *row)
{
	struct wr_name_table *names = profile->names;
	const struct wr_report_key *key = &row->key;
	const uint32_t id = wr_report_named_chain(names, key);
	const struct wr_named_chain named_chain =
		wr_name_table_chain(names, id ? id : wr_name_table_no_chain(names, 0));

	for (size_t i = 0; i < named_chain.count; i++)
		locate(profile, named_chain.frames[i]);
	for (size_t i = named_chain.count; i--;)
		protobuf_item(&profile->part, named_chain.frames[i]);
	protobuf_move(&profile->message, SAMPLE_LOCATIONS, &profile->part);
	protobuf_item(&profile->part, row->stats.count);
	protobuf_item(&profile->part, row->stats.total);
	protobuf_move(&profile->message, SAMPLE_VALUES, &profile->part);
	put_label(profile, "thread", wr_name_table_text(names, key->who.comm));
	put_id_label(profile, "pid", key->who.pid);
	put_id_label(profile, "tid", key->who.tid);
	put_label(profile, "state", wr_state_name(key->state));
	put_label(profile, "bound", wr_bound_name(key->bound));
	put_label(profile, "syscall", wr_name_table_text(names, key->syscall_name));
	end_message(profile, PROFILE_SAMPLE);
}

static void put_type(struct profile *profile, uint32_t field, const char *name, const char *unit)
{
	protobuf_number(&profile->message, TYPE_NAME, string_of(profile, name));
	protobuf_number(&profile->message, TYPE_UNIT, string_of(profile, unit));
	end_message(profile, field);
}

/** Readers take the first mapping for the program's. */
static void map_program(struct profile *profile, const struct wr_report *report)
{
	wr_vec_each(row, &report->rows) {
		const struct wr_named_frame *caller =
			wr_name_table_caller(profile->names, row->key.named_chain);

		if (caller && !wr_frame_is_runtime(caller) && mapping_of(profile, caller))
			return;
	}
}

static void free_profile(struct profile *profile)
{
	deflateEnd(&profile->gzip);
	wr_vec_free(&profile->pending);
	wr_vec_free(&profile->message);
	wr_vec_free(&profile->part);
	wr_pool_free(&profile->strings);
	wr_pool_free(&profile->mappings);
	wr_pool_free(&profile->functions);
	wr_vec_free(&profile->located);
}

void write_pprof(FILE *out, struct wr_name_table *names, const struct wr_report *report,
		 uint64_t length, const struct wr_pool *warnings)
{
	struct profile profile = { out, names };

	if (deflateInit2(&profile.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		wr_out_of_memory();
	protobuf_bytes(&profile.pending, PROFILE_STRING, "", 0);
	put_type(&profile, PROFILE_SAMPLE_TYPE, "contentions", "count");
	put_type(&profile, PROFILE_SAMPLE_TYPE, "delay", "nanoseconds");
	put_type(&profile, PROFILE_PERIOD_TYPE, "contentions", "count");
	protobuf_number(&profile.pending, PROFILE_PERIOD, 1);
	protobuf_number(&profile.pending, PROFILE_DEFAULT_SAMPLE_TYPE,
			string_of(&profile, "delay"));
	protobuf_number(&profile.pending, PROFILE_DURATION, length);
	for (uint32_t i = 1; i <= wr_pool_count(warnings); i++)
		protobuf_number(&profile.pending, PROFILE_COMMENT,
				string_of(&profile, wr_pool_text(warnings, i)));
	map_program(&profile, report);
	wr_vec_each(row, &report->rows)
		put_sample(&profile, row);
	compress_pending(&profile, Z_FINISH);
	free_profile(&profile);
}
