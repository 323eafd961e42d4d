/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A command line, cut down to the words that tell it from others of the same program. */
#pragma once

/** `other` is one to tell it from, or "". The caller frees the text. */
char *wr_short_command(const char *line, const char *other);
