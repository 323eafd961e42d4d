/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A tracepoint's fields, found once in the recording's own format text and then read by place. */
#pragma once

#include "base/vec.h"
#include "model/event.h"

/** All zeroes is a field that is not there. */
struct wr_field {
	uint32_t offset, size;
	bool is_signed;
	/** It holds the place and length of its value, counted from the start or from itself. */
	bool dynamic, relative;
};

struct wr_format {
	char *name;
	/** The number that events of this format have as their config. */
	uint64_t id;
	/** In order, the common ones first. */
	WR_VEC(struct wr_named_field {
		char *name;
		struct wr_field field;
	}) fields;
};

/** False if the text is broken. Free the format either way. */
bool wr_format_parse(const char *text, uint8_t long_size, struct wr_format *format);
void wr_format_free(struct wr_format *format);
struct wr_field wr_format_field(const struct wr_format *format, const char *name);

/** A sample's RAW bytes. It is small enough to be passed in registers. */
struct wr_payload {
	const uint8_t *bytes;
	uint32_t size;
	bool swap;
};

/** A field that lies within the payload, as a number; 0 if it is not there. */
static inline uint64_t wr_field_number(const struct wr_field *field, struct wr_payload payload)
{
	const uint8_t *at = payload.bytes + field->offset;

	if (field->size == 4) {
		const uint32_t value = wr_load32(at, payload.swap);

		return field->is_signed ? (uint64_t)(int32_t)value : value;
	}
	if (field->size == 8)
		return wr_load64(at, payload.swap);
	if (field->size == 2)
		return wr_load16(at, payload.swap);
	return field->size == 1 ? *at : 0;
}

/** A field that lies within the payload, as bytes; none if they would not. */
static inline struct wr_text wr_field_bytes(const struct wr_field *field, struct wr_payload payload)
{
	size_t offset = field->offset, size = field->size;

	if (wr_unlikely(field->dynamic)) {
		const uint32_t place = (uint32_t)wr_field_number(field, payload);

		offset = (place & 0xffff) + (field->relative ? offset + size : 0);
		size = place >> 16;
		if (offset + size > payload.size)
			return (struct wr_text){ "", 0 };
	}
	return (struct wr_text){ (const char *)payload.bytes + offset, size };
}
