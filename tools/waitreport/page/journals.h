/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Journals in the page, which journals.js unpacks. Each is one zlib stream, in base64, of LEB128
 * numbers: how many tracks it has, how many entries each of those has, and then column by column,
 * the bytes of all tracks.
 */
#pragma once

#include <stdio.h>

#include "analysis/common/journal.h"

typedef WR_VEC(uint8_t) packed_journal;

/** What *ret had is replaced. The journal must be whole. */
void pack_journal(const struct wr_journal *journal, packed_journal *ret);
/** How many bytes it takes in the page. */
static inline size_t written_size(const packed_journal *packed)
{
	return (packed->count + 2) / 3 * 4;
}

/** An element of its own, so that the browser need not parse it as JSON. */
void write_journal(FILE *file, const char *name, const packed_journal *packed);
