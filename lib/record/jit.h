/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What --jit changes in a command's environment, so that its runtime tells the names of its code.
 */
#pragma once

#include "base/words.h"

/**
 * Add "NAME=VALUE" words. They keep what the variables hold now. `reads_jvms` if the recorder reads
 * a JVM's own tables, which then needs nothing.
 */
void wr_jit_environment(wr_words *settings, bool reads_jvms);
