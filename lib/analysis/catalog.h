/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The names that results are made of. Each recording numbers its names and chains in its own way;
 * here they are numbered once for all, so that results outlive their recording and can be summed.
 *
 * A site is a frame without its address, and a stack is a list of sites: chains that differ only
 * in where within a function they are become one stack. All zeroes is an empty catalog.
 */
#pragma once

#include "base/intern.h"
#include "base/map.h"
#include "stacks/stacks.h"

/** The names are numbers of texts. */
struct wr_site {
	uint32_t function;
	/** What to show: the function, with its file and line if those were asked for. */
	uint32_t label;
	uint32_t binary, build_id, source, line;
	bool kernel, inlined;
	/** It is no function, but says something, such as who the waker is. */
	bool remark;
	bool named;
};

struct wr_catalog {
	struct wr_pool texts, sites, stacks;
	/** Source lines were found for another purpose, and are to stay out of labels. */
	bool plain_labels;
};

/** Numbers of sites, outermost first. */
struct wr_stack {
	const uint32_t *sites;
	size_t count;
};

/** Gives a stack. `known_frames` remembers the sites of one recording's frames. */
uint32_t wr_catalog_add_frames(struct wr_catalog *catalog, struct wr_frames frames,
			       struct wr_map *known_frames);
/** Gives a site. */
uint32_t wr_catalog_add_remark(struct wr_catalog *catalog, const char *text);
/** Gives a stack that stands in for a missing chain. It names the syscall, unless that is 0. */
uint32_t wr_catalog_no_chain(struct wr_catalog *catalog, uint32_t syscall);
void wr_catalog_free(struct wr_catalog *catalog);

static inline uint32_t wr_catalog_add_text(struct wr_catalog *catalog, const char *text)
{
	return wr_intern_text(&catalog->texts, text);
}

static inline uint32_t wr_catalog_add_stack(struct wr_catalog *catalog, struct wr_stack stack)
{
	return wr_intern(&catalog->stacks, stack.sites, stack.count * sizeof(*stack.sites));
}

static inline const char *wr_catalog_text(const struct wr_catalog *catalog, uint32_t text)
{
	return wr_pool_text(&catalog->texts, text);
}

static inline const struct wr_site *wr_catalog_site(const struct wr_catalog *catalog, uint32_t site)
{
	return wr_pool_bytes(&catalog->sites, site);
}

static inline struct wr_stack wr_catalog_stack(const struct wr_catalog *catalog, uint32_t stack)
{
	return (struct wr_stack){ wr_pool_bytes(&catalog->stacks, stack),
				  wr_pool_size(&catalog->stacks, stack) / sizeof(uint32_t) };
}

/** Whether a site is in the C or C++ library, or the like. */
bool wr_catalog_is_runtime(const struct wr_catalog *catalog, const struct wr_site *site);

/**
 * The site that best says where a program is: the innermost one in its own code, past the kernel
 * and the C and C++ libraries. Failing that, a library's, or NULL.
 */
const struct wr_site *wr_catalog_caller(const struct wr_catalog *catalog, uint32_t stack);
/** How many sites lead up to and include that one; 0 if there is none. */
size_t wr_catalog_caller_depth(const struct wr_catalog *catalog, uint32_t stack);
/** A stack in brief: up to `most` sites from that one outwards, as far as main(). Gives how many.
 */
size_t wr_catalog_callers(const struct wr_catalog *catalog, uint32_t stack,
			  const struct wr_site **ret, size_t most);
