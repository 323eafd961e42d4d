/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libtraceevent is the only parser of format texts, but it cannot be given one as it is. It crashes
 * on some print formats, even sound ones, crashes or leaks on many a damaged line, and replaces
 * some words that it takes for macros. So a text goes through this guard first, which reads no
 * value from it: it drops the print format and the fields' C types, puts a prefix before each name,
 * and refuses a text whose other parts do not have the shape that kernels write.
 */
#pragma once

#define WR_GUARD_PREFIX "x"

/** A text that is safe to parse, to be freed; NULL if this one is damaged. */
char *wr_format_guard(const char *text);
