/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/chains/maker.h"

#define MOST_CACHED_CHAINS (1 << 18)

/* The default of kernel.perf_event_max_stack. */
enum {
	KERNEL_DEPTH_LIMIT = 127
};

void wr_chain_maker_deinit(struct wr_chain_maker *maker)
{
	wr_shortcuts_free(&maker->shortcuts);
	wr_map_free(&maker->word_cache);
	wr_unwind_rules_free(&maker->rules);
	wr_vec_free(&maker->flat);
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

/* Sort a sample's addresses into a kernel part and a user part, as its markers say. `unwound` is a
 * sample's. */
static uint32_t resolve_words(struct wr_chain_maker *maker, const struct wr_space *space,
			      struct wr_words words, uint8_t unwound)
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
	maker->has_packed_chains |= unwound;
	if (unwound && unwound <= WR_CHAIN_END_COUNT)
		user.end = unwound - 1U;
	else if (depth == KERNEL_DEPTH_LIMIT && user.count && user.sites[user.count - 1])
		user.end = WR_CHAIN_TOO_DEEP;
	return wr_store_chain(maker->store, wr_store_part(maker->store, &kernel),
			      wr_store_part(maker->store, &user));
}

/* resolve_words(), behind a cache: most samples repeat an earlier one's addresses. */
static uint32_t chain_of_hashed_words(struct wr_chain_maker *maker, const struct wr_space *space,
				      struct wr_words words, uint64_t hash, uint8_t unwound)
{
	struct wr_map *cache = &maker->word_cache;

	if (wr_unlikely(cache->count >= MOST_CACHED_CHAINS))
		wr_map_free(cache);

	// The cache compares hashes alone, because comparing the words would cost more than all the
	// rest. When it is full, an unseen chain has one chance in 2^46 of sharing a hash.
	const uint64_t key = hash + wr_pair(unwound, space->stamp);
	const uint32_t known = wr_map_get(cache, key);

	if (wr_likely(known))
		return known - 1;

	const uint32_t chain = resolve_words(maker, space, words, unwound);

	wr_map_set(cache, key, chain + 1);
	return chain;
}

static uint32_t chain_of_words(struct wr_chain_maker *maker, const struct wr_space *space,
			       struct wr_words words, uint8_t unwound)
{
	return words.count
		       ? chain_of_hashed_words(maker, space, words, wr_hash_words(words), unwound)
		       : 0;
}

