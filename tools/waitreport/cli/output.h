/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the result goes. A file is replaced only once all of its new content is there. */
#pragma once

#include <stdio.h>

#include "cli/options.h"

struct output {
	FILE *file;
	bool is_terminal;
	/** Once it is closed: it was a pipe, and nobody read it to the end. */
	bool reader_left;
	/** For messages. */
	const char *name;
	/** Both are NULL if we write straight to the destination. */
	char *temporary, *destination;
};

struct wr_error *output_open(struct output *output, const struct options *options);
/** Finish the output if `keep`, else drop what can be dropped. A reader that left is no error. */
struct wr_error *output_close(struct output *output, bool keep);
/** Remove the unfinished file, if there is one. For signal handlers. */
void output_abandon(void);
