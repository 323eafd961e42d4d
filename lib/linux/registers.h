/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A syscall's arguments in the user registers. The kernel saves those on entry, and a sample that
 * is taken within the syscall has them as they were. Only the number is gone.
 */
#pragma once

#include "linux/architectures.h"
#include "model/event_details.h"

/**
 * The arguments of the syscall that a sample was taken in. False if it lacks a register, or the
 * architecture does not keep them all. `is_32bit` if the syscall is one of the 32-bit table.
 */
bool wr_arguments_in_registers(const struct wr_architecture *architecture, bool is_32bit,
			       const struct wr_sample *sample, uint64_t ret[WR_SYSCALL_ARGS]);
/** The bits of a sample's mask of registers that it reads, for tasks of either size. */
uint64_t wr_argument_registers(const struct wr_architecture *architecture);
/** All the registers to sample for unwinding and for arguments; 0 if we cannot unwind its stacks.
 */
uint64_t wr_registers_to_sample(const struct wr_architecture *architecture);
/** Whether it can succeed on an architecture. */
bool wr_registers_keep_arguments(const struct wr_architecture *architecture);
