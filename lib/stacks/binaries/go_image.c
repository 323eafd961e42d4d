/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where in an ELF file Go's table is, and from which address its functions count. */
#include "stacks/binaries/image.h"

enum {
	/** Among the words of the runtime's `moduledata`, whose first points at the table. */
	TEXT_IN_MODULE = 22
};

/* A C linker may have merged it into another section, where it is known by its header alone. */
static bool find_table(const struct wr_image *image, struct wr_go_table *table, uint64_t *address)
{
	if (wr_go_table_parse(wr_image_section_bytes(image, ".gopclntab", address), table) ||
	    wr_go_table_parse(wr_image_section_bytes(image, ".data.rel.ro.gopclntab", address),
			      table))
		return true;
	if (!wr_image_section_bytes(image, ".go.buildinfo", NULL).left)
		return false;
	for (struct wr_cursor rest = wr_image_section_bytes(image, ".data.rel.ro", address);
	     rest.left >= 8; wr_take(&rest, 8), *address += 8)
		if (wr_go_table_parse(rest, table))
			return true;
	return false;
}

/* Since Go 1.26 the table leaves that to the runtime's own description of the program. */
static uint64_t text_of_module(const struct wr_image *image, const struct wr_go_table *table,
			       uint64_t address)
{
	struct wr_cursor module = wr_image_section_bytes(image, ".go.module", NULL);
	const bool is_wide = table->word_size == 8;

	if ((is_wide ? wr_take64(&module) : wr_take32(&module)) != address)
		return 0;
	wr_take_array(&module, TEXT_IN_MODULE - 1, table->word_size);
	return is_wide ? wr_take64(&module) : wr_take32(&module);
}

const struct wr_go_table *wr_image_go_table(struct wr_image *image)
{
	struct wr_go_table *table = &image->go_table;
	uint64_t address = 0;

	if (!image->tried_go_table) {
		const bool is_found = find_table(image, table, &address);

		if (is_found && table->format > 16 && !table->text)
			table->text = text_of_module(image, table, address);
		if (!is_found || (table->format > 16 && !table->text))
			table->count = 0;
	}
	image->tried_go_table = true;
	return table->count ? table : NULL;
}
