/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The state and the life that the requests view shares with its form for --slowest. */
#pragma once

#include "analysis/requests/requests.h"
#include "analysis/view/view.h"
#include "model/wish.h"

/** The tables read only its first member, so they can be given any `struct wr_requests`. */
struct wr_requests_result {
	struct wr_requests requests;
	struct wr_history history;
	struct wr_pools pools;
};

enum {
	WR_REQUESTS_NEEDS = WR_NEED_WAITS | WR_NEED_WAKERS | WR_NEED_SYSCALLS | WR_NEED_FILES
};

void wr_requests_view_start(void *state, const struct wr_settings *settings);
struct wr_error *wr_requests_view_attach(void *state, struct wr_reading *reading);
struct wr_error *wr_requests_view_collect(void *state, struct wr_reading *reading);
void wr_requests_view_finish(void *state, struct wr_reading *reading);
void wr_requests_view_free(void *state);
