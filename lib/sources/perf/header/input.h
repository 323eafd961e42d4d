/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Bytes from a file or a pipe, as a window that slides over blocks.
 *
 * A block is a mapped piece of a file, or memory that was read or decompressed into. Records are
 * never copied: whoever holds some keeps a reference to their block.
 */
#pragma once

#include "base/alloc.h"

struct wr_block {
	uint8_t *bytes;
	size_t size;
	size_t references;
	bool mapped;
};

/** NULL is allowed. */
void wr_block_release(struct wr_block *block);

/** The unread bytes of the current block. All zeroes is an empty window. */
struct wr_window {
	struct wr_block *block;
	const uint8_t *at;
	size_t left;
};

static inline void wr_window_skip(struct wr_window *window, size_t size)
{
	window->at += size;
	window->left -= size;
}

/** Ask for the start of a record. Large ones are mostly stack that nobody reads. */
static inline void wr_prefetch(uintptr_t record, size_t size)
{
	__builtin_prefetch((const void *)record);
	__builtin_prefetch((const void *)(record + 64));
	for (size_t offset = 128; offset < wr_min(size, 1024); offset += 128) {
		__builtin_prefetch((const void *)(record + offset));
		__builtin_prefetch((const void *)(record + offset + 64));
	}
}

/**
 * A walk from record to record waits for memory at each step. So on passing one, ask for as many
 * bytes `distance` further on; or if it is large, for where the next but one would be.
 */
static inline void wr_read_ahead(const uint8_t *record, size_t size, size_t distance)
{
	if (wr_unlikely(size > 1024))
		wr_prefetch((uintptr_t)record + 2 * size, 256);
	else
		wr_prefetch((uintptr_t)record + distance, size);
}

/** Room to write after the window's bytes, which may move to a new block first. */
uint8_t *wr_window_room(struct wr_window *window, size_t *size);
void wr_window_free(struct wr_window *window);

struct wr_input {
	/** For messages; also how a file is opened again, as a folder has more than we may hold. */
	char *path;
	bool is_open;
	int fd;
	/** A regular file: it has a size, and can be read anywhere and again. */
	bool seekable;
	bool keep_open;
	uint64_t size;
	struct wr_window window;
	/** The offset of the byte after the window's last, and where reading stops. */
	uint64_t next, end;
	/** errno of a failed read, else 0. */
	int problem;
};

/** Open a path, or a copy of `fd` for "-". Close the input even if this fails. */
struct wr_error *wr_input_open(struct wr_input *input, const char *path, int fd);
/** Go on with another, regular file, and own its descriptor. */
void wr_input_replace(struct wr_input *input, int fd, uint64_t size);
/** Give up the descriptor and the window until they are needed again. */
void wr_input_rest(struct wr_input *input);
void wr_input_close(struct wr_input *input);

static inline uint64_t wr_input_offset(const struct wr_input *input)
{
	return input->next - input->window.left;
}

/** Have at least `size` bytes, at most a record's, in the window. False if the input ends first. */
bool wr_input_need(struct wr_input *input, size_t size);
/** Copy the next bytes to `into`, or drop them if it is NULL. False if the input ends first. */
bool wr_input_take(struct wr_input *input, uint8_t *into, uint64_t size);
/** Of a seekable input: read from `start` to `end` next. */
void wr_input_seek(struct wr_input *input, uint64_t start, uint64_t end);
/** Of a seekable input: a copy of some bytes, to be freed. NULL if they are not all there. */
uint8_t *wr_input_section(struct wr_input *input, uint64_t offset, uint64_t size);
