/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From samples to chains. This runs for every sample, so it names nothing. */
#include "stacks/state.h"

#define MOST_CACHED_CHAINS (1 << 18)

/* The default of kernel.perf_event_max_stack. */
enum {
	KERNEL_DEPTH_LIMIT = 127
};

static uint32_t intern_part(struct wr_stacks *stacks, const struct wr_trace *trace)
{
	const size_t size = offsetof(struct wr_trace, sites) + trace->count * sizeof(*trace->sites);

	return trace->count ? wr_intern(&stacks->parts, trace, size) : 0;
}

static uint32_t intern_chain(struct wr_stacks *stacks, uint32_t kernel, uint32_t user)
{
	const struct wr_chain chain = { kernel, user };

	return kernel || user ? wr_intern(&stacks->chains, &chain, sizeof(chain)) : 0;
}

static void start_trace(struct wr_trace *trace, uint32_t end)
{
	trace->count = 0;
	trace->end = end;
}

static void add_site(struct wr_trace *trace, uint32_t site)
{
	// A chain that has gone astray gives junk; one unknown frame stands for a run of it.
	if (!site && trace->count && !trace->sites[trace->count - 1])
		return;
	if (trace->count == WR_MOST_FRAMES)
		trace->end = WR_CHAIN_TOO_DEEP;
	else
		trace->sites[trace->count++] = site;
}

static uint32_t kernel_site(struct wr_stacks *stacks, uint64_t address)
{
	const struct wr_region *region = wr_maps_find(stacks->kernel_maps, address);

	return wr_binaries_site(&stacks->binaries, region ? region->binary : stacks->kernel_binary,
				address);
}

static uint32_t resolve_words(struct wr_stacks *stacks, const struct wr_space *space,
			      struct wr_words words)
{
	const struct wr_maps *maps = space->maps;
	uint64_t context = WR_CONTEXT_USER;
	struct wr_trace kernel, user;
	size_t depth = 0;

	start_trace(&kernel, WR_CHAIN_WHOLE);
	start_trace(&user, WR_END_UNJUDGED);
	for (size_t i = 0; i < words.count; i++) {
		const uint64_t word = wr_word(words, i);

		if (word >= WR_CONTEXT_FIRST) {
			context = word;
			continue;
		}
		depth++;
		// All but the first address of each part are return addresses: look inside the
		// call.
		if (word && context == WR_CONTEXT_KERNEL) {
			// arm64 gives a tracepoint's address twice.
			if (kernel.count != 1 || word != wr_word(words, i - 1))
				add_site(&kernel, kernel_site(stacks, word - (kernel.count > 0)));
		} else if (word && context == WR_CONTEXT_USER) {
			maps = user.count ? maps : wr_space_maps_for(space, word);
			add_site(&user,
				 wr_user_site(&stacks->binaries, maps, word - (user.count > 0)));
		}
	}
	if (depth == KERNEL_DEPTH_LIMIT && user.count && user.sites[user.count - 1])
		user.end = WR_CHAIN_TOO_DEEP;
	return intern_chain(stacks, intern_part(stacks, &kernel), intern_part(stacks, &user));
}

static uint32_t chain_of_words(struct wr_stacks *stacks, const struct wr_space *space,
			       struct wr_words words)
{
	struct wr_map *cache = &stacks->word_cache;

	if (!words.count)
		return 0;
	if (wr_unlikely(cache->count >= MOST_CACHED_CHAINS))
		wr_map_free(cache);

	// Comparing the words too would cost more than all the rest. At this size, a new chain has
	// one chance in 2^46 of sharing a hash.
	const uint64_t key = wr_hash(words.bytes, words.count * sizeof(uint64_t)) + space->stamp;
	const uint32_t known = wr_map_get(cache, key);

	if (wr_likely(known))
		return known - 1;

	const uint32_t chain = resolve_words(stacks, space, words);

	wr_map_set(cache, key, chain + 1);
	return chain;
}

uint32_t wr_stacks_chain_of_words(struct wr_stacks *stacks, int32_t pid, struct wr_words words)
{
	return chain_of_words(stacks, wr_spaces_get(&stacks->spaces, pid), words);
}

/* The architecture of the first of a process's binaries that can be opened. */
static const struct wr_arch *arch_of_binaries(struct wr_stacks *stacks, const struct wr_maps *maps)
{
	const struct wr_region *region = wr_maps_floor(maps, UINT64_MAX);

	for (int tries = 0; region && tries < 32; tries++, region = wr_maps_before(maps, region)) {
		const struct wr_image *image =
			region->executable && region->binary->kind == WR_BINARY_FILE
				? wr_binary_image(&stacks->binaries, region->binary)
				: NULL;

		if (image)
			return wr_arch_by_elf(image->machine, image->is_32bit);
	}
	return NULL;
}

