/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Everything that code can be mapped from, and the sites in it.
 *
 * A binary is only a description until something asks for its file. A site is a position in a
 * binary, with a number that stands for it in chains. So what is learnt about a site, such as its
 * name or how to unwind from it, is learnt once, however many processes map the binary.
 */
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "stacks/binaries/finder.h"

/** Packed files depend on these numbers. */
enum wr_binary_kind {
	/** No mapping, or one that cannot hold code. */
	WR_BINARY_NONE,
	WR_BINARY_FILE,
	WR_BINARY_VDSO,
	/* The kinds from here on have no file offsets. Their offsets are run-time addresses. */
	/** All the anonymous code of one process. Its path is that of the process's perf map. */
	WR_BINARY_JIT,
	WR_BINARY_KERNEL,
	WR_BINARY_MODULE,
	/** One kernel function that is known by name, such as a BPF program. The name is its path.
	 */
	WR_BINARY_KERNEL_FUNCTION,
};

/**
 * An interpreted method has no code of its own. So in a chain, each Java method stands as this plus
 * the number of its name: an address that no process can have. Packed files depend on it.
 */
#define WR_FIRST_METHOD (UINT64_C(0x7e) << 56)

struct wr_live_jvm;

/** What is known of the runtime behind a process's JIT code. Descriptors are 0 if there are none.
 */
struct wr_jit {
	/** The path of its jitdump file, or NULL. */
	const char *dump;
	/** For a container's process: that file; its /tmp; and the pid that it has there. */
	int dump_fd, tmp_fd;
	int32_t inner_pid;
	/** While it runs: its pid, and its JVM once that has been looked for. */
	int32_t live_pid;
	struct wr_live_jvm *jvm;
	bool tried_jvm;
};

struct wr_binary {
	/** Binaries are counted from 1. */
	uint32_t number;
	enum wr_binary_kind kind;
	struct wr_wanted_file wanted;
	/** It is the same in every reading of a recording; and what that one carries of it, or
	 * NULL. */
	uint64_t identity;
	const struct wr_kept_binary *kept;
	/** The lowest offset at which it was mapped as code; UINT64_MAX if it never was. */
	uint64_t code_offset;
	/** From an offset to its site. */
	struct wr_map sites;
	/** The variables that were found in it, in no order; and their places plus one, by
	 * position. */
	WR_VEC(struct wr_kept_variable) variables;
	struct wr_map variable_places;

	/** What the functions below have found. Each search is made once. */
	struct wr_found_file file;
	struct wr_image *debug;
	/** A file that is no longer believed, but may still be pointed into. */
	struct wr_image *overwritten;
	const struct wr_embedded_file *embedded;
	bool tried_file, tried_debug;
	struct wr_jit jit;
	/** A recorder has made sure that it can get at the file. */
	bool is_at_hand;
	/** It is CPython's interpreter. */
	bool is_python;
	/** There is no debug file but one of another build. */
	bool has_wrong_debug;
};

struct wr_unwind_rule;

struct wr_code_site {
	struct wr_binary *binary;
	uint64_t offset;
	/** The unwinder keeps its rule here, because it needs it for every frame. NULL at first. */
	const struct wr_unwind_rule *rule;
};

struct wr_binaries {
	struct wr_finder finder;
	/** A binary's number is that of its key: its kind, path, build id, device, inode and
	 * generation. */
	struct wr_pool paths, keys;
	WR_VEC(struct wr_binary *) all;
	/** Site 0 stands for every address outside the mappings. */
	WR_VEC(struct wr_code_site) sites;
	/** The binary of all Java methods, once there is one; and their names. */
	struct wr_binary *methods;
	struct wr_pool method_names;
	/** What could not be had from running processes. */
	struct wr_diag live_problems;
};

/** `binaries` must be all zeroes. */
void wr_binaries_init(struct wr_binaries *binaries, const struct wr_machine *machine,
		      const struct wr_stacks_options *options);
void wr_binaries_deinit(struct wr_binaries *binaries);

/** The binary of a mapping, which is added if it is the first of its key. It never moves. */
struct wr_binary *wr_binaries_get(struct wr_binaries *binaries, enum wr_binary_kind kind,
				  const struct wr_mapping *mapping);

/** The slow path of wr_binaries_site(). */
uint32_t wr_binaries_add_site(struct wr_binaries *binaries, struct wr_binary *binary,
			      uint64_t offset);

/** The number of the site at an offset of a binary. */
static inline uint32_t wr_binaries_site(struct wr_binaries *binaries, struct wr_binary *binary,
					uint64_t offset)
{
	const uint32_t site = wr_map_get(&binary->sites, offset);

	return wr_likely(site) ? site : wr_binaries_add_site(binaries, binary, offset);
}

static inline bool wr_is_method(uint64_t address)
{
	return address >> 32 == WR_FIRST_METHOD >> 32;
}

/** The site of such an address. */
uint32_t wr_binaries_method_site(struct wr_binaries *binaries, uint64_t address);

/** Whether it is an ELF file in user space. Only those have images and debug files. */
static inline bool wr_binary_is_elf(const struct wr_binary *binary)
{
	return binary->kind == WR_BINARY_FILE || binary->kind == WR_BINARY_VDSO;
}

static inline bool wr_binary_in_kernel(const struct wr_binary *binary)
{
	return binary->kind >= WR_BINARY_KERNEL;
}

/** The binary's own file. NULL if there is none to believe, and `file.problem` then says why. */
struct wr_image *wr_binary_image(struct wr_binaries *binaries, struct wr_binary *binary);
/** Stop believing the files that have been overwritten since they were opened. */
void wr_binaries_drop_overwritten(struct wr_binaries *binaries);
/** Its separate debug file, or NULL. */
struct wr_image *wr_binary_debug_file(struct wr_binaries *binaries, struct wr_binary *binary);
/** What the recording itself carries of it, or NULL. */
const struct wr_embedded_file *wr_binary_embedded_file(struct wr_binaries *binaries,
						       struct wr_binary *binary);

/** Turn an offset into the address that the binary's symbols and DWARF use. False if nothing tells.
 */
bool wr_binary_address(struct wr_binaries *binaries, struct wr_binary *binary, uint64_t offset,
		       uint64_t *ret);
