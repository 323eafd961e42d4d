/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/witnesses.h"

#include "linux/chain_sense.h"

enum {
	MOST_EVENTS = 16384,
	MOST_FRAMES = 64,
	FEW_FRAMES = 4,
};

/* The kernel's constant data alone is larger, and lies between the end of its code and _edata. */
#define NEAR WR_MIB
/* A mapping that is larger than this has no true end. */
#define LARGEST_KERNEL (128 * WR_MIB)

bool wr_witnesses_add(struct wr_witnesses *witnesses, const struct wr_event *event)
{
	const struct wr_words chain = event->sample->chain;
	uint64_t words[1 + MOST_FRAMES];
	size_t count = 1;

	if (witnesses->events == MOST_EVENTS)
		return false;
	// The rules are about chains that start where their event fired.
	if (chain.count < 2 || wr_word(chain, 0) != WR_CONTEXT_KERNEL ||
	    (event->sample->ip && event->sample->ip != wr_word(chain, 1)))
		return true;
	words[0] = event->kind;
	for (size_t i = 1; i < chain.count && count < WR_COUNT(words); i++) {
		const uint64_t address = wr_word(chain, i);

		if (address >= WR_CONTEXT_FIRST)
			break;
		// arm64 gives a tracepoint's address twice.
		if (address && address != wr_word(chain, i - 1))
			words[count++] = address;
	}
	wr_intern(&witnesses->chains, words, count * sizeof(*words));
	witnesses->events++;
	return true;
}

/* Whether a table's address lies in the kernel itself, where a whole table names all code. */
static bool is_in_kernel(const struct wr_kernel_position *position, const struct wr_kallsyms *table,
			 uint64_t shift, uint64_t address)
{
	const uint64_t size = position->end - position->reference;

	if (position->reference && size < LARGEST_KERNEL)
		return address + shift - position->reference < size;
	return table->stext && address >= table->stext && address < table->etext;
}

bool wr_witnesses_agree(struct wr_witnesses *witnesses, const char *arch,
			const struct wr_kernel_position *position, const struct wr_kallsyms *table,
			uint64_t shift)
{
	while (witnesses->judged < wr_pool_count(&witnesses->chains)) {
		const uint32_t number = ++witnesses->judged;
		const uint64_t *words = wr_pool_bytes(&witnesses->chains, number);
		const size_t count = wr_pool_size(&witnesses->chains, number) / sizeof(*words) - 1;
		const char *functions[MOST_FRAMES];
		size_t named = 0;

		for (size_t i = 0; i < count; i++) {
			// A return address lies just after its call.
			const uint64_t address = words[1 + i] - (i > 0) - shift;
			const struct wr_symbol *symbol = wr_symbols_find(&table->core, address);

			witnesses->incomplete |=
				!symbol && is_in_kernel(position, table, shift, address);
			functions[i] = symbol ? symbol->name : "";
			named += symbol != NULL;
		}
		// A few frames may all be a module's, but a longer chain reaches the entry code.
		if (!named && count > FEW_FRAMES && count < MOST_FRAMES)
			return false;
		if (!wr_chain_makes_sense(arch, (enum wr_event_kind)words[0], functions, count))
			return false;
	}
	// A table that lacks names has given others too much room. It is believed only if the
	// kernel lay just where it says, which is a sign that it is of the recorded boot.
	return !witnesses->incomplete || !shift;
}

static bool narrowly_misses(uint64_t address, uint64_t mark)
{
	return mark && address != mark && address - mark + NEAR < 2 * NEAR;
}

/*
 * perf ends the mapping at _etext or _edata, or far away if it knew neither. A table that was cut
 * down may lack the one that was used.
 */
bool wr_position_agrees(const struct wr_kernel_position *position, const struct wr_kallsyms *table,
			uint64_t shift)
{
	// A kernel moves by whole pages.
	if (shift % WR_SMALLEST_PAGE)
		return false;
	if (!position->reference || position->end <= position->reference)
		return true;

	const uint64_t size = position->end - position->reference;
	const uint64_t start = position->reference - shift, end = start + size;

	if (end < start || end == table->etext || end == table->edata)
		return true;
	return end > table->etext && !narrowly_misses(end, table->etext) &&
	       !narrowly_misses(end, table->edata);
}
