/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/spaces/spaces.h"

void wr_spaces_free(struct wr_spaces *spaces)
{
	wr_maps_store_free(&spaces->store);
	wr_vec_free(&spaces->all);
	wr_vec_free(&spaces->spare);
	wr_map_free(&spaces->by_pid);
	wr_map_free(&spaces->generation_by_tid);
}

static uint32_t fresh_number(struct wr_spaces *spaces)
{
	if (spaces->last_number == UINT32_MAX)
		wr_out_of_memory();
	return ++spaces->last_number;
}

static struct wr_space *find(struct wr_spaces *spaces, int32_t pid)
{
	const uint32_t number = wr_map_get(&spaces->by_pid, (uint32_t)pid);

	return number ? &spaces->all.data[number - 1] : NULL;
}

struct wr_space *wr_spaces_edit(struct wr_spaces *spaces, int32_t pid)
{
	struct wr_space *space = find(spaces, pid);

	if (space)
		return space;

	const uint32_t index = spaces->spare.count ? spaces->spare.data[--spaces->spare.count]
						   : (uint32_t)spaces->all.count;

	space = wr_vec_at(&spaces->all, index);
	*space = (struct wr_space){ .generation = fresh_number(spaces) };
	wr_map_set(&spaces->by_pid, (uint32_t)pid, index + 1);
	return space;
}

static void discard(struct wr_spaces *spaces, int32_t pid)
{
	struct wr_space *space = find(spaces, pid);

	if (!space)
		return;
	wr_maps_release(&spaces->store, space->maps);
	wr_maps_release(&spaces->store, space->before_exec);
	wr_map_set(&spaces->by_pid, (uint32_t)pid, 0);
	wr_vec_push(&spaces->spare, (uint32_t)(space - spaces->all.data));
}

void wr_spaces_add_thread(struct wr_spaces *spaces, int32_t pid, int32_t tid)
{
	struct wr_space *space = wr_spaces_edit(spaces, pid);

	if (wr_map_get(&spaces->generation_by_tid, (uint32_t)tid) == space->generation)
		return;
	wr_map_set(&spaces->generation_by_tid, (uint32_t)tid, space->generation);
	space->threads++;
}

void wr_spaces_map(struct wr_spaces *spaces, int32_t pid, struct wr_region region)
{
	struct wr_space *space = wr_spaces_edit(spaces, pid);

	wr_maps_insert(&spaces->store, &space->maps, region);
	space->stamp = fresh_number(spaces);
}

void wr_spaces_fork(struct wr_spaces *spaces, int32_t pid, int32_t parent_pid)
{
	discard(spaces, pid);

	struct wr_space *child = wr_spaces_edit(spaces, pid);
	const struct wr_space *parent = find(spaces, parent_pid);

	if (parent) {
		child->maps = wr_maps_copy(parent->maps);
		child->program = parent->program;
		// The child does not get `before_exec`, so then its mappings are not quite the
		// parent's.
		child->stamp = parent->before_exec ? fresh_number(spaces) : parent->stamp;
	}
	wr_spaces_add_thread(spaces, pid, pid);
}

void wr_spaces_exec(struct wr_spaces *spaces, int32_t pid)
{
	struct wr_space *space = wr_spaces_edit(spaces, pid);
	const uint32_t number = fresh_number(spaces);

	// Whichever thread called it is now the only one, under the leader's tid.
	wr_maps_release(&spaces->store, space->before_exec);
	*space = (struct wr_space){ .before_exec = space->maps,
				    .stamp = number,
				    .generation = number };
	wr_spaces_add_thread(spaces, pid, pid);
}

/* Let a space linger, in place of the oldest one that has not been sampled lately. */
static void linger(struct wr_spaces *spaces, int32_t pid)
{
	for (;;) {
		const bool full = spaces->exits >= WR_LINGERING_SPACES;
		int32_t *place = &spaces->lingering[spaces->exits++ % WR_LINGERING_SPACES];
		struct wr_space *oldest = full && *place != pid ? find(spaces, *place) : NULL;

		if (oldest && !oldest->threads) {
			if (oldest->sampled) {
				oldest->sampled = false;
				continue;
			}
			discard(spaces, *place);
		}
		*place = pid;
		return;
	}
}

void wr_spaces_exit(struct wr_spaces *spaces, int32_t pid, int32_t tid)
{
	struct wr_space *space = find(spaces, pid);

	if (!space || wr_map_get(&spaces->generation_by_tid, (uint32_t)tid) != space->generation)
		return;
	wr_map_set(&spaces->generation_by_tid, (uint32_t)tid, 0);
	if (--space->threads)
		return;
	space->sampled = false;
	linger(spaces, pid);
}
