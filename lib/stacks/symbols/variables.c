/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/variables.h"

/* A binary's variables lie above its code, with at most this many mappings in between. */
enum {
	MOST_REGIONS_BETWEEN = 8
};

static bool is_loaded(const struct wr_image *image, uint64_t address)
{
	wr_vec_each(segment, &image->segments)
		if (address - segment->address < segment->memory_size)
			return true;
	return false;
}

static bool find_kept_variable(struct wr_namer *namer, const struct wr_kept_binary *kept,
			       uint64_t position, struct wr_datum *datum)
{
	const size_t after =
		wr_vec_first(variable, &kept->variables, variable->position > position);
	const struct wr_kept_variable *variable = after ? &kept->variables.data[after - 1] : NULL;

	if (!variable || position - variable->position >= variable->extent)
		return false;
	datum->symbol = wr_name_shown(namer, &(struct wr_symbol_name){ variable->symbol });
	datum->symbol_offset = position - variable->position;
	return true;
}

/* So that it can be kept with the recording. */
static void note_variable(struct wr_binary *binary, uint64_t position, const char *symbol,
			  uint64_t offset)
{
	if (!wr_map_get(&binary->variable_places, position - offset)) {
		wr_vec_push(&binary->variables,
			    (struct wr_kept_variable){ position - offset, 0, symbol });
		wr_map_set(&binary->variable_places, position - offset,
			   (uint32_t)binary->variables.count);
	}

	struct wr_kept_variable *variable =
		&binary->variables
			 .data[wr_map_get(&binary->variable_places, position - offset) - 1];

	variable->extent = wr_max(variable->extent, offset + 1);
}

/*
 * Look for the variable in the binary of a code region. False if the address is not in that binary.
 * Data mappings are seldom recorded and .bss is not in the file, so we go by where the code is.
 */
static bool find_variable(struct wr_namer *namer, const struct wr_region *code, uint64_t address,
			  struct wr_datum *datum)
{
	const uint64_t position = wr_region_offset(code, address);

	if (code->binary->kept && find_kept_variable(namer, code->binary->kept, position, datum))
		return true;

	const struct wr_image *image =
		wr_binary_image(namer->lookup->context.binaries, code->binary);
	uint64_t bias;

	if (!image || !wr_image_load_bias(image, code->start, code->end, code->offset, &bias) ||
	    !is_loaded(image, address - bias))
		return false;

	const struct wr_symbol_name name =
		wr_lookup_variable(namer->lookup, code->binary, address - bias);

	if (name.text)
		note_variable(code->binary, position, name.text, name.offset);
	datum->symbol = wr_name_shown(namer, &name);
	datum->symbol_offset = name.offset;
	return true;
}

struct wr_datum wr_describe_datum(struct wr_namer *namer, const struct wr_maps *maps,
				  uint64_t address)
{
	const struct wr_region *region = wr_maps_floor(maps, address);
	struct wr_datum datum = { 0 };

	if (region && region->shared && address < region->end) {
		datum.shared_object = region->binary->number;
		datum.shared_offset = wr_region_offset(region, address);
		return datum;
	}
	for (int i = 0; region && i <= MOST_REGIONS_BETWEEN; i++) {
		if (region->executable && find_variable(namer, region, address, &datum))
			break;
		region = wr_maps_before(maps, region);
	}
	return datum;
}
