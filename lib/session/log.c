/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "session/log.h"

void wr_log_flush(struct wr_log *log, const struct wr_diag *diag)
{
	while (log->fn && log->warnings_sent < wr_pool_count(&diag->warnings))
		log->fn(WR_LEVEL_WARNING, wr_pool_text(&diag->warnings, ++log->warnings_sent),
			log->arg);
	while (log->fn && log->notes_sent < wr_pool_count(&diag->notes))
		log->fn(WR_LEVEL_NOTE, wr_pool_text(&diag->notes, ++log->notes_sent), log->arg);
}
