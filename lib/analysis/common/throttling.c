/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/throttling.h"

void wr_throttling_attach(struct wr_throttling *throttling, struct wr_scope *scope)
{
	throttling->scope = scope;
}

void wr_throttling_close(struct wr_throttling *throttling)
{
	(void)throttling;
}

void wr_throttling_free(struct wr_throttling *throttling)
{
	(void)throttling;
}

uint64_t wr_throttled_time(struct wr_throttling *throttling, const struct wr_thread *thread,
			   uint64_t start, uint64_t end)
{
	(void)throttling, (void)thread, (void)start, (void)end;
	return 0;
}

uint32_t wr_throttling_text(struct wr_throttling *throttling, const struct wr_thread *thread)
{
	(void)throttling, (void)thread;
	return 0;
}
