/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/lines.h"

#include <dwarf.h>

enum {
	DEEPEST_SCOPE = 256
};

static int by_start(const void *a, const void *b)
{
	return wr_compare(((const struct wr_unit_range *)a)->start,
			  ((const struct wr_unit_range *)b)->start);
}

void wr_line_index_init(struct wr_line_index *index, const struct wr_folders *folders,
			struct wr_image *image)
{
	Dwarf_Addr base, start, end;
	Dwarf_Die unit;
	uint8_t type;

	if (!image || !wr_image_has_debug_section(image, "info") ||
	    !(index->dwarf = wr_image_dwarf(image)))
		return;
	index->shared = wr_find_shared_debug_file(folders, image);
	if (index->shared)
		dwarf_setalt(index->dwarf, wr_image_dwarf(index->shared));

	for (Dwarf_CU *cu = NULL;
	     !WR_WATCH_MEMORY(dwarf_get_units(index->dwarf, cu, &cu, NULL, &type, &unit, NULL));) {
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		// The linker moves the code that it discards to address 0.
		for (ptrdiff_t at = 0;
		     (at = WR_WATCH_MEMORY(dwarf_ranges(&unit, at, &base, &start, &end))) > 0;)
			if (start && start < end)
				wr_vec_push(&index->ranges,
					    (struct wr_unit_range){ start, end, unit });
	}
	wr_vec_sort(&index->ranges, by_start);
}

void wr_line_index_deinit(struct wr_line_index *index)
{
	wr_image_close(index->shared);
	wr_vec_free(&index->ranges);
}

static int against_range(const void *key, const void *item)
{
	const uint64_t address = *(const uint64_t *)key;
	const struct wr_unit_range *range = item;

	return address < range->start ? -1 : address >= range->end;
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static const char *name_of(Dwarf_Die *die)
{
	static const unsigned names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	Dwarf_Attribute attribute;
	const char *name = NULL;

	for (size_t i = 0; i < WR_COUNT(names) && !name; i++)
		name = dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));
	return name;
}

/* An inlined call tells where its caller is, and opens a place for the callee. */
static void add_call(Dwarf_Die *call, struct wr_line_places *places)
{
	struct wr_line_place *caller = &places->all[places->count - 1];
	const char *name = name_of(call);
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (!name || places->count == WR_COUNT(places->all))
		return;
	if (dwarf_diecu(call, &unit, NULL, NULL) && !dwarf_getsrcfiles(&unit, &files, NULL))
		caller->file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
	caller->line = (uint32_t)number_of(call, DW_AT_call_line);
	places->all[places->count++] = (struct wr_line_place){ name };
}

/* Whether it has no code of its own, but may hold functions. */
static bool is_container(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
	       tag == DW_TAG_structure_type;
}

/* libdw's own search does not look into namespaces, where Rust and Clang put functions. */
static bool descend(Dwarf_Die *parent, uint64_t address, unsigned depth,
		    struct wr_line_places *places)
{
	Dwarf_Die die;

	if (depth == DEEPEST_SCOPE || dwarf_child(parent, &die))
		return false;
	do {
		const int tag = dwarf_tag(&die);

		if (is_container(tag)) {
			if (descend(&die, address, depth + 1, places))
				return true;
		} else if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
			    tag == DW_TAG_lexical_block) &&
			   dwarf_haspc(&die, address) > 0) {
			if (tag == DW_TAG_inlined_subroutine)
				add_call(&die, places);
			descend(&die, address, depth + 1, places);
			return true;
		}
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

/* With split debug info, a unit is a skeleton, and its functions are in a .dwo file. */
static bool find_scopes(Dwarf_Die *unit, Dwarf_Die *ret)
{
	uint8_t type = DW_UT_compile;
	Dwarf_Die split = { 0 };

	WR_WATCH_MEMORY(dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL));
	*ret = type == DW_UT_skeleton && split.addr ? split : *unit;
	return type != DW_UT_skeleton || split.addr || dwarf_haschildren(unit) > 0;
}

void wr_lines_find(const struct wr_line_index *index, uint64_t address, struct wr_line_places *ret)
{
	const struct wr_unit_range *range =
		index->ranges.count ? bsearch(&address, index->ranges.data, index->ranges.count,
					      sizeof(*range), against_range)
				    : NULL;

	ret->all[0] = (struct wr_line_place){ 0 };
	ret->count = 1;
	ret->lacks_split_unit = false;
	if (!range)
		return;

	Dwarf_Die unit = range->unit, scopes;
	Dwarf_Line *line = WR_WATCH_MEMORY(dwarf_getsrc_die(&unit, address));
	int number;

	// Without its inlined calls, the line would be taken for one of the outer function's.
	if (!find_scopes(&unit, &scopes)) {
		ret->lacks_split_unit = true;
		return;
	}
	WR_WATCH_MEMORY(descend(&scopes, address, 0, ret));
	if (line && !dwarf_lineno(line, &number) && number > 0) {
		ret->all[ret->count - 1].file = dwarf_linesrc(line, NULL, NULL);
		ret->all[ret->count - 1].line = (uint32_t)number;
	}
}
