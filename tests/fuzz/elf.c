/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A binary: its symbols, its source lines, and its unwind tables on a made-up stack. */
#include "fuzz.h"
#include "stacks/symbols/namer.h"
#include "stacks/symbols/providers/list.h"
#include "stacks/unwind/unwind.h"

enum {
	CODE = 0x10000000,
	STACK = 0x70000000,
	STACK_WORDS = 64,
	PLACES = 48,
};

static const struct wr_stacks_options options = { .symfs = ".", .inlines = true, .lines = true };

/** The stack's words lead in turn into the code and up the stack. */
static void unwind_from(const struct wr_unwinder *unwinder, uint64_t offset)
{
	uint64_t stack[STACK_WORDS];
	struct wr_unwind_state state = {
		.stack = (const uint8_t *)stack,
		.stack_start = STACK,
		.stack_size = sizeof(stack),
		.word_size = unwinder->arch->word_size,
	};
	struct wr_part_draft draft = { 0 };

	for (size_t i = 0; i < STACK_WORDS; i++)
		stack[i] = i % 2 ? CODE + offset + 8 * i : STACK + 8 * (i + 2);
	for (unsigned slot = 0; slot <= WR_SLOT_LINK; slot++)
		wr_state_set(&state, slot, STACK + 8 * (offset % 4));
	wr_state_set(&state, WR_SLOT_PC, CODE + offset);
	wr_unwind(unwinder, &state, false, &draft);
	require(draft.count <= WR_MOST_FRAMES);
}

static void visit(struct wr_namer *namer, const struct wr_unwinder *unwinder,
		  struct wr_binary *binary, uint64_t offset)
{
	const struct wr_site_frames site =
		wr_name_site(namer, wr_binaries_site(unwinder->binaries, binary, offset));
	uint64_t address;

	// Reading the names shows whether they end within the file.
	for (size_t i = 0; i < site.count; i++) {
		free(wr_strdup(site.frames[i].function));
		free(wr_strdup(site.frames[i].source ? site.frames[i].source : ""));
	}
	if (wr_binary_address(unwinder->binaries, binary, offset, &address))
		wr_lookup_variable(namer->lookup, binary, address);
	if (unwinder->arch)
		unwind_from(unwinder, offset);
}

static void visit_code(struct wr_binaries *binaries, struct wr_binary *binary,
		       const struct wr_image *image)
{
	struct wr_lookup lookup = { { &options, binaries }, wr_all_providers };
	struct wr_namer namer = { &lookup };
	struct wr_unwind_rules rules = { 0 };
	struct wr_maps_store store = { 0 };
	struct wr_maps *maps = NULL;

	wr_maps_insert(&store, &maps, (struct wr_region){ CODE, STACK, 0, binary, true });

	const struct wr_unwinder unwinder = { binaries, &rules,
					      wr_arch_by_elf(image->machine, image->is_32bit),
					      maps };

	wr_vec_each(segment, &image->segments)
		for (uint64_t i = 0; segment->executable && i < PLACES; i++)
			visit(&namer, &unwinder, binary,
			      segment->offset + segment->file_size / PLACES * i);
	wr_maps_store_free(&store);
	wr_unwind_rules_free(&rules);
	wr_namer_deinit(&namer);
	wr_lookup_deinit(&lookup);
}

void fuzz(const uint8_t *bytes, size_t size)
{
	const struct wr_machine machine = { 0 };
	struct wr_binaries binaries = { 0 };

	input_file(bytes, size);
	wr_images_init();
	wr_binaries_init(&binaries, &machine, &options);

	struct wr_binary *binary = wr_binaries_get(&binaries, WR_BINARY_FILE,
						   &(struct wr_mapping){ .path = "/input" });
	const struct wr_image *image = wr_binary_image(&binaries, binary);

	if (image)
		visit_code(&binaries, binary, image);
	wr_binaries_deinit(&binaries);
}
