/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins the folders of lib/stacks into one object. The work itself is done in them. */
#include "stacks/stacks.h"

#include "base/name_list.h"
#include "stacks/chains/ends.h"
#include "stacks/chains/frames.h"
#include "stacks/chains/maker.h"
#include "stacks/live.h"
#include "stacks/symbols/keeper.h"
#include "stacks/symbols/kernel.h"
#include "stacks/symbols/providers/list.h"
#include "stacks/symbols/variables.h"
#include "stacks/unwind/dumps.h"

struct wr_stacks {
	const struct wr_machine *machine;
	struct wr_stacks_options options;
	struct wr_diag *diag;

	/* While events are read: what is mapped where, and from samples to chains. */
	struct wr_binaries binaries;
	struct wr_layout layout;
	struct wr_chain_store store;
	struct wr_chain_maker maker;
	/** By chain: its kernel part alone, once that has been asked for. */
	WR_VEC(uint32_t) kernel_parts;
	struct wr_pointee_store pointee;

	/* When frames are asked for: from sites to names, and from chains to frames. */
	struct wr_kernel kernel;
	struct wr_lookup lookup;
	struct wr_namer namer;
	struct wr_frame_lists frames;
};

void wr_stacks_create(const struct wr_machine *machine, const struct wr_stacks_options *options,
		      struct wr_diag *diag, struct wr_stacks **ret)
{
	struct wr_stacks *stacks = *ret = wr_new(struct wr_stacks);

	stacks->machine = machine;
	stacks->options = *options;
	stacks->diag = diag;
	stacks->maker = (struct wr_chain_maker){ &stacks->layout, &stacks->store };
	stacks->kernel.finder = &stacks->binaries.finder;
	stacks->kernel.options = &stacks->options;
	stacks->kernel.position = &stacks->layout.kernel_position;
	stacks->lookup = (struct wr_lookup){
		{ &stacks->options, &stacks->binaries, &stacks->kernel, diag },
		wr_all_providers,
	};
	stacks->namer = (struct wr_namer){ &stacks->lookup };
	stacks->frames = (struct wr_frame_lists){ &stacks->store, &stacks->namer };
	wr_binaries_init(&stacks->binaries, machine, options);
	wr_layout_init(&stacks->layout, machine, &stacks->binaries);
}

void wr_stacks_destroy(struct wr_stacks *stacks)
{
	if (!stacks)
		return;
	// First, because its loader may still be running.
	wr_kernel_deinit(&stacks->kernel);
	wr_frame_lists_deinit(&stacks->frames);
	wr_namer_deinit(&stacks->namer);
	wr_lookup_deinit(&stacks->lookup);
	wr_chain_maker_deinit(&stacks->maker);
	wr_vec_free(&stacks->kernel_parts);
	wr_vec_free(&stacks->pointee.fds);
	wr_chain_store_free(&stacks->store);
	wr_layout_deinit(&stacks->layout);
	wr_vec_each(binary, &stacks->binaries.all)
		if (*binary)
			wr_live_drop_jvm(*binary);
	wr_binaries_deinit(&stacks->binaries);
	free(stacks);
}

void wr_note_running_kernel(struct wr_machine *machine)
{
	const struct wr_build_id id = wr_running_kernel_id();

	if (id.size)
		wr_vec_push(&machine->build_ids,
			    (struct wr_file_build_id){ wr_strdup(WR_KERNEL_PATH), id });
}

void wr_stacks_prefetch(struct wr_stacks *stacks)
{
	if (wr_namer_needs_kernel(&stacks->namer, stacks->layout.kernel_binary))
		wr_kernel_prefetch(&stacks->kernel);
}

void wr_stacks_await_kernel(struct wr_stacks *stacks)
{
	wr_kernel_symbols(&stacks->kernel);
}

void wr_stacks_prepare_names(struct wr_stacks *stacks)
{
	wr_vec_each(binary, &stacks->binaries.all)
		if ((*binary)->kind == WR_BINARY_FILE && (*binary)->sites.count &&
		    wr_kernel_is_loading(&stacks->kernel))
			wr_lookup_prepare(&stacks->lookup, *binary);
}

static void follow_live_process(struct wr_stacks *stacks, const struct wr_event *event)
{
	const struct wr_space *space = wr_spaces_get(&stacks->layout.spaces, event->pid);

	if (event->kind == WR_EVENT_MMAP && event->mmap.executable && event->mode == WR_MODE_USER) {
		const struct wr_region *region = wr_maps_find(space->maps, event->mmap.start);

		if (region)
			wr_live_take_mapping(&stacks->binaries, region->binary,
					     region->binary == space->jit ||
							     wr_is_jitdump(event->mmap.path)
						     ? space->jit
						     : NULL,
					     event);
	} else if (space->jit && ((event->kind == WR_EVENT_EXIT && space->threads == 1) ||
				  (event->kind == WR_EVENT_COMM && event->comm.exec))) {
		wr_live_drop_jvm(space->jit);
		space->jit->jit.live_pid = 0;
	}
}

