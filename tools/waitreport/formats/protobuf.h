/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Writes Protocol Buffers, as far as profile.proto needs them: unsigned numbers and byte strings.
 *
 * protobuf-c would add a library and a code generator to the build, for two wire types. It also
 * packs only whole messages, and a profile is written a sample at a time.
 */
#pragma once

#include "base/vec.h"

/** An encoded message, or a packed list of numbers. All zeroes is an empty one. */
typedef WR_VEC(uint8_t) protobuf;

/** Add an item to a packed list. */
void protobuf_item(protobuf *list, uint64_t value);
/** Add a field. 0 is every number's default, and is left out. */
void protobuf_number(protobuf *message, uint32_t field, uint64_t value);
void protobuf_bytes(protobuf *message, uint32_t field, const void *bytes, size_t size);
/** Add a message or a packed list as a field, and empty it for its next use. */
void protobuf_move(protobuf *message, uint32_t field, protobuf *part);
