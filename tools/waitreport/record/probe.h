/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A temporary kernel probe that tells the paths of opened files. A process of its own removes it
 * once we let go or die, so it does not outlast even a SIGKILL.
 */
#pragma once

#include <sys/types.h>

#include "record/host.h"

struct probe {
	/** Such as "waitreport:path_7"; NULL while there is none. */
	char *event;
	/** The file that lists the probes, and the line that removes this one. */
	char *list, *removal;
	pid_t keeper;
	int leash;
};

/** Call it with the signals blocked, and before anything else is forked. An error is not fatal. */
struct wr_error *probe_add(struct probe *probe, const struct host *host);
/** Once perf has ended. The error has the command that removes it by hand. */
struct wr_error *probe_remove(struct probe *probe);