void wr_stacks_apply(struct wr_stacks *stacks, const struct wr_event *event)
{
	const bool is_mapping = event->kind == WR_EVENT_MMAP;

	if (stacks->options.are_live && !is_mapping)
		follow_live_process(stacks, event);
	if (wr_layout_apply(&stacks->layout, event))
		wr_chain_maker_forget(&stacks->maker);
	if (stacks->options.are_live && is_mapping)
		follow_live_process(stacks, event);
}

const struct wr_diag *wr_stacks_live_problems(const struct wr_stacks *stacks)
{
	return &stacks->binaries.live_problems;
}

/* It opens no file to tell. */
static bool is_go_program(const struct wr_binary *binary)
{
	if (binary->kept)
		wr_vec_each(site, &binary->kept->sites)
			if (site->symbol && wr_starts_with(site->symbol, "runtime.futex"))
				return true;
	return binary->file.image && wr_image_go_table(binary->file.image);
}

unsigned int wr_stacks_runtimes(struct wr_stacks *stacks, int32_t pid)
{
	const struct wr_space *space = wr_spaces_get(&stacks->layout.spaces, pid);
	unsigned int runtimes = space->program && is_go_program(space->program) ? WR_HAS_GO : 0;

	for (const struct wr_region *region = wr_maps_floor(space->maps, UINT64_MAX); region;
	     region = wr_maps_before(space->maps, region)) {
		const char *name = wr_basename(region->binary->wanted.path);

		if (!region->executable)
			continue;
		if (region->binary->is_python && !space->jit)
			runtimes |= WR_HAS_NAMELESS_PYTHON;
		if (wr_starts_with(name, "_asyncio."))
			runtimes |= WR_HAS_ASYNCIO;
		if (wr_name_in(name, WR_NODE_BINARIES))
			runtimes |=
				WR_HAS_NODE |
				(space->jit && space->jit->sites.count ? 0 : WR_HAS_NAMELESS_NODE);
	}
	return runtimes;
}

/* The loader owns the symbols until they are ready. */
static bool kernel_was_withdrawn(const struct wr_stacks *stacks)
{
	return stacks->kernel.ready && stacks->kernel.load.symbols.withdrawn;
}

bool wr_stacks_witness(struct wr_stacks *stacks, const struct wr_event *event)
{
	if (!wr_kernel_witness(&stacks->kernel, event))
		return false;
	if (kernel_was_withdrawn(stacks))
		wr_frame_lists_forget(&stacks->frames);
	return true;
}

bool wr_stacks_want_preview(struct wr_stacks *stacks)
{
	return wr_namer_needs_kernel(&stacks->namer, stacks->layout.kernel_binary) &&
	       wr_kernel_may_need_witnesses(&stacks->kernel);
}

uint32_t wr_stacks_chain(struct wr_stacks *stacks, int32_t pid, const struct wr_sample *sample,
			 uint64_t *cookie)
{
	return wr_chain_of_sample(&stacks->maker, pid, sample, cookie);
}

uint32_t wr_stacks_chain_of_words(struct wr_stacks *stacks, int32_t pid, struct wr_words words)
{
	return wr_chain_of_words(&stacks->maker, pid, words);
}

uint32_t wr_stacks_chain_of_names(struct wr_stacks *stacks, const char *const *names, size_t count)
{
	return wr_chain_of_names(&stacks->maker, names, count);
}

uint32_t wr_stacks_join(struct wr_stacks *stacks, uint32_t kernel_chain, uint32_t user_chain)
{
	return wr_store_chain(&stacks->store, wr_stored_chain(&stacks->store, kernel_chain).kernel,
			      wr_stored_chain(&stacks->store, user_chain).user);
}

uint32_t wr_stacks_kernel_part(struct wr_stacks *stacks, uint32_t chain)
{
	// Callers keep what they have concluded from a kernel part under its number.
	if (wr_unlikely(kernel_was_withdrawn(stacks)))
		return 0;

	uint32_t *part = wr_vec_at(&stacks->kernel_parts, chain);

	return wr_likely(*part) ? *part : (*part = wr_stacks_join(stacks, chain, 0));
}

