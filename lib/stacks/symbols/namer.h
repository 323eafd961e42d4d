/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From sites to frames.
 *
 * The namer dresses what the lookup finds: it demangles the symbol, says which binary it is in, and
 * adds source lines and inlined calls if they are wanted. Each site is named once, when it is first
 * asked for.
 */
#pragma once

#include "stacks/symbols/lines.h"
#include "stacks/symbols/lookup.h"

/** The frames of one site, outermost first: a function, then what was inlined into it. */
struct wr_site_frames {
	struct wr_frame *frames;
	size_t count;
};

/** What the namer remembers of a binary. */
struct wr_namer_binary {
	/** NULL until lines or inlined calls are wanted in it. */
	struct wr_line_index *lines;
	/** It is among the namer's missing binaries. */
	bool is_missing;
	/** The recording carries it, but no name for some site; or none of the lines that are
	 * wanted. */
	bool lacks_kept_names, lacks_kept_lines;
	/** Lines were wanted, and its split debug info was not found. */
	bool lacks_split_units;
};

/** Set `lookup`, and leave the rest zero. */
struct wr_namer {
	struct wr_lookup *lookup;
	/** Every string that was made for a frame. */
	struct wr_pool texts;
	/** From the address of a symbol's name to the number of its demangled form in `texts`. */
	struct wr_map shown;
	WR_VEC(struct wr_site_frames) by_site;
	/** Frames that were forgotten, but that a caller may still hold. */
	WR_VEC(struct wr_frame *) retired;
	WR_VEC(struct wr_namer_binary) by_binary;
	/** The binaries in which frames lay, but that gave no symbols. */
	WR_VEC(struct wr_missing_binary) missing;
};

void wr_namer_deinit(struct wr_namer *namer);

/** Have the kernel's sites named afresh, because its symbols have changed. */
void wr_namer_forget_kernel(struct wr_namer *namer);

/** What is known of a site, before it is dressed as frames. */
struct wr_site_name {
	struct wr_symbol_name name;
	/** Why its binary gave no names, or NULL. */
	const char *problem;
	/** Of the binary, if the recording's own names were used; else NULL. */
	const struct wr_build_id *build_id;
	struct wr_line_places places;
};

/** From the recording's own names as far as they go, and else from the providers. */
void wr_look_up_site(struct wr_namer *namer, const struct wr_code_site *site,
		     struct wr_site_name *ret);
/** Whether a recording that carries the kernel's names may still need its symbols. */
bool wr_namer_needs_kernel(const struct wr_namer *namer, const struct wr_binary *kernel);
/** Add to the diagnostics what the recording's own names lacked. */
void wr_namer_explain(const struct wr_namer *namer);

/** At least one frame. They live as long as the namer. */
struct wr_site_frames wr_name_site(struct wr_namer *namer, uint32_t site);
/** A name as the user sees it: without a symbol version, and demangled. NULL if it has no text. */
const char *wr_name_shown(struct wr_namer *namer, const struct wr_symbol_name *name);
