/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/protobuf.h"

enum wire_type {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2,
};

void protobuf_item(protobuf *list, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		wr_vec_push(list, (uint8_t)(value | 0x80));
	wr_vec_push(list, (uint8_t)value);
}

void protobuf_number(protobuf *message, uint32_t field, uint64_t value)
{
	if (!value)
		return;
	protobuf_item(message, field << 3 | WIRE_NUMBER);
	protobuf_item(message, value);
}

void protobuf_bytes(protobuf *message, uint32_t field, const void *bytes, size_t size)
{
	protobuf_item(message, field << 3 | WIRE_BYTES);
	protobuf_item(message, size);
	if (!size)
		return;
	wr_vec_reserve(message, message->count + size);
	memcpy(message->data + message->count, bytes, size);
	message->count += size;
}

void protobuf_move(protobuf *message, uint32_t field, protobuf *part)
{
	protobuf_bytes(message, field, part->data, part->count);
	part->count = 0;
}
