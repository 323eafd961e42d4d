/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A made-up machine for `waitreport record`: /proc, /sys and /etc in the folder "root", and
 * mock-perf as its perf. Nothing of the real machine is recorded, probed or changed.
 */
#pragma once

#include "support/command.h"
#include "support/scenario.h"

#define TRACEFS "root/sys/kernel/tracing"

/**
 * Linux 7.2 with tracefs, where we are root. Its perf writes a recording of the process APP, with
 * a second thread APP + 1, in which nothing happens.
 */
void new_machine(void);
/** Make it 6.1, whose syscall events have no paths. */
void use_old_kernel(void);
/** Drop root's capabilities, under this kernel.perf_event_paranoid. */
void become_user(int paranoid);
/** Let APP exist in /proc, with one sleeping thread. */
void add_process(void);

/** Write a file, and the folders that lead to it. */
void put(const char *path, const char *content);
bool exists(const char *path);
