/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How much of the kernel a host's settings let us see, and how to change them to see more. */
#pragma once

#include "record/host/host.h"

/** The most that the settings allow. A container or a security module may allow less. */
enum wr_reach wr_permitted_reach(const struct wr_host *host);
bool wr_permits_all_cpus(const struct wr_host *host);
/**
 * Why the kernel allows no event at all, in the same form as below. The caller frees it.
 */
char *wr_describe_refusal(const struct wr_host *host, const char *consequence);
/**
 * A sentence of the form "CAUSES, so CONSEQUENCE; REMEDY" about all that stands between us and the
 * tracepoints. The caller frees it.
 */
char *wr_describe_obstacles(const struct wr_host *host, const char *consequence);
