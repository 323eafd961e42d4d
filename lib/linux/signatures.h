/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a syscall's arguments are, and how to put them into words. A recording holds six registers
 * for every syscall, so without this even their number is unknown.
 *
 * A signature has a letter for each argument:
 *
 *     f  a descriptor       i  an int          p  a pointer         s  a path
 *     a  one, or AT_FDCWD   u  a size          x  an int's flags    o  a mode
 *     q  a 64-bit offset    l  a signed long   ?  anything
 *
 * A capital letter stands for one set of named constants, which arguments.c lists.
 */
#pragma once

#include "base/vec.h"
#include "linux/syscall_names.h"
#include "model/event.h"

/** "??????" if the syscall is not known. */
const char *wr_signature_of(const char *syscall_name);
/** Whether what it returns is an address. */
bool wr_returns_address(const char *syscall_name);

/** The arguments of one syscall. `narrow` is set if a long has 32 bits. */
struct wr_arguments {
	const char *signature;
	uint64_t values[WR_SYSCALL_ARGS];
	/** The first path among them, or NULL if it was not recorded. */
	const char *path;
	enum wr_abi abi;
	bool narrow;
};

typedef WR_VEC(char) wr_line;

/** Such as `AT_FDCWD, "/etc/hosts", O_RDONLY|O_CLOEXEC`. It replaces what `line` held. */
const char *wr_arguments_text(const struct wr_arguments *arguments, wr_line *line);
