/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An image is an ELF file that is open for reading: a program, a library, a debug file or a
 * vmlinux. It is mapped into memory and holds no file descriptor, so thousands can be open at once.
 * Its parts are decoded on demand.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/vec.h"
#include "stacks/binaries/build_id.h"
#include "stacks/runtimes/go_table.h"

/** On every architecture, mappings start at a multiple of this. */
#define WR_SMALLEST_PAGE UINT64_C(4096)

/**
 * A piece of the file that is loaded into memory. `address` is the file's own, before relocation.
 */
struct wr_segment {
	uint64_t address, memory_size;
	uint64_t offset, file_size;
	bool executable;
};

struct wr_image {
	char *path;
	Elf *elf;
	/** What `elf` reads, if that is not a file. */
	char *memory;
	/**
	 * The file's. `modified` is the date of its content, which programs can set at will. They
	 * cannot set `born`, nor `changed`, the date of any change to the inode. `born` and
	 * `generation` are 0 if the file system does not tell.
	 */
	uint64_t inode, size, modified, born, changed;
	uint32_t generation;
	struct wr_build_id build_id;
	uint16_t machine;
	bool is_32bit;
	/** It is read through a mapping, and so changes with the file. */
	bool is_mapped;
	uint64_t entry;
	WR_VEC(struct wr_segment) segments;
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf;
	struct wr_go_table go_table;
	bool tried_eh_frame, tried_dwarf, tried_go_table;
};

/** Call it before any thread opens an image. */
void wr_images_init(void);

/** NULL on failure, with errno: ENOEXEC if the file is not ELF, EINVAL if it is no regular file. */
struct wr_image *wr_image_open(const char *path);
/** The same for a file that is reached by another path than its own. */
struct wr_image *wr_image_open_as(const char *path, const char *own_path);
/** It takes over `bytes`, which must be from malloc(). NULL if they are not ELF. */
struct wr_image *wr_image_of_bytes(char *bytes, size_t size, const char *name);
/** This process's own vDSO, or NULL. */
struct wr_image *wr_image_open_vdso(void);
/** Whether a path is among the system's files, which are replaced and never overwritten. */
bool wr_is_packaged(const char *path);
/** Whether its content has changed since it was opened. It must then not be read any more. */
bool wr_image_was_overwritten(const struct wr_image *image);
/** NULL is allowed. */
void wr_image_close(struct wr_image *image);

/** The address of the byte at a file offset. False if that is not loaded. */
bool wr_image_address(const struct wr_image *image, uint64_t offset, uint64_t *ret);
/** The distance from its own addresses to those in a process, given where some of its code is
 * mapped. */
bool wr_image_load_bias(const struct wr_image *image, uint64_t start, uint64_t end, uint64_t offset,
			uint64_t *ret);
/** Whether the file has these bytes at an offset. */
bool wr_image_has_bytes(const struct wr_image *image, uint64_t offset, const void *bytes,
			size_t size);
/** Whether it has ".debug_NAME", compressed or not. Nothing is decompressed to tell. */
bool wr_image_has_debug_section(const struct wr_image *image, const char *name);
/** Its first section of a type, such as SHT_SYMTAB, or NULL. */
Elf_Scn *wr_image_section(const struct wr_image *image, uint32_t type);
/** The bytes of the first section with a name; none if it has no such. `address` may be NULL. */
struct wr_cursor wr_image_section_bytes(const struct wr_image *image, const char *name,
					uint64_t *address);
/** Whether it has a full symbol table, and not only that of its exports. */
bool wr_image_has_symtab(const struct wr_image *image);
/** The CRC-32 of the whole file, as a debug link gives it. */
uint32_t wr_image_checksum(const struct wr_image *image);

/** Each is NULL if the file has none. The first call for DWARF decompresses all of it. */
Dwarf_CFI *wr_image_eh_frame(struct wr_image *image);
Dwarf *wr_image_dwarf(struct wr_image *image);
/** NULL if it is no Go program, or if it is not certain where its functions start. */
const struct wr_go_table *wr_image_go_table(struct wr_image *image);
