/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <pthread.h>

#include "base/util.h"

/** Start a thread that takes none of the program's signals. False if none can be had. */
bool wr_thread_start(pthread_t *thread, void *(*run)(void *arg), void *arg);
