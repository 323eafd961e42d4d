/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Names from MiniDebugInfo, as Fedora and Android leave it in a stripped binary: a small ELF file
 * in the section .gnu_debugdata, compressed with xz. It has the functions that are not exported.
 */
#include <lzma.h>

#include "stacks/symbols/elf_symbols.h"
#include "stacks/symbols/provider.h"

#define LARGEST_CONTENT (256 * WR_MIB)

/* NULL if it is damaged or too large. */
static char *decompress(struct wr_cursor packed, size_t *size)
{
	for (size_t room = wr_min(8 * packed.left, LARGEST_CONTENT);;
	     room = wr_min(4 * room, LARGEST_CONTENT)) {
		uint8_t *bytes = wr_alloc(room, 1);
		uint64_t most_memory = LARGEST_CONTENT;
		size_t taken = 0;

		*size = 0;

		const lzma_ret result = lzma_stream_buffer_decode(
			&most_memory, 0, NULL, packed.at, &taken, packed.left, bytes, size, room);

		if (result == LZMA_OK)
			return (char *)bytes;
		free(bytes);
		if (result == LZMA_MEM_ERROR)
			wr_out_of_memory();
		if (result != LZMA_BUF_ERROR || room == LARGEST_CONTENT)
			return NULL;
	}
}

static struct wr_symbol_reading read_section(struct wr_symbol_query *query,
					     struct wr_symbols *table)
{
	const struct wr_image *image = wr_binary_image(query->context->binaries, query->binary);
	const struct wr_cursor packed =
		image ? wr_image_section_bytes(image, ".gnu_debugdata", NULL)
		      : (struct wr_cursor){ 0 };
	size_t size;
	char *bytes = packed.left ? decompress(packed, &size) : NULL;

	if (!bytes || !(query->kept = wr_image_of_bytes(bytes, size, image->path)))
		return (struct wr_symbol_reading){ image ? WR_PROBLEM_NO_SYMBOLS
							 : query->binary->file.problem };
	wr_elf_symbols_read(query->kept, query->kind, table);
	return (struct wr_symbol_reading){ 0 };
}

static void release(void *image)
{
	wr_image_close(image);
}

const struct wr_provider wr_mini_debug_info_provider = {
	.serves = WR_SERVES(WR_BINARY_FILE),
	.has_variables = true,
	.read = read_section,
	.release = release,
};
