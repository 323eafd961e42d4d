/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/chains/maker.h"

#define MOST_CACHED_CHAINS (1 << 18)

/* The default of kernel.perf_event_max_stack. */
enum {
	KERNEL_DEPTH_LIMIT = 127
};

void wr_chain_maker_deinit(struct wr_chain_maker *maker)
{
	wr_map_free(&maker->word_cache);
	wr_unwind_rules_free(&maker->rules);
}

void wr_chain_maker_forget(struct wr_chain_maker *maker)
{
	wr_map_free(&maker->word_cache);
}

static void start_draft(struct wr_part_draft *draft, uint32_t end)
{
	draft->count = 0;
	draft->end = end;
}

static void add_site(struct wr_part_draft *draft, uint32_t site)
{
	// A chain that has gone astray gives junk; one unknown frame stands for a run of it.
	if (!site && draft->count && !draft->sites[draft->count - 1])
		return;
	if (draft->count == WR_MOST_FRAMES)
		draft->end = WR_CHAIN_TOO_DEEP;
	else
		draft->sites[draft->count++] = site;
}

static uint32_t kernel_site(struct wr_chain_maker *maker, uint64_t address)
{
	const struct wr_region *region = wr_maps_find(maker->layout->kernel_maps, address);

	return wr_binaries_site(maker->layout->binaries,
				region ? region->binary : maker->layout->kernel_binary, address);
}

/* Sort a sample's addresses into a kernel part and a user part, as its markers say. */
static uint32_t resolve_words(struct wr_chain_maker *maker, const struct wr_space *space,
			      struct wr_words words)
{
	const struct wr_maps *maps = space->maps;
	uint64_t context = WR_CONTEXT_USER;
	struct wr_part_draft kernel, user;
	size_t depth = 0;

	start_draft(&kernel, WR_CHAIN_WHOLE);
	start_draft(&user, WR_END_UNJUDGED);
	for (size_t i = 0; i < words.count; i++) {
		const uint64_t word = wr_word(words, i);

		if (word >= WR_CONTEXT_FIRST) {
			context = word;
			continue;
		}
		depth++;
		// All but the first address of each part are return addresses. One byte earlier is
		// inside the call.
		if (word && context == WR_CONTEXT_KERNEL) {
			// arm64 gives a tracepoint's address twice.
			if (kernel.count != 1 || word != wr_word(words, i - 1))
				add_site(&kernel, kernel_site(maker, word - (kernel.count > 0)));
		} else if (word && context == WR_CONTEXT_USER) {
			maps = user.count ? maps : wr_space_maps_for(space, word);
			add_site(&user, wr_user_site(maker->layout->binaries, maps,
						     word - (user.count > 0)));
		}
	}
	if (depth == KERNEL_DEPTH_LIMIT && user.count && user.sites[user.count - 1])
		user.end = WR_CHAIN_TOO_DEEP;
	return wr_store_chain(maker->store, wr_store_part(maker->store, &kernel),
			      wr_store_part(maker->store, &user));
}

/* resolve_words(), behind a cache: most samples repeat an earlier one's addresses. */
static uint32_t chain_of_words(struct wr_chain_maker *maker, const struct wr_space *space,
			       struct wr_words words)
{
	struct wr_map *cache = &maker->word_cache;

	if (!words.count)
		return 0;
	if (wr_unlikely(cache->count >= MOST_CACHED_CHAINS))
		wr_map_free(cache);

	// The cache compares hashes alone, because comparing the words would cost more than all the
	// rest. When it is full, an unseen chain has one chance in 2^46 of sharing a hash.
	const uint64_t key = wr_hash(words.bytes, words.count * sizeof(uint64_t)) + space->stamp;
	const uint32_t known = wr_map_get(cache, key);

	if (wr_likely(known))
		return known - 1;

	const uint32_t chain = resolve_words(maker, space, words);

	wr_map_set(cache, key, chain + 1);
	return chain;
}

uint32_t wr_chain_of_words(struct wr_chain_maker *maker, int32_t pid, struct wr_words words)
{
	return chain_of_words(maker, wr_spaces_get(&maker->layout->spaces, pid), words);
}

/* The architecture of the first of a process's binaries that can be opened. */
static const struct wr_arch *arch_of_binaries(struct wr_chain_maker *maker,
					      const struct wr_maps *maps)
{
	const struct wr_region *region = wr_maps_floor(maps, UINT64_MAX);

	for (int tries = 0; region && tries < 32; tries++, region = wr_maps_before(maps, region)) {
		const struct wr_image *image =
			region->executable && region->binary->kind == WR_BINARY_FILE
				? wr_binary_image(maker->layout->binaries, region->binary)
				: NULL;

		if (image)
			return wr_arch_by_elf(image->machine, image->is_32bit);
	}
	return NULL;
}

