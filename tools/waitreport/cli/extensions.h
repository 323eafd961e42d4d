/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the extension of the output's name says about its format. Case does not matter. */
#pragma once

#include "cli/options.h"

/** Text, unless the name asks for another of our formats. */
enum format format_of_file(const char *path);
/** Whether other programs would take a file of this name for a format that we do not write. */
bool promises_other_format(const char *path);
/** The error for such a name. It offers the `formats`, which are FORMAT_BITs. */
struct wr_error *refuse_extension(const char *path, unsigned int formats);
