/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `waitreport pack`. */
#pragma once

/** `words` are those from "pack" on. Gives the exit status. */
int pack_main(int count, char **words);
