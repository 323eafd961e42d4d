/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/report/recursion.h"

enum {
	/** A function recurs if a chain has it this often. */
	OFTEN = 4,
	/** A chain is deep if more than this many of its frames are of functions that recur. */
	DEEP = 48,
};

/** Frames go by their labels, as they do in the graph. */
static struct wr_recurrence *recurrence_of(struct wr_recursion *recursion, uint32_t frame)
{
	struct wr_recurrence *recurrence =
		wr_vec_at(&recursion->labels, wr_name_table_frame(recursion->names, frame)->label);

	if (recurrence->visit != recursion->visit) {
		recurrence->visit = recursion->visit;
		recurrence->count = 0;
	}
	return recurrence;
}

void wr_recursion_study(struct wr_recursion *recursion, struct wr_named_chain chain)
{
	size_t recurring = 0;

	if (chain.count <= DEEP)
		return;
	recursion->visit++;
	for (size_t i = 0; i < chain.count; i++)
		recurrence_of(recursion, chain.frames[i])->count++;
	for (size_t i = 0; i < chain.count; i++)
		recurring += recurrence_of(recursion, chain.frames[i])->count >= OFTEN;
	if (recurring <= DEEP)
		return;
	for (size_t i = 0; i < chain.count; i++) {
		struct wr_recurrence *recurrence = recurrence_of(recursion, chain.frames[i]);

		recurrence->is_recursive |= recurrence->count >= OFTEN;
	}
	if (!recursion->remark)
		recursion->remark = wr_name_table_add_remark(recursion->names, "[recursion]");
}

/** Whether the next frame of the chain that is being visited repeats a recursive function. */
static bool is_repeat(struct wr_recursion *recursion, uint32_t frame)
{
	// A remark parts a waker's frames from those of the thread that it woke.
	recursion->visit += wr_name_table_frame(recursion->names, frame)->remark;

	struct wr_recurrence *recurrence = recurrence_of(recursion, frame);

	return recurrence->count++ && recurrence->is_recursive;
}

const uint32_t *wr_recursion_fold(struct wr_recursion *recursion, struct wr_named_chain *chain)
{
	if (!recursion->remark || !chain->count)
		return NULL;

	uint32_t **owned = wr_vec_add(&recursion->folded);
	uint32_t *frames = *owned = wr_alloc(2 * chain->count, sizeof(*frames));
	uint32_t *left_out = frames + chain->count;
	size_t count = 0, run = 0;

	recursion->visit++;
	for (size_t i = 0; i < chain->count; i++) {
		run = is_repeat(recursion, chain->frames[i]) ? run + 1 : 0;
		// From its second frame on, a run is the remark and its latest frame.
		if (run <= 2)
			count++;
		if (run >= 2) {
			frames[count - 2] = recursion->remark;
			left_out[count - 2]++;
		}
		frames[count - 1] = chain->frames[i];
	}
	memmove(frames + count, left_out, count * sizeof(*frames));
	*owned = wr_realloc(frames, 2 * count, sizeof(*frames));
	*chain = (struct wr_named_chain){ *owned, count };
	return *owned + count;
}

void wr_recursion_free(struct wr_recursion *recursion)
{
	wr_vec_each(frames, &recursion->folded)
		free(*frames);
	wr_vec_free(&recursion->folded);
	wr_vec_free(&recursion->labels);
}
