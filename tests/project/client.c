/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program that knows only the installed library. It prints each sleep of naps with its caller. */
#include <waitreport/waitreport.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int print_sleep(struct wr_recording *recording, const struct wr_span *span, void *out)
{
	if (wr_span_state(span) == WR_STATE_SLEEP &&
	    strcmp(wr_span_comm(recording, span), "naps") == 0) {
		const char *caller = wr_chain_function(recording, wr_span_chain(span), 2);

		if (caller)
			fprintf(out, "%s %" PRIu64 "\n", caller, wr_span_duration_ns(span));
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 4) {
		fputs("usage: client RECORDING SYMFS KALLSYMS\n", stderr);
		return 2;
	}
	const struct wr_options options = { .size = sizeof(options),
					    .symfs = argv[2],
					    .kallsyms = argv[3] };
	const char *path = argv[1];
	struct wr_recording *recording = NULL;
	struct wr_error *error = wr_recording_open(&path, 1, &options, &recording);

	if (!error)
		error = wr_recording_read(recording, print_sleep, stdout);
	wr_recording_close(recording);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", wr_error_message(error));
	wr_error_free(error);
	return 1;
}
