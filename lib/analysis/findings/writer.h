/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a finding is, and what its words are written with. */
#pragma once

#include "analysis/common/short_chains.h"
#include "analysis/view/reading.h"
#include "analysis/why/parts.h"

enum {
	WR_MOST_DETAILS = 10
};

/** In the order of the list. */
enum wr_finding_kind {
	WR_FINDING_DEADLOCK,
	/** A peer that holds up a server's slowest requests, if the main findings do not lead with
	 * it. */
	WR_FINDING_UPSTREAM,
	WR_FINDING_MAIN,
	/** What other threads did while the main thread slept. */
	WR_FINDING_MEANWHILE,
	/** How long a server's requests took. */
	WR_FINDING_REQUESTS,
	WR_FINDING_IDLE,
	WR_FINDING_KIND_COUNT
};

/** Its words are texts of the name table. */
struct wr_finding {
	enum wr_finding_kind kind;
	/** Its time, and what that is a share of; `whole` is 0 if it is no share of anything. */
	uint64_t total, whole;
	wr_bounds bounds;
	enum wr_state state;
	/** The sentence in three pieces, such as "worker", "slept" and " in nap (timer)". */
	uint32_t who, verb, rest;
	/** Further lines. Those from `first_route` on are routes, with " <- " between their hops.
	 */
	uint32_t details[WR_MOST_DETAILS];
	size_t detail_count, first_route;
	/** The chain of its largest part; and the text of the peer that it waits for, or 0. */
	uint32_t named_chain, peer;
	/** The number of the group that it is made from, or 0. */
	uint32_t group;
};

typedef WR_VEC(struct wr_finding) wr_finding_list;

/** Such as "deadlock" or "idle". */
const char *wr_finding_kind_name(enum wr_finding_kind kind);
/** One more than there is room for is dropped. */
void wr_finding_add_detail(struct wr_finding *finding, uint32_t text);
/* Its sentence in one piece, and its details with "; " between. They live as long as the names. */
const char *wr_finding_sentence(struct wr_name_table *names, const struct wr_finding *finding);
const char *wr_finding_details(struct wr_name_table *names, const struct wr_finding *finding);

struct wr_writer {
	struct wr_reading *reading;
	struct wr_name_table *names;
	const struct wr_short_chains *chains;
	/** What the findings are made from. */
	const struct wr_parts *parts;
	const struct wr_pools *pools;
	/** The process that they are about and the text of its command line, which need no mention.
	 */
	int32_t pid;
	uint32_t command_line;
	/** The recording lacks the wake-ups by interrupts and by other programs. */
	bool misses_outsiders;
};

const char *wr_writer_text(const struct wr_writer *writer, uint32_t text);
/** A new text of the name table. */
uint32_t wr_writer_words(const struct wr_writer *writer, const char *format, ...) WR_PRINTF(2, 3);
struct wr_word wr_writer_time(const struct wr_writer *writer, uint64_t ns);
const char *wr_writer_chain(const struct wr_writer *writer, uint32_t named_chain);
