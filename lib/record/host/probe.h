/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A temporary kernel probe that tells the paths of opened files, for kernels whose tracepoints do
 * not. It is the only change that the recorder makes to a machine. A process of its own, the
 * keeper, removes it once we let go or die, so it does not outlast even a SIGKILL.
 */
#pragma once

#include <sys/types.h>

#include "record/host/host.h"

/** All zeroes stands for no probe. */
struct wr_probe {
	/** Such as "waitreport:path_7"; NULL while there is none. */
	char *event;
	/** The file that lists the kernel's probes, and the line that removes this one from it. */
	char *list, *removal;
	pid_t keeper;
	/** Our end of a pipe to the keeper, which goes to work when this is closed. */
	int leash;
};

/**
 * Call it before anything else is forked, and with the interrupting signals blocked, so that the
 * keeper inherits that. After an error, a recording can go on without paths.
 */
struct wr_error *wr_probe_add(struct wr_probe *probe, const struct wr_host *host);
/** Call it once the back end has stopped. An error gives the command that removes it by hand. */
struct wr_error *wr_probe_remove(struct wr_probe *probe);
