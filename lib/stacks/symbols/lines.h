/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Source lines and inlined calls, from a binary's DWARF.
 *
 * DWARF is divided into compilation units. An index leads from an address to its unit, and only
 * that unit is then searched.
 */
#pragma once

#include "stacks/binaries/finder.h"

enum {
	WR_MOST_INLINED = 64
};

/** A range of addresses whose code belongs to one compilation unit. */
struct wr_unit_range {
	uint64_t start, end;
	Dwarf_Die unit;
};

struct wr_line_index {
	Dwarf *dwarf;
	/** Holds the DWARF that this file shares with others, or NULL. */
	struct wr_image *shared;
	/** Not every compiler writes .debug_aranges, so this comes from the units themselves. */
	WR_VEC(struct wr_unit_range) ranges;
};

/** A place in one function. The strings live as long as the image. */
struct wr_line_place {
	/** As the linker would have it. NULL for the function that the others were inlined into. */
	const char *function;
	/** NULL and 0 if not known. */
	const char *file;
	uint32_t line;
};

struct wr_line_places {
	/** Outermost first: the real function, then what was inlined into it. At least one. */
	struct wr_line_place all[1 + WR_MOST_INLINED];
	size_t count;
	/** Nothing was found, because a .dwo file is missing. */
	bool lacks_split_unit;
};

/** `image` may be NULL or lack DWARF; the index then knows nothing. */
void wr_line_index_init(struct wr_line_index *index, const struct wr_folders *folders,
			struct wr_image *image);
void wr_line_index_deinit(struct wr_line_index *index);

void wr_lines_find(const struct wr_line_index *index, uint64_t address, struct wr_line_places *ret);
