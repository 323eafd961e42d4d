/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every distinct chain, kept once under a small number.
 *
 * A chain has a kernel part and a user part, and a part is a list of sites. Parts are numbered too,
 * because many chains share one, and because a chain's user part may be recorded later than its
 * kernel part. Number 0 is the empty part, and the empty chain.
 */
#pragma once

#include "stacks/unwind/unwind.h"

/** All zeroes is an empty store. */
struct wr_chain_store {
	/** Each is the start of a struct wr_part_draft, up to its last site. */
	struct wr_pool parts;
	/** Each is a struct wr_chain_parts. */
	struct wr_pool chains;
};

/** The numbers of a chain's parts. */
struct wr_chain_parts {
	uint32_t kernel, user;
};

/** A stored part. Its members mean what those of struct wr_part_draft do. */
struct wr_chain_part {
	uint32_t count, end;
	const uint32_t *sites;
};

static inline void wr_chain_store_free(struct wr_chain_store *store)
{
	wr_pool_free(&store->chains);
	wr_pool_free(&store->parts);
}

static inline uint32_t wr_store_part(struct wr_chain_store *store,
				     const struct wr_part_draft *draft)
{
	const size_t size =
		offsetof(struct wr_part_draft, sites) + draft->count * sizeof(*draft->sites);

	return draft->count ? wr_intern(&store->parts, draft, size) : 0;
}

static inline uint32_t wr_store_chain(struct wr_chain_store *store, uint32_t kernel, uint32_t user)
{
	const struct wr_chain_parts parts = { kernel, user };

	return kernel || user ? wr_intern(&store->chains, &parts, sizeof(parts)) : 0;
}

/** The empty part counts as whole. */
static inline struct wr_chain_part wr_stored_part(const struct wr_chain_store *store, uint32_t part)
{
	const uint32_t *words = wr_pool_bytes(&store->parts, part);

	return part ? (struct wr_chain_part){ words[0], words[1], words + 2 }
		    : (struct wr_chain_part){ 0 };
}

static inline struct wr_chain_parts wr_stored_chain(const struct wr_chain_store *store,
						    uint32_t chain)
{
	struct wr_chain_parts parts;

	memcpy(&parts, wr_pool_bytes(&store->chains, chain), sizeof(parts));
	return parts;
}
