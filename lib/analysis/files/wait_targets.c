/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/wait_targets.h"

void wr_wait_targets_attach(struct wr_wait_targets *targets, struct wr_scope *scope)
{
	targets->scope = scope;
}

void wr_wait_targets_close(struct wr_wait_targets *targets)
{
	(void)targets;
}

void wr_wait_targets_free(struct wr_wait_targets *targets)
{
	wr_vec_free(&targets->exchanges);
}

uint32_t wr_wait_target_of(struct wr_wait_targets *targets, const struct wr_span *span)
{
	(void)targets, (void)span;
	return 0;
}

struct wr_wait_target wr_wait_target(const struct wr_wait_targets *targets, uint32_t target)
{
	(void)targets, (void)target;
	return (struct wr_wait_target){ 0 };
}

bool wr_wait_targets_serves(const struct wr_wait_targets *targets, uint32_t thread)
{
	(void)targets, (void)thread;
	return false;
}
