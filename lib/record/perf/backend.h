/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The back end that runs `perf record`, and steers it through its control pipes and signals. */
#pragma once

#include "record/backend.h"

/** An error says how to install perf. Destroy *ret either way. */
struct wr_error *wr_perf_backend_create(const struct wr_recorder_request *request,
					const struct wr_system *system,
					const struct wr_recorder_listener *listener,
					struct wr_backend **ret);
/** For such a back end: the shell line that records a setup by hand. The caller frees it. */
char *wr_perf_backend_line(const struct wr_backend *backend, const struct wr_setup *setup);
