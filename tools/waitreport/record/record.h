/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `waitreport record`: have the recorder make a recording, and say what came of it. */
#pragma once

/** `words` follow "record", and end in a NULL. Gives the exit status. */
int record_main(char *const *words);
