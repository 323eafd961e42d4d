/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/keeper.h"

#include "stacks/symbols/kernel.h"

static int by_identity(const void *left, const void *right)
{
	const struct wr_kept_binary *a = left, *b = right;

	return wr_compare(a->identity, b->identity);
}

static int by_offset(const void *left, const void *right)
{
	const struct wr_kept_site *a = left, *b = right;

	return wr_compare(a->offset, b->offset);
}

static int by_position(const void *left, const void *right)
{
	const struct wr_kept_variable *a = left, *b = right;

	return wr_compare(a->position, b->position);
}

static void keep_site(struct wr_namer *namer, const struct wr_code_site *site,
		      struct wr_kept_names *names, struct wr_kept_binary *binary)
{
	struct wr_site_name found;

	wr_look_up_site(namer, site, &found);

	const bool has_places = found.places.count > 1 || found.places.all[0].file;
	const struct wr_kept_site kept = { site->offset,
					   found.name.text,
					   found.name.module,
					   found.name.verbatim,
					   (uint32_t)names->places.count,
					   has_places ? (uint32_t)found.places.count : 0 };

	for (const struct wr_line_place *place = found.places.all;
	     place < found.places.all + kept.place_count; place++)
		wr_vec_push(&names->places,
			    (struct wr_kept_place){ place->function, place->file, place->line });
	wr_vec_push(&binary->sites, kept);
	binary->problem = binary->problem ? binary->problem : found.problem;
}

/* Once its sites have been named, which is when its file is looked for. */
static void describe(struct wr_namer *namer, struct wr_binary *binary, struct wr_kept_binary *kept)
{
	const struct wr_provider_context *context = &namer->lookup->context;

	kept->identity = binary->identity;
	kept->build_id = binary->wanted.build_id;
	kept->is_32bit = binary->file.image && binary->file.image->is_32bit;
	if (binary->kept) {
		kept->build_id = binary->kept->build_id;
		kept->is_32bit = binary->kept->is_32bit;
		wr_vec_each(variable, &binary->kept->variables)
			wr_vec_push(&kept->variables, *variable);
	} else if (binary->kind == WR_BINARY_KERNEL && kept->sites.count) {
		kept->build_id = wr_kernel_symbols(context->kernel)->build_id;
	} else if (binary->kind == WR_BINARY_MODULE && !kept->build_id.size) {
		kept->build_id =
			wr_recorded_build_id(&context->binaries->finder, binary->wanted.path);
	}
	wr_vec_each(variable, &binary->variables)
		wr_vec_push(&kept->variables, *variable);
	wr_vec_sort(&kept->sites, by_offset);
	wr_vec_sort(&kept->variables, by_position);
}

void wr_keep_names(struct wr_namer *namer, struct wr_kept_names *ret)
{
	const struct wr_provider_context *context = &namer->lookup->context;
	struct wr_binaries *binaries = context->binaries;
	size_t count = 0;

	ret->has_places = context->options->inlines || context->options->lines;
	wr_vec_at(&ret->binaries, binaries->all.count - 1);
	wr_binaries_drop_overwritten(binaries);
	// Site 0 is in no binary.
	for (size_t i = 1; i < binaries->sites.count; i++) {
		const struct wr_code_site site = binaries->sites.data[i];

		keep_site(namer, &site, ret, &ret->binaries.data[site.binary->number - 1]);
	}
	for (size_t i = 0; i < ret->binaries.count; i++)
		describe(namer, binaries->all.data[i], &ret->binaries.data[i]);
	for (size_t i = 0; i < ret->binaries.count; i++) {
		const struct wr_kept_binary *kept = &ret->binaries.data[i];

		if (kept->sites.count || kept->variables.count || kept->is_32bit)
			ret->binaries.data[count++] = *kept;
	}
	ret->binaries.count = count;
	wr_vec_sort(&ret->binaries, by_identity);
}
