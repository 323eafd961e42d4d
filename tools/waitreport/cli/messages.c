/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/messages.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "formats/safe.h"

void say(const char *kind, const char *text)
{
	fprintf(stderr, "waitreport: %s%s", kind ? kind : "", kind ? ": " : "");
	put_safe(stderr, text);
	fputc('\n', stderr);
}

void say_all(const struct wr_diag *diag, bool quiet)
{
	for (uint32_t i = 1; i <= wr_pool_count(&diag->warnings); i++)
		say("warning", wr_pool_text(&diag->warnings, i));
	for (uint32_t i = 1; !quiet && i <= wr_pool_count(&diag->notes); i++)
		say("note", wr_pool_text(&diag->notes, i));
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * WR_SECOND + (uint64_t)time.tv_nsec;
}

void progress_start(struct progress *progress, bool wanted)
{
	*progress = (struct progress){ wanted && isatty(STDERR_FILENO),
				       .next_update = now() + 500 * WR_MS };
}

void progress_update(struct progress *progress, uint64_t done, uint64_t size)
{
	if (!progress->enabled || now() < progress->next_update)
		return;
	progress->next_update = now() + 100 * WR_MS;
	progress->shown = true;
	fprintf(stderr, "\rReading: %.0f MB", (double)done / 1e6);
	if (size)
		fprintf(stderr, " of %.0f MB", (double)size / 1e6);
	fflush(stderr);
}

void progress_clear(struct progress *progress)
{
	if (progress->shown) {
		fprintf(stderr, "\r%40s\r", "");
		fflush(stderr);
	}
	progress->shown = false;
}
