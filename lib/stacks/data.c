/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the address spaces tell about other things than code. */
#include "stacks/state.h"

/* A binary's variables lie above its code, with at most this many mappings in between. */
enum {
	MOST_REGIONS_BETWEEN = 8
};

/* The distance between a binary's own addresses and those at which this region has its code. */
static bool load_bias(const struct wr_image *image, const struct wr_region *code, uint64_t *ret)
{
	wr_vec_each(segment, &image->segments) {
		if (segment->executable && code->offset < segment->offset + segment->file_size &&
		    segment->offset < wr_region_offset(code, code->end)) {
			*ret = code->start - code->offset + segment->offset - segment->address;
			return true;
		}
	}
	return false;
}

static bool is_loaded(const struct wr_image *image, uint64_t address)
{
	wr_vec_each(segment, &image->segments)
		if (address - segment->address < segment->memory_size)
			return true;
	return false;
}

/* Data mappings are seldom recorded, and .bss is not in the file: go by where the code is. */
static bool find_variable(struct wr_stacks *stacks, const struct wr_region *code, uint64_t address,
			  struct wr_datum *datum)
{
	const struct wr_image *image = wr_binary_image(&stacks->binaries, code->binary);
	uint64_t bias;

	if (!image || !load_bias(image, code, &bias) || !is_loaded(image, address - bias))
		return false;

	const struct wr_symbol *symbol = wr_symbols_find(
		wr_binary_symbols(&stacks->binaries, code->binary, WR_VARIABLES), address - bias);

	if (symbol) {
		datum->symbol = wr_name_symbol(&stacks->namer, symbol->name);
		datum->symbol_offset = address - bias - symbol->address;
	}
	return true;
}

struct wr_datum wr_stacks_datum(struct wr_stacks *stacks, int32_t pid, uint64_t address)
{
	const struct wr_maps *maps = wr_spaces_get(&stacks->spaces, pid)->maps;
	const struct wr_region *region = wr_maps_floor(maps, address);
	struct wr_datum datum = { 0 };

	if (region && region->shared && address < region->end) {
		datum.shared_object = region->binary->number;
		datum.shared_offset = wr_region_offset(region, address);
		return datum;
	}
	for (int i = 0; region && i <= MOST_REGIONS_BETWEEN; i++) {
		if (region->executable && find_variable(stacks, region, address, &datum))
			break;
		region = wr_maps_before(maps, region);
	}
	return datum;
}

bool wr_stacks_is_32bit(struct wr_stacks *stacks, int32_t pid)
{
	const struct wr_maps *maps = wr_spaces_get(&stacks->spaces, pid)->maps;
	const struct wr_region *highest = wr_maps_floor(maps, UINT64_MAX);

	if (!highest || highest->start > UINT32_MAX)
		return false;
	// A 64-bit program may lie low, but its stack and its vDSO do not.
	if (highest->binary->kind != WR_BINARY_FILE)
		return true;

	const struct wr_image *image = wr_binary_image(&stacks->binaries, highest->binary);

	return image ? image->is_32bit : highest->start > INT32_MAX;
}

const uint8_t *wr_stacks_peek(const struct wr_stacks *stacks, const struct wr_sample *sample,
			      uint64_t address, size_t size)
{
	const char *name = stacks->machine->arch;
	const struct wr_arch *arch = wr_arch_of_sample(stacks->arch ? stacks->arch
						       : name       ? wr_arch_by_name(name)
							      : wr_arch_by_mask(sample->regs_mask),
						       sample);
	uint64_t sp;

	if (!arch || !wr_arch_register(arch, sample, arch->sp, &sp) ||
	    address - sp >= sample->stack_size || size > sample->stack_size - (address - sp))
		return NULL;
	return sample->stack + (address - sp);
}
