/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/pools.h"

#define DIGITS "0123456789"

/** A name with `*` for each of its numbers, as a text; 0 if it has none, or nothing else. */
static uint32_t pattern_of(struct wr_name_table *names, const char *name)
{
	if (!strpbrk(name, DIGITS) || !name[strspn(name, DIGITS)])
		return 0;

	WR_AUTO_FREE char *pattern = wr_strdup(name);
	char *end = pattern;

	while (*name) {
		const size_t digits = strspn(name, DIGITS);

		*end++ = digits ? '*' : *name;
		name += wr_max(digits, 1);
	}
	*end = '\0';
	return wr_name_table_add_text(names, pattern);
}

void wr_pools_find(struct wr_pools *pools, struct wr_scope *scope)
{
	// From a pattern and the process that started a thread, to the first name that fitted.
	struct wr_map first_names = { 0 };

	for (uint32_t id = 1; id <= scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);
		const uint32_t pattern =
			thread->recorded
				? pattern_of(scope->names,
					     wr_timeline_text(scope->timeline, thread->comm))
				: 0;

		if (!pattern)
			continue;

		const bool is_process = thread->pid == thread->tid && thread->parent;
		const uint64_t key =
			wr_pair(pattern, is_process ? thread->parent->process : thread->process);
		const uint32_t name = wr_scope_text(scope, thread->comm);
		const uint32_t first = wr_map_get(&first_names, key);

		if (!first) {
			wr_map_set(&first_names, key, name);
		} else if (first != name) {
			wr_map_set(&pools->by_name, first, pattern);
			wr_map_set(&pools->by_name, name, pattern);
		}
	}
	wr_map_free(&first_names);
}

void wr_pools_free(struct wr_pools *pools)
{
	wr_map_free(&pools->by_name);
}
