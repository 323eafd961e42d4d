/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A site's unwind rule, from its binary's call frame information (CFI).
 *
 * CFI is a table with a row for each address and a column for each register. libdw decodes it,
 * which is too slow to do for every frame. So a site's row is turned into a compact rule, once.
 */
#pragma once

#include "stacks/binaries/binaries.h"
#include "stacks/unwind/arch.h"

/** Most sites have one of a few rules, so each is kept once. All zeroes is an empty store. */
struct wr_unwind_rules {
	struct wr_pool rules, recipes;
	/** Arrays of struct wr_dwarf_operation. */
	struct wr_pool expressions;
};

void wr_unwind_rules_free(struct wr_unwind_rules *rules);

/** The rule is never NULL, and lives as long as `rules`. */
const struct wr_unwind_rule *wr_unwind_rule_at(struct wr_unwind_rules *rules,
					       struct wr_binaries *binaries,
					       const struct wr_arch *arch,
					       const struct wr_code_site *site);
