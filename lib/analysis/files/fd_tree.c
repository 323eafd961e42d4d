/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/fd_tree.h"

enum {
	BITS = 4,
	WIDTH = 1 << BITS,
	ANY_OPEN = WR_FD_OPEN | WR_FD_OPEN_UNTIL_EXEC,
};

/** A leaf, at level 0, has a slot for each of WIDTH numbers. Any other node has WIDTH branches. */
struct wr_fd_node {
	uint32_t references, level;
	/** The states that occur in each slot or branch. */
	uint8_t states[WIDTH];
	/**
	 * What each sweep makes of the whole node, with a reference; or NULL. No sweep adds a file,
	 * so these keep none open that the node itself does not.
	 */
	struct wr_fd_node *swept[WR_SWEEP_COUNT];
	union {
		struct wr_descriptor slots[WIDTH];
		/** NULL where all of a branch's numbers are in one state, and not open. */
		struct wr_fd_node *branches[WIDTH];
	};
};

static const struct {
	uint8_t from, to;
} sweeps[WR_SWEEP_COUNT] = {
	[WR_SWEEP_EXEC] = { WR_FD_OPEN_UNTIL_EXEC, WR_FD_FREE },
	[WR_SWEEP_MARK] = { WR_FD_OPEN, WR_FD_OPEN_UNTIL_EXEC },
	[WR_SWEEP_CLOSE_SEEN] = { ANY_OPEN | WR_FD_LIKELY_FREE, WR_FD_FREE },
	[WR_SWEEP_CLOSE_ALL] = { ANY_OPEN | WR_FD_LIKELY_FREE | WR_FD_UNSEEN, WR_FD_FREE },
	[WR_SWEEP_BLUR] = { WR_FD_FREE, WR_FD_LIKELY_FREE },
};

/** How many numbers each slot or branch of a node stands for. */
static uint64_t step_at(unsigned int level)
{
	return UINT64_C(1) << BITS * level;
}

static size_t place_at(unsigned int level, uint64_t fd)
{
	return (fd >> BITS * level) % WIDTH;
}

static uint64_t end_of(struct wr_fd_tree tree)
{
	return tree.root ? step_at(tree.height + 1) : 0;
}

static uint8_t states_of(const struct wr_fd_node *node)
{
	uint8_t states = 0;

	for (size_t i = 0; i < WIDTH; i++)
		states |= node->states[i];
	return states;
}

/** A node whose numbers are all in one state. The caller has the one reference to it. */
static struct wr_fd_node *create(struct wr_fd_forest *forest, unsigned int level, uint8_t state)
{
	struct wr_fd_node *node;

	if (forest->spare.count) {
		node = forest->spare.data[--forest->spare.count];
	} else {
		struct wr_fd_node **place = wr_vec_add(&forest->all);

		node = *place = wr_new(struct wr_fd_node);
	}
	memset(node, 0, sizeof(*node));
	node->references = 1;
	node->level = level;
	memset(node->states, state, sizeof(node->states));
	return node;
}

static struct wr_fd_node *hold(struct wr_fd_node *node)
{
	if (node)
		node->references++;
	return node;
}

static void hold_file(struct wr_file *file)
{
	if (file)
		wr_file_hold(file)->descriptors++;
}

static void release_file(struct wr_fd_forest *forest, struct wr_file *file)
{
	if (!file)
		return;
	file->descriptors--;
	wr_file_release(forest->files, file);
}

static void let_go(struct wr_fd_forest *forest, struct wr_fd_node *node)
{
	if (node && !--node->references)
		wr_vec_push(&forest->dying, node);
}

/** This does not recurse, as the results of sweeps can form a chain of any length. */
static void release(struct wr_fd_forest *forest, struct wr_fd_node *node)
{
	let_go(forest, node);
	while (forest->dying.count) {
		node = forest->dying.data[--forest->dying.count];
		for (size_t i = 0; i < WR_SWEEP_COUNT; i++)
			let_go(forest, node->swept[i]);
		for (size_t i = 0; i < WIDTH; i++) {
			if (node->level)
				let_go(forest, node->branches[i]);
			else
				release_file(forest, node->slots[i].file);
		}
		wr_vec_push(&forest->spare, node);
	}
}

