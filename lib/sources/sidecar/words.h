/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the sidecar's reader and its writer must spell alike. */
#pragma once

#include "model/snapshot.h"

#define MAGIC "waitreport-sidecar"

enum {
	/** New keywords need no new version: readers pass over those that they do not know. */
	VERSION = 1
};

static const struct {
	const char *word;
	enum wr_state state;
} states[] = {
	{ "running", WR_STATE_RUNNING },     { "sleep", WR_STATE_SLEEP },
	{ "blocked", WR_STATE_BLOCKED },     { "stopped", WR_STATE_STOPPED },
	{ "idle", WR_STATE_IDLE },           { "waiting", WR_STATE_WAITING },
	{ "preempted", WR_STATE_PREEMPTED },
};
