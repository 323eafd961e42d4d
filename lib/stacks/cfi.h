/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A site's unwind rule, made once from the call frame information that libdw decodes. */
#pragma once

#include "stacks/arch.h"
#include "stacks/binaries.h"

/** Most sites have one of a few rules, so each is kept once. All zeroes is an empty store. */
struct wr_rules {
	struct wr_pool rules, recipes;
	/** Arrays of struct wr_operation. */
	struct wr_pool expressions;
};

void wr_rules_free(struct wr_rules *rules);

/** Never NULL; it lives as long as `rules`. */
const struct wr_rule *wr_rule_at(struct wr_rules *rules, struct wr_binaries *binaries,
				 const struct wr_arch *arch, const struct wr_site *site);
