/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The critical path of one request. A thread that has many requests open is woken for all of them,
 * so its wakers do not tell whom this one waited for. The path is therefore cut into legs first,
 * from its end backwards, and the walk of `why` explains each leg:
 *
 *     proxy      read -- write ............................. read -- write
 *     upstream                  read ---- slow_query ---- write
 *     legs       |- proxy -|------------- upstream -----------|-- proxy --|
 */
#pragma once

#include "analysis/requests/request.h"
#include "analysis/why/walk.h"

/** `sent` are the requests that may have been sent for it, sorted by thread and then by end. */
void wr_walk_request(struct wr_walk *walk, const struct wr_request *request,
		     const wr_request_list *sent);