static const struct wr_arch *arch_of(struct wr_chain_maker *maker, const struct wr_space *space,
				     const struct wr_sample *sample)
{
	if (wr_unlikely(!maker->arch)) {
		const struct wr_machine *machine = maker->layout->machine;

		maker->arch = wr_arch_of_machine(machine, sample->regs_mask);
		if (!maker->arch && !machine->arch)
			maker->arch = arch_of_binaries(maker, space->maps);
	}
	return wr_arch_of_sample(maker->arch, sample);
}

/*
 * Unwind the sample's stack dump, and give the number of the user part; 0 if it has no program
 * counter.
 */
static uint32_t unwind_sample(struct wr_chain_maker *maker, const struct wr_arch *arch,
			      const struct wr_space *space, const struct wr_sample *sample)
{
	struct wr_unwind_state state;
	struct wr_part_draft draft;
	uint64_t pc;

	wr_arch_load_state(arch, sample, maker->layout->machine->big_endian != WR_HOST_BIG_ENDIAN,
			   &state);
	if (!wr_state_get(&state, WR_SLOT_PC, &pc))
		return 0;

	const struct wr_unwinder unwinder = { maker->layout->binaries, &maker->rules, arch,
					      wr_space_maps_for(space, pc) };

	maker->dump_size = wr_max(maker->dump_size, sample->stack_asked);
	wr_unwind(&unwinder, &state,
		  sample->stack_size && sample->stack_size >= sample->stack_asked, &draft);
	return wr_store_part(maker->store, &draft);
}

/*
 * Frame pointers skip the caller of a function that has not saved its link register. On arm64, perf
 * records that register too, so the caller can be put into the user part.
 */
static uint32_t with_leaf_caller(struct wr_chain_maker *maker, const struct wr_arch *arch,
				 const struct wr_space *space, const struct wr_sample *sample,
				 uint32_t user)
{
	const struct wr_unwinder unwinder = { maker->layout->binaries, &maker->rules, arch,
					      space->maps };
	const struct wr_chain_part part = wr_stored_part(maker->store, user);
	struct wr_part_draft draft;
	uint64_t link;

	if (!wr_arch_register(arch, sample, arch->link, &link))
		return user;

	const uint32_t caller = wr_leaf_caller(&unwinder, part.sites[0], link);

	if (!caller || (part.count > 1 && part.sites[1] == caller))
		return user;
	start_draft(&draft, part.end);
	add_site(&draft, part.sites[0]);
	add_site(&draft, caller);
	for (size_t i = 1; i < part.count; i++)
		add_site(&draft, part.sites[i]);
	return wr_store_part(maker->store, &draft);
}

/* Improve the user part of a chain with the sample's registers and stack dump. */
static uint32_t chain_with_registers(struct wr_chain_maker *maker, const struct wr_space *space,
				     const struct wr_sample *sample, uint32_t chain)
{
	const struct wr_arch *arch = arch_of(maker, space, sample);
	const struct wr_chain_parts parts = wr_stored_chain(maker->store, chain);

	if (!arch) {
		maker->has_foreign_dumps |= sample->stack_size && !parts.user;
		return chain;
	}

	const uint32_t user = parts.user && !sample->stack_size
				      ? with_leaf_caller(maker, arch, space, sample, parts.user)
				      : unwind_sample(maker, arch, space, sample);

	return user ? wr_store_chain(maker->store, parts.kernel, user) : chain;
}

uint32_t wr_chain_of_sample(struct wr_chain_maker *maker, int32_t pid,
			    const struct wr_sample *sample, uint64_t *cookie)
{
	const struct wr_space *space = wr_spaces_get(&maker->layout->spaces, pid);
	struct wr_words words = sample->chain;

	*cookie = 0;
	if (words.count >= 2 && wr_word(words, words.count - 2) == WR_CONTEXT_USER_DEFERRED) {
		*cookie = wr_word(words, words.count - 1);
		words.count -= 2;
	}

	const uint32_t chain = chain_of_words(maker, space, words);

	if (sample->regs_abi == WR_REGS_NONE || *cookie)
		return chain;
	return chain_with_registers(maker, space, sample, chain);
}

uint32_t wr_chain_of_names(struct wr_chain_maker *maker, const char *const *names, size_t count)
{
	struct wr_part_draft draft;

	start_draft(&draft, WR_CHAIN_WHOLE);
	while (count--) {
		struct wr_binary *function =
			wr_binaries_get(maker->layout->binaries, WR_BINARY_KERNEL_FUNCTION,
					&(struct wr_mapping){ .path = names[count] });

		add_site(&draft, wr_binaries_site(maker->layout->binaries, function, 0));
	}
	return wr_store_chain(maker->store, wr_store_part(maker->store, &draft), 0);
}
