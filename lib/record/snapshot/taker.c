/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/snapshot/taker.h"

void wr_snapshot_taker_init(struct wr_snapshot_taker *taker, const struct wr_system *system,
			    struct wr_snapshot *snapshot)
{
	*taker = (struct wr_snapshot_taker){ system, snapshot, .sockets = { system, snapshot } };
}

void wr_snapshot_taker_free(struct wr_snapshot_taker *taker)
{
	wr_socket_index_free(&taker->sockets);
	wr_vec_free(&taker->runners);
}
