/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Print each wait of 10 ms or more: example RECORDING [SYMFS KALLSYMS] */
#include <inttypes.h>
#include <stdio.h>
#include <waitreport/waitreport.h>

static int print_wait(struct wr_recording *recording, const struct wr_span *span, void *out)
{
	const uint32_t chain = wr_span_chain(span);

	if (!wr_state_is_wait(wr_span_state(span)) || wr_span_duration_ns(span) < 10000000)
		return 0;
	fprintf(out, "%" PRIu64 " ns (%s): %s in %s at", wr_span_duration_ns(span),
		wr_bound_name(wr_span_bound(span)), wr_span_comm(recording, span),
		wr_span_syscall_name(recording, span));
	for (size_t i = 0; i < wr_chain_user_depth(recording, chain); i++)
		fprintf(out, " %s", wr_chain_function(recording, chain, i));
	fputc('\n', out);
	return 0;
}

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "perf.data", *warning;
	const struct wr_options options = { .size = sizeof(options),
					    .symfs = argc > 2 ? argv[2] : NULL,
					    .kallsyms = argc > 3 ? argv[3] : NULL };
	struct wr_recording *recording = NULL;
	struct wr_error *error = wr_recording_open(&path, 1, &options, &recording);

	if (!error)
		error = wr_recording_read(recording, print_wait, stdout);
	for (size_t i = 0; !error && (warning = wr_recording_warning(recording, i)); i++)
		fprintf(stderr, "warning: %s\n", warning);
	wr_recording_close(recording);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", wr_error_message(error));
	wr_error_free(error);
	return 1;
}