static void replace(struct wr_fd_forest *forest, struct wr_fd_node **place, struct wr_fd_node *held)
{
	struct wr_fd_node *old = *place;

	*place = held;
	release(forest, old);
}

/** Make *place a node that may be changed, because nothing else refers to it or depends on it. */
static struct wr_fd_node *own(struct wr_fd_forest *forest, struct wr_fd_node **place)
{
	struct wr_fd_node *node = *place;

	if (node->references == 1) {
		for (size_t i = 0; i < WR_SWEEP_COUNT; i++)
			if (node->swept[i])
				replace(forest, &node->swept[i], NULL);
		return node;
	}

	struct wr_fd_node *copy = create(forest, node->level, 0);

	memcpy(copy->states, node->states, sizeof(node->states));
	for (size_t i = 0; i < WIDTH; i++) {
		if (node->level) {
			copy->branches[i] = hold(node->branches[i]);
		} else {
			copy->slots[i] = node->slots[i];
			hold_file(copy->slots[i].file);
		}
	}
	replace(forest, place, copy);
	return copy;
}

/** Give a branch a node, so that its numbers can differ. Call close_branch() after the change. */
static struct wr_fd_node **open_branch(struct wr_fd_forest *forest, struct wr_fd_node *node,
				       size_t i)
{
	if (!node->branches[i])
		node->branches[i] = create(forest, node->level - 1, node->states[i]);
	return &node->branches[i];
}

static void close_branch(struct wr_fd_forest *forest, struct wr_fd_node *node, size_t i)
{
	const uint8_t states = node->states[i] = states_of(node->branches[i]);

	if (states == WR_FD_UNSEEN || states == WR_FD_FREE || states == WR_FD_LIKELY_FREE)
		replace(forest, &node->branches[i], NULL);
}

/** Make the tree high enough for the numbers below `end`. */
static void grow(struct wr_fd_forest *forest, struct wr_fd_tree *tree, uint64_t end)
{
	if (!tree->root)
		tree->root = create(forest, 0, WR_FD_UNSEEN);
	while (end_of(*tree) < end) {
		struct wr_fd_node *root = create(forest, ++tree->height, WR_FD_UNSEEN);

		root->branches[0] = tree->root;
		tree->root = root;
		close_branch(forest, root, 0);
	}
}

void wr_fd_forest_free(struct wr_fd_forest *forest)
{
	wr_vec_each(node, &forest->all)
		free(*node);
	wr_vec_free(&forest->all);
	wr_vec_free(&forest->spare);
	wr_vec_free(&forest->dying);
}

struct wr_fd_tree wr_fd_tree_copy(struct wr_fd_tree tree)
{
	return (struct wr_fd_tree){ hold(tree.root), tree.height };
}

void wr_fd_tree_clear(struct wr_fd_forest *forest, struct wr_fd_tree *tree)
{
	tree->height = 0;
	replace(forest, &tree->root, NULL);
}

enum wr_fd_state wr_fd_tree_get(struct wr_fd_tree tree, int32_t fd,
				const struct wr_descriptor **ret)
{
	const struct wr_fd_node *node = tree.root;

	*ret = NULL;
	if (!node || (uint32_t)fd >= end_of(tree))
		return WR_FD_UNSEEN;
	for (;;) {
		const size_t i = place_at(node->level, (uint32_t)fd);

		if (!node->level && node->slots[i].file)
			*ret = &node->slots[i];
		if (!node->level || !node->branches[i])
			return node->states[i];
		node = node->branches[i];
	}
}

/** `base` is the node's lowest number. UINT64_MAX if it has none that will do. */
static uint64_t first_in(const struct wr_fd_node *node, uint64_t base, uint64_t from,
			 unsigned int states)
{
	const uint64_t step = step_at(node->level);
	uint64_t found = UINT64_MAX;

	for (size_t i = 0; i < WIDTH && found == UINT64_MAX; i++, base += step)
		if (base + step > from && node->states[i] & states)
			found = node->level && node->branches[i]
					? first_in(node->branches[i], base, from, states)
					: wr_max(base, from);
	return found;
}

