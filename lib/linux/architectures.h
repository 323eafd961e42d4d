/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the kernel's interface to programs differs from one architecture to the next. */
#pragma once

#include "base/util.h"

/** Families of architectures that number flags and errors alike. */
enum wr_abi {
	WR_ABI_GENERIC,
	WR_ABI_ARM,
	WR_ABI_POWER,
	/** Generic numbers, but clone() takes its arguments in another order. */
	WR_ABI_S390,
	/** It took its numbers from another Unix. */
	WR_ABI_OTHER,
};

struct wr_architecture {
	/** The start of the word that uname gives for it. */
	const char *name;
	/** libseccomp's names for its syscall table, and for that of its 32-bit tasks; or NULL. */
	const char *table, *table_32bit;
	bool is_64bit;
	enum wr_abi abi;
	/** O_CLOEXEC, if it is not the usual bit; else 0. */
	uint32_t own_cloexec;
	/** How far its syscall numbers are above the common ones, as of Linux 5.1. */
	int32_t syscall_offset;
	/** If not 0, each of its ABIs numbers syscalls from another multiple of this. */
	int32_t numbers_per_abi;
	/** It is x86-64, whose tasks may also use the x32 table, and by int 0x80 that of i386. */
	bool mixes_tables;
};

/** By uname's word, which may be NULL. One that is not known is generic, and has no tables. */
const struct wr_architecture *wr_architecture_of(const char *arch);