bool wr_stacks_follows_syscall(struct wr_stacks *stacks, uint32_t chain)
{
	static const uint8_t instruction[] = { 0x0f, 0x05 };
	const struct wr_chain_part user =
		wr_stored_part(&stacks->store, wr_stored_chain(&stacks->store, chain).user);
	const struct wr_code_site site =
		stacks->binaries.sites.data[user.count ? user.sites[0] : 0];
	const struct wr_image *image = wr_binary_image(&stacks->binaries, site.binary);

	return image && wr_image_has_bytes(image, site.offset - sizeof(instruction), instruction,
					   sizeof(instruction));
}

uint32_t wr_stacks_flatten(struct wr_stacks *stacks, int32_t pid, const struct wr_sample *sample,
			   bool sheds, struct wr_sample *ret)
{
	return wr_flatten_sample(&stacks->maker, pid, sample, sheds, ret);
}

size_t wr_stacks_site_count(const struct wr_stacks *stacks)
{
	return stacks->binaries.sites.count;
}

void wr_stacks_keep_names(struct wr_stacks *stacks, struct wr_kept_names *ret)
{
	wr_keep_names(&stacks->namer, ret);
}

bool wr_stacks_opened_binary(const struct wr_stacks *stacks, size_t index,
			     struct wr_file_build_id *ret)
{
	if (index >= stacks->binaries.all.count)
		return false;

	const struct wr_binary *binary = stacks->binaries.all.data[index];

	*ret = (struct wr_file_build_id){ (char *)binary->wanted.path };
	if (binary->file.image)
		ret->id = binary->file.image->build_id;
	return true;
}

bool wr_stacks_has_chain(const struct wr_stacks *stacks, uint32_t chain)
{
	return chain <= wr_pool_count(&stacks->store.chains);
}

struct wr_frames wr_stacks_frames(struct wr_stacks *stacks, uint32_t chain)
{
	return wr_frames_of_chain(&stacks->frames, chain);
}

enum wr_chain_end wr_stacks_chain_end(struct wr_stacks *stacks, uint32_t chain)
{
	const uint32_t user = wr_stored_chain(&stacks->store, chain).user;

	return wr_end_of_part(&stacks->namer, wr_stored_part(&stacks->store, user));
}

void wr_stacks_dress(struct wr_stacks *stacks, int32_t pid, struct wr_dump *dump)
{
	wr_dump_to_sample(wr_arch_of_machine(stacks->machine, 0),
			  wr_layout_is_32bit(&stacks->layout, pid), dump);
}

struct wr_datum wr_stacks_datum(struct wr_stacks *stacks, int32_t pid, uint64_t address)
{
	return wr_describe_datum(&stacks->namer, wr_spaces_get(&stacks->layout.spaces, pid)->maps,
				 address);
}

const char *wr_stacks_mapped_path(struct wr_stacks *stacks, int32_t pid, uint64_t address)
{
	const struct wr_region *region =
		wr_maps_find(wr_spaces_get(&stacks->layout.spaces, pid)->maps, address);
	const char *path =
		region && region->binary->kind != WR_BINARY_JIT ? region->binary->wanted.path : "";

	return *path == '/' && !wr_starts_with(path, "//anon") ? path : NULL;
}

bool wr_stacks_is_32bit(struct wr_stacks *stacks, int32_t pid)
{
	return wr_layout_is_32bit(&stacks->layout, pid);
}

struct dump {
	const struct wr_arch *arch;
	const struct wr_sample *sample;
};

static const uint8_t *peek(void *arg, uint64_t address, size_t size)
{
	const struct dump *dump = arg;

	return wr_dump_peek(dump->arch, dump->sample, address, size);
}

bool wr_stacks_pointee(struct wr_stacks *stacks, const struct wr_sample *sample,
		       const struct wr_descriptor_syscall *operation,
		       const uint64_t args[WR_SYSCALL_ARGS], bool narrow, struct wr_pointee *ret)
{
	const struct wr_arch *known = stacks->maker.arch;
	struct dump dump = { known ? known : wr_arch_of_machine(stacks->machine, sample->regs_mask),
			     sample };
	const struct wr_memory memory = { peek, &dump, narrow, stacks->machine->big_endian };

	return wr_read_pointee(operation, args, &memory, &stacks->pointee, ret);
}

bool wr_stacks_missing(const struct wr_stacks *stacks, size_t index, struct wr_missing_binary *ret)
{
	if (index >= stacks->namer.missing.count)
		return false;
	*ret = stacks->namer.missing.data[index];
	return true;
}

void wr_stacks_explain(struct wr_stacks *stacks)
{
	wr_lookup_explain(&stacks->lookup);
	wr_namer_explain(&stacks->namer);
	wr_explain_ends(&stacks->frames, &stacks->maker, stacks->diag);
}