uint64_t wr_fd_tree_first(struct wr_fd_tree tree, uint64_t from, unsigned int states)
{
	const uint64_t found = tree.root ? first_in(tree.root, 0, from, states) : UINT64_MAX;

	return found == UINT64_MAX && states & WR_FD_UNSEEN ? wr_max(from, end_of(tree)) : found;
}

static void set_slot(struct wr_fd_forest *forest, struct wr_fd_node *leaf, size_t i,
		     struct wr_descriptor descriptor)
{
	struct wr_file *old = leaf->slots[i].file;

	hold_file(descriptor.file);
	leaf->slots[i] = descriptor;
	leaf->states[i] = !descriptor.file     ? WR_FD_FREE
			  : descriptor.cloexec ? WR_FD_OPEN_UNTIL_EXEC
					       : WR_FD_OPEN;
	release_file(forest, old);
}

static void set_in(struct wr_fd_forest *forest, struct wr_fd_node **place,
		   struct wr_descriptor descriptor)
{
	struct wr_fd_node *node = own(forest, place);
	const size_t i = place_at(node->level, (uint32_t)descriptor.fd);

	if (!node->level) {
		set_slot(forest, node, i, descriptor);
		return;
	}
	set_in(forest, open_branch(forest, node, i), descriptor);
	close_branch(forest, node, i);
}

void wr_fd_tree_set(struct wr_fd_forest *forest, struct wr_fd_tree *tree,
		    struct wr_descriptor descriptor)
{
	grow(forest, tree, (uint64_t)(uint32_t)descriptor.fd + 1);
	set_in(forest, &tree->root, descriptor);
}

struct sweeping {
	struct wr_fd_forest *forest;
	enum wr_fd_sweep sweep;
	uint64_t first, end;
};

static bool covers(const struct sweeping *job, uint64_t base, uint64_t count)
{
	return job->first <= base && base + count <= job->end;
}

static void sweep_slot(const struct sweeping *job, struct wr_fd_node *leaf, size_t i)
{
	const uint8_t state = sweeps[job->sweep].to;

	if (state & ANY_OPEN)
		leaf->slots[i].cloexec = state == WR_FD_OPEN_UNTIL_EXEC;
	else
		set_slot(job->forest, leaf, i, (struct wr_descriptor){ 0 });
	leaf->states[i] = state;
}

static void sweep_node(const struct sweeping *job, struct wr_fd_node **place, uint64_t base)
{
	struct wr_fd_node *const old = *place;
	const uint64_t step = step_at(old->level);
	const bool is_whole = covers(job, base, WIDTH * step), is_shared = old->references > 1;

	if (is_whole && old->swept[job->sweep]) {
		replace(job->forest, place, hold(old->swept[job->sweep]));
		return;
	}

	struct wr_fd_node *node = own(job->forest, place);

	for (size_t i = 0; i < WIDTH; i++, base += step) {
		if (base + step <= job->first || base >= job->end ||
		    !(node->states[i] & sweeps[job->sweep].from))
			continue;
		if (!node->level) {
			sweep_slot(job, node, i);
		} else if (!node->branches[i] && covers(job, base, step)) {
			node->states[i] = sweeps[job->sweep].to;
		} else {
			sweep_node(job, open_branch(job->forest, node, i), base);
			close_branch(job->forest, node, i);
		}
	}
	if (is_whole && is_shared)
		old->swept[job->sweep] = hold(node);
}

void wr_fd_tree_sweep(struct wr_fd_forest *forest, struct wr_fd_tree *tree, enum wr_fd_sweep sweep,
		      uint64_t first, uint64_t end)
{
	if (first >= end)
		return;
	if (sweeps[sweep].from & WR_FD_UNSEEN)
		grow(forest, tree, end);
	if (tree->root && states_of(tree->root) & sweeps[sweep].from)
		sweep_node(&(struct sweeping){ forest, sweep, first, end }, &tree->root, 0);
}
