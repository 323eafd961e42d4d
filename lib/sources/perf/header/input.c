/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/header/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "sources/perf/header/limits.h"

#define MAPPED_BLOCK_SIZE (8 * WR_MIB)
#define HEAP_BLOCK_SIZE (WR_MIB / 2)
/** Mappings start at a multiple of this, so that the kernel can map large pages in one step. */
#define MAPPING_ALIGNMENT (2 * WR_MIB)

void wr_block_release(struct wr_block *block)
{
	if (!block || --block->references)
		return;
	if (block->mapped)
		munmap(block->bytes, block->size);
	free(block);
}

static void move_window(struct wr_window *window, struct wr_block *block, size_t offset)
{
	block->references = 1;
	wr_block_release(window->block);
	window->block = block;
	window->at = block->bytes + offset;
}

uint8_t *wr_window_room(struct wr_window *window, size_t *size)
{
	struct wr_block *block = window->block;

	if (!block || block->mapped || window->at + window->left == block->bytes + block->size) {
		block = wr_realloc(NULL, 1, sizeof(*block) + HEAP_BLOCK_SIZE);
		*block = (struct wr_block){ (uint8_t *)(block + 1), HEAP_BLOCK_SIZE };
		if (window->left)
			memcpy(block->bytes, window->at, window->left);
		move_window(window, block, 0);
	}

	const size_t used = (size_t)(window->at - block->bytes) + window->left;

	*size = block->size - used;
	return block->bytes + used;
}

void wr_window_free(struct wr_window *window)
{
	wr_block_release(window->block);
	*window = (struct wr_window){ 0 };
}

struct wr_error *wr_input_open(struct wr_input *input, const char *path, int fd)
{
	const bool standard = wr_equal(path, "-");
	struct stat status;

	input->path = !standard            ? wr_strdup(path)
		      : fd == STDIN_FILENO ? wr_strdup("standard input")
					   : wr_format("descriptor %d", fd);
	input->fd = standard ? fcntl(fd, F_DUPFD_CLOEXEC, 3)
			     : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	input->is_open = input->fd >= 0;
	if (!input->is_open || fstat(input->fd, &status) < 0) {
		wr_check_memory(errno);

		const char *remedy = errno == ENOENT
					     ? "name a recording, or make one with "
					       "`waitreport record -- COMMAND` or with perf record"
				     : errno == EACCES ? "perf makes files private, so chown it or "
							 "run as its owner"
						       : "check the path";

		return wr_error_create("cannot open %s: %s; %s", input->path, strerror(errno),
				       remedy);
	}
	if (isatty(input->fd))
		return wr_error_create("%s is a terminal; name a recording, or pipe one in with "
				       "`perf record -o - ... | waitreport -`",
				       input->path);
	input->seekable = S_ISREG(status.st_mode) && status.st_size > 0;
	input->keep_open = standard || !input->seekable;
	input->size = input->end = input->seekable ? (uint64_t)status.st_size : UINT64_MAX;
	return NULL;
}

static void close_fd(struct wr_input *input)
{
	if (input->is_open)
		close(input->fd);
	input->is_open = false;
}

void wr_input_replace(struct wr_input *input, int fd, uint64_t size)
{
	close_fd(input);
	input->fd = fd;
	input->is_open = input->seekable = input->keep_open = true;
	input->size = size;
	wr_input_seek(input, 0, size);
}

void wr_input_rest(struct wr_input *input)
{
	if (input->seekable)
		wr_input_seek(input, wr_input_offset(input), input->end);
	if (!input->keep_open)
		close_fd(input);
}

void wr_input_close(struct wr_input *input)
{
	close_fd(input);
	wr_window_free(&input->window);
	free(input->path);
	input->path = NULL;
}

static bool wake(struct wr_input *input)
{
	if (!input->is_open) {
		input->fd = wr_open_regular(input->path);
		input->is_open = input->fd >= 0;
		input->problem = input->is_open ? 0 : errno;
		wr_check_memory(input->problem);
	}
	return input->is_open;
}

static bool map_more(struct wr_input *input)
{
	const uint64_t offset = wr_input_offset(input), start = offset - offset % MAPPING_ALIGNMENT;
	const size_t size = wr_min(MAPPED_BLOCK_SIZE, input->end - start);
	struct wr_block *block = wr_new(struct wr_block);
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, input->fd, (off_t)start);

	if (bytes == MAP_FAILED) {
		free(block);
		return false;
	}
	*block = (struct wr_block){ .bytes = bytes, .size = size, .mapped = true };
	move_window(&input->window, block, offset - start);
	input->next = start + size;
	input->window.left = input->next - offset;
	return true;
}

static ssize_t read_some(const struct wr_input *input, uint8_t *into, size_t size, uint64_t offset)
{
	ssize_t got;

	do {
		got = input->seekable ? pread(input->fd, into, size, (off_t)offset)
				      : read(input->fd, into, size);
	} while (got < 0 && errno == EINTR);
	if (got < 0)
		wr_check_memory(errno);
	return got;
}

static bool read_more(struct wr_input *input)
{
	size_t size;
	uint8_t *room = wr_window_room(&input->window, &size);
	const ssize_t got =
		read_some(input, room, wr_min(size, input->end - input->next), input->next);

	if (got <= 0) {
		input->problem = got < 0 ? errno : 0;
		input->end = input->next;
		return false;
	}
	input->window.left += (size_t)got;
	input->next += (size_t)got;
	return true;
}

bool wr_input_need(struct wr_input *input, size_t size)
{
	while (input->window.left < size) {
		if (input->next >= input->end || !wake(input))
			return false;
		// Some file systems cannot map files.
		if (!(input->seekable && map_more(input)) && !read_more(input))
			return false;
	}
	return true;
}

bool wr_input_take(struct wr_input *input, uint8_t *into, uint64_t size)
{
	while (size && wr_input_need(input, 1)) {
		const size_t part = wr_min(size, input->window.left);

		if (into)
			into = mempcpy(into, input->window.at, part);
		wr_window_skip(&input->window, part);
		size -= part;
	}
	return !size;
}

void wr_input_seek(struct wr_input *input, uint64_t start, uint64_t end)
{
	wr_window_free(&input->window);
	input->end = wr_min(end, input->size);
	input->next = wr_min(start, input->end);
}

uint8_t *wr_input_section(struct wr_input *input, uint64_t offset, uint64_t size)
{
	if (offset > input->size || size > input->size - offset || size > WR_MOST_SECTION_SIZE ||
	    !wake(input))
		return NULL;

	uint8_t *bytes = wr_realloc(NULL, size, 1);

	for (size_t done = 0; done < size;) {
		const ssize_t got = read_some(input, bytes + done, size - done, offset + done);

		if (got <= 0) {
			free(bytes);
			return NULL;
		}
		done += (size_t)got;
	}
	return bytes;
}