uint32_t wr_chain_of_words(struct wr_chain_maker *maker, int32_t pid, struct wr_words words)
{
	return chain_of_words(maker, wr_spaces_get(&maker->layout->spaces, pid), words, 0);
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

/* Unwind the sample's stack dump. False if it has no program counter. */
static bool unwind_sample(struct wr_chain_maker *maker, const struct wr_arch *arch,
			  const struct wr_space *space, const struct wr_sample *sample,
			  struct wr_part_draft *ret)
{
	struct wr_unwind_state state;
	uint64_t pc;

	wr_arch_load_state(arch, sample, maker->layout->machine->big_endian != WR_HOST_BIG_ENDIAN,
			   &state);
	if (!wr_state_get(&state, WR_SLOT_PC, &pc))
		return false;

	const struct wr_maps *maps = wr_space_maps_for(space, pc);
	const struct wr_unwinder unwinder = { maker->layout->binaries,
					      &maker->rules,
					      arch,
					      maps,
					      &maker->shortcuts,
					      maps == space->maps ? space->stamp : 0 };

	wr_unwind(&unwinder, &state,
		  sample->stack_size && sample->stack_size >= sample->stack_asked, ret);
	return ret->count;
}

static void add_flat(struct wr_chain_maker *maker, uint64_t word)
{
	wr_vec_push(&maker->flat, word);
}

static struct wr_words flat_words(const struct wr_chain_maker *maker)
{
	return (struct wr_words){ (const uint8_t *)maker->flat.data, maker->flat.count };
}

/*
 * Frame pointers skip the caller of a function that has not saved its link register. On arm64, perf
 * records that register too. If it tells, `flat` becomes the sample's addresses with that caller.
 */
static bool add_leaf_caller(struct wr_chain_maker *maker, const struct wr_arch *arch,
			    const struct wr_space *space, const struct wr_sample *sample,
			    uint32_t user)
{
	const struct wr_unwinder unwinder = { maker->layout->binaries, &maker->rules, arch,
					      space->maps };
	const struct wr_chain_part part = wr_stored_part(maker->store, user);
	uint64_t link, context = WR_CONTEXT_USER;

	if (!wr_arch_register(arch, sample, arch->link, &link) ||
	    !(link = wr_leaf_caller(&unwinder, part.sites[0], link)))
		return false;

	const uint32_t caller = wr_user_site(unwinder.binaries, space->maps, link - 1);

	if (!caller || (part.count > 1 && part.sites[1] == caller))
		return false;
	maker->flat.count = 0;
	for (size_t i = 0; i < sample->chain.count; i++) {
		const uint64_t word = wr_word(sample->chain, i);

		add_flat(maker, word);
		if (word >= WR_CONTEXT_FIRST) {
			context = word;
		} else if (word && link && context == WR_CONTEXT_USER) {
			add_flat(maker, link);
			link = 0;
		}
	}
	return true;
}

/* A sample's addresses without a cookie at their end, which goes to *cookie. */
static struct wr_words without_cookie(struct wr_words words, uint64_t *cookie)
{
	*cookie = 0;
	if (wr_ends_in_cookie(words)) {
		*cookie = wr_word(words, words.count - 1);
		words.count -= 2;
	}
	return words;
}

/* The chain of a sample's addresses alone. */
static uint32_t chain_of_addresses(struct wr_chain_maker *maker, const struct wr_space *space,
				   const struct wr_sample *sample, uint64_t *cookie)
{
	*cookie = 0;
	return sample->chain_hash
		       ? chain_of_hashed_words(maker, space, sample->chain, sample->chain_hash,
					       sample->unwound)
		       : chain_of_words(maker, space, without_cookie(sample->chain, cookie),
					sample->unwound);
}

/* What a sample's registers and stack dump add to the chain of its addresses. */
enum addition {
	NOTHING,
	/* The maker's `flat` has better addresses. */
	LEAF_CALLER,
	/* The draft has a better user part. */
	USER_PART,
};

static enum addition use_registers(struct wr_chain_maker *maker, const struct wr_space *space,
				   const struct wr_sample *sample, uint32_t chain,
				   struct wr_part_draft *draft)
{
	const struct wr_arch *arch = arch_of(maker, space, sample);
	const uint32_t user = wr_stored_chain(maker->store, chain).user;

	if (!arch) {
		maker->has_foreign_dumps |= sample->stack_size && !user;
		return NOTHING;
	}
	if (user && !sample->stack_size)
		return add_leaf_caller(maker, arch, space, sample, user) ? LEAF_CALLER : NOTHING;
	return unwind_sample(maker, arch, space, sample, draft) ? USER_PART : NOTHING;
}

uint32_t wr_chain_of_sample(struct wr_chain_maker *maker, int32_t pid,
			    const struct wr_sample *sample, uint64_t *cookie)
{
	const struct wr_space *space = wr_spaces_get(&maker->layout->spaces, pid);
	const uint32_t chain = chain_of_addresses(maker, space, sample, cookie);
	struct wr_part_draft draft;

	maker->dump_size = wr_max(maker->dump_size, sample->stack_asked);
	if (sample->regs_abi == WR_REGS_NONE || *cookie || sample->unwound)
		return chain;
	switch (use_registers(maker, space, sample, chain, &draft)) {
	case LEAF_CALLER:
		return chain_of_words(maker, space, flat_words(maker), 0);
	case USER_PART:
		return wr_store_chain(maker->store, wr_stored_chain(maker->store, chain).kernel,
				      wr_store_part(maker->store, &draft));
	default:
		return chain;
	}
}

/* Make `flat` the kernel's addresses among the words, and then those of a user part. */
static void flatten(struct wr_chain_maker *maker, struct wr_words words,
		    const struct wr_part_draft *user)
{
	uint64_t context = WR_CONTEXT_USER;

	wr_vec_reserve(&maker->flat, words.count + 1 + user->count);

	uint64_t *at = maker->flat.data;

	for (size_t i = 0; i < words.count; i++) {
		const uint64_t word = wr_word(words, i);

		context = word >= WR_CONTEXT_FIRST ? word : context;
		if (context != WR_CONTEXT_USER)
			*at++ = word;
	}
	*at++ = WR_CONTEXT_USER;
	// All but the first are read as return addresses.
	for (size_t i = 0; i < user->count; i++)
		*at++ = user->addresses[i] + (i > 0);
	maker->flat.count = (size_t)(at - maker->flat.data);
}

uint32_t wr_flatten_sample(struct wr_chain_maker *maker, int32_t pid,
			   const struct wr_sample *sample, bool sheds, struct wr_sample *ret)
{
	const struct wr_space *space = wr_spaces_get(&maker->layout->spaces, pid);
	uint64_t cookie;
	const uint32_t chain = chain_of_addresses(maker, space, sample, &cookie);
	struct wr_part_draft draft;

	*ret = *sample;
	ret->chain_hash = 0;
	sheds = sheds && sample->stack_size;
	ret->stack_size = sheds ? 0 : sample->stack_size;

	const enum addition addition = sample->regs_abi == WR_REGS_NONE || cookie || sample->unwound
					       ? NOTHING
					       : use_registers(maker, space, ret, chain, &draft);

	if (addition == LEAF_CALLER)
		chain_of_words(maker, space, flat_words(maker), 0);
	if (addition == USER_PART) {
		flatten(maker, sample->chain, &draft);
		ret->unwound = (uint8_t)(1 + (sheds ? WR_CHAIN_SHED : draft.end));
	}
	if (addition != NOTHING)
		ret->chain = flat_words(maker);
	ret->stack_size = 0;
	return wr_store_chain(maker->store, wr_stored_chain(maker->store, chain).kernel, 0);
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

bool wr_chain_maker_lacks_frame(struct wr_chain_maker *maker, uint32_t site)
{
	struct wr_binaries *binaries = maker->layout->binaries;
	const struct wr_code_site code = binaries->sites.data[site];
	const struct wr_image *image = wr_binary_image(binaries, code.binary);
	const struct wr_arch *arch = image ? wr_arch_by_elf(image->machine, image->is_32bit) : NULL;
	const struct wr_unwind_rule *rule =
		arch && arch->link == WR_SLOT_NONE
			? wr_unwind_rule_at(&maker->rules, binaries, arch, &code)
			: NULL;

	return rule && rule->kind == WR_RULE_CALL && rule->cfa.base == arch->sp;
}
