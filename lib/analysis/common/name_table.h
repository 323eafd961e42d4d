/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The names that results are made of. Each recording numbers its names and chains in its own way;
 * here they are numbered once for all, so that results outlive their recording and can be summed.
 *
 * A named frame is a frame without its address, and a named chain is a list of those: chains that
 * differ only in where within a function they are become one named chain. All zeroes is an empty
 * name table.
 */
#pragma once

#include "analysis/common/origins.h"
#include "base/intern.h"
#include "base/map.h"
#include "stacks/stacks.h"

/** A frame without its address. Its names are texts, which is to say numbers in the name table. */
struct wr_named_frame {
	uint32_t function;
	/** What to show: the function, with its file and line if those were asked for. */
	uint32_t label;
	/** The same for a short chain, where a JIT compiler's name is made plainer. */
	uint32_t brief;
	/** An enum wr_origin. */
	uint32_t origin;
	uint32_t binary, build_id, source, line;
	bool kernel, inlined;
	/** It is no function but a remark in its place, such as "[woken by timer]". */
	bool remark;
	/** A symbol was found for it. */
	bool named;
};

struct wr_name_table {
	struct wr_pool texts, frames, chains;
	/** From a binary and a function to their enum wr_origin, plus one. */
	struct wr_map origins;
	/** Source lines were found for another purpose, and are to stay out of labels. */
	bool plain_labels;
};

/** Numbers of frames, outermost first. */
struct wr_named_chain {
	const uint32_t *frames;
	size_t count;
};

/**
 * Add a chain of one recording, and return the named chain. `known_frames` is a cache that the
 * caller keeps for that recording, so that each frame is named once.
 */
uint32_t wr_name_table_add_frames(struct wr_name_table *names, struct wr_frames frames,
				  struct wr_map *known_frames);
/** Add a remark, and return its frame. */
uint32_t wr_name_table_add_remark(struct wr_name_table *names, const char *text);
/** A named chain that stands in for a missing one. It names the syscall, unless that is 0. */
uint32_t wr_name_table_no_chain(struct wr_name_table *names, uint32_t syscall_name);
void wr_name_table_free(struct wr_name_table *names);

static inline uint32_t wr_name_table_add_text(struct wr_name_table *names, const char *text)
{
	return wr_intern_text(&names->texts, text);
}

static inline uint32_t wr_name_table_add_chain(struct wr_name_table *names,
					       struct wr_named_chain named_chain)
{
	return wr_intern(&names->chains, named_chain.frames,
			 named_chain.count * sizeof(*named_chain.frames));
}

static inline const char *wr_name_table_text(const struct wr_name_table *names, uint32_t text)
{
	return wr_pool_text(&names->texts, text);
}

static inline const struct wr_named_frame *wr_name_table_frame(const struct wr_name_table *names,
							       uint32_t frame)
{
	return wr_pool_bytes(&names->frames, frame);
}

static inline struct wr_named_chain wr_name_table_chain(const struct wr_name_table *names,
							uint32_t named_chain)
{
	return (struct wr_named_chain){ wr_pool_bytes(&names->chains, named_chain),
					wr_pool_size(&names->chains, named_chain) /
						sizeof(uint32_t) };
}

/** Whether a frame is in a language's library or interpreter. */
static inline bool wr_frame_is_runtime(const struct wr_named_frame *frame)
{
	return frame->origin >= WR_ORIGIN_STANDARD;
}

/**
 * The frame that best says where a program is: the innermost one in its own code, past the kernel
 * and the runtime. Failing that, the one whose origin tells most, or NULL.
 */
const struct wr_named_frame *wr_name_table_caller(const struct wr_name_table *names,
						  uint32_t named_chain);
/** How many frames lead up to and include that caller; 0 if there is none. */
size_t wr_name_table_caller_depth(const struct wr_name_table *names, uint32_t named_chain);
/**
 * A named chain in brief: up to `most` frames from that caller outwards, as far as main(). Returns
 * how many it has put in `ret`.
 */
size_t wr_name_table_callers(const struct wr_name_table *names, uint32_t named_chain,
			     const struct wr_named_frame **ret, size_t most);