static const struct wr_arch *arch_of(struct wr_stacks *stacks, const struct wr_space *space,
				     const struct wr_sample *sample)
{
	if (wr_unlikely(!stacks->arch)) {
		// A perf that was killed has not written the name.
		if (stacks->machine->arch)
			stacks->arch = wr_arch_by_name(stacks->machine->arch);
		else if (!(stacks->arch = wr_arch_by_mask(sample->regs_mask)))
			stacks->arch = arch_of_binaries(stacks, space->maps);
	}
	return wr_arch_of_sample(stacks->arch, sample);
}

/* The user part by the sample's registers and stack dump, or 0. */
static uint32_t unwind_sample(struct wr_stacks *stacks, const struct wr_arch *arch,
			      const struct wr_space *space, const struct wr_sample *sample)
{
	struct wr_thread_state state;
	struct wr_trace trace;
	uint64_t pc;

	wr_arch_load_state(arch, sample, stacks->machine->big_endian != WR_HOST_BIG_ENDIAN, &state);
	if (!wr_state_get(&state, WR_SLOT_PC, &pc))
		return 0;

	const struct wr_unwinder unwinder = { &stacks->binaries, &stacks->rules, arch,
					      wr_space_maps_for(space, pc) };

	stacks->dump_size = wr_max(stacks->dump_size, sample->stack_asked);
	wr_unwind(&unwinder, &state,
		  sample->stack_size && sample->stack_size >= sample->stack_asked, &trace);
	return intern_part(stacks, &trace);
}

/* perf records arm64's link register along with frame pointers. Put it in, if they missed it. */
static uint32_t with_leaf_caller(struct wr_stacks *stacks, const struct wr_arch *arch,
				 const struct wr_space *space, const struct wr_sample *sample,
				 uint32_t user)
{
	const struct wr_unwinder unwinder = { &stacks->binaries, &stacks->rules, arch,
					      space->maps };
	const struct wr_part part = wr_stacks_part(stacks, user);
	struct wr_trace trace;
	uint64_t link;

	if (!wr_arch_register(arch, sample, arch->link, &link))
		return user;

	const uint32_t caller = wr_leaf_caller(&unwinder, part.sites[0], link);

	if (!caller || (part.count > 1 && part.sites[1] == caller))
		return user;
	start_trace(&trace, part.end);
	add_site(&trace, part.sites[0]);
	add_site(&trace, caller);
	for (size_t i = 1; i < part.count; i++)
		add_site(&trace, part.sites[i]);
	return intern_part(stacks, &trace);
}

static uint32_t chain_with_registers(struct wr_stacks *stacks, const struct wr_space *space,
				     const struct wr_sample *sample, uint32_t chain)
{
	const struct wr_arch *arch = arch_of(stacks, space, sample);
	const struct wr_chain parts = wr_stacks_parts(stacks, chain);

	if (!arch) {
		stacks->has_foreign_dumps |= sample->stack_size && !parts.user;
		return chain;
	}

	const uint32_t user = parts.user && !sample->stack_size
				      ? with_leaf_caller(stacks, arch, space, sample, parts.user)
				      : unwind_sample(stacks, arch, space, sample);

	return user ? intern_chain(stacks, parts.kernel, user) : chain;
}

uint32_t wr_stacks_chain(struct wr_stacks *stacks, int32_t pid, const struct wr_sample *sample,
			 uint64_t *cookie)
{
	const struct wr_space *space = wr_spaces_get(&stacks->spaces, pid);
	struct wr_words words = sample->chain;

	*cookie = 0;
	if (words.count >= 2 && wr_word(words, words.count - 2) == WR_CONTEXT_USER_DEFERRED) {
		*cookie = wr_word(words, words.count - 1);
		words.count -= 2;
	}

	const uint32_t chain = chain_of_words(stacks, space, words);

	if (sample->regs_abi == WR_REGS_NONE || *cookie)
		return chain;
	return chain_with_registers(stacks, space, sample, chain);
}

uint32_t wr_stacks_chain_of_names(struct wr_stacks *stacks, const char *const *names, size_t count)
{
	struct wr_trace trace;

	start_trace(&trace, WR_CHAIN_WHOLE);
	while (count--) {
		struct wr_binary *function =
			wr_binaries_get(&stacks->binaries, WR_BINARY_KERNEL_FUNCTION,
					&(struct wr_mapping){ .path = names[count] });

		add_site(&trace, wr_binaries_site(&stacks->binaries, function, 0));
	}
	return intern_chain(stacks, intern_part(stacks, &trace), 0);
}

uint32_t wr_stacks_join(struct wr_stacks *stacks, uint32_t kernel_chain, uint32_t user_chain)
{
	return intern_chain(stacks, wr_stacks_parts(stacks, kernel_chain).kernel,
			    wr_stacks_parts(stacks, user_chain).user);
}

uint32_t wr_stacks_kernel_part(struct wr_stacks *stacks, uint32_t chain)
{
	return wr_stacks_join(stacks, chain, 0);
}

bool wr_stacks_has_chain(const struct wr_stacks *stacks, uint32_t chain)
{
	return chain <= wr_pool_count(&stacks->chains);
}
