/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/binaries/image.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/name_list.h"

/* Real binaries have a handful, and every look-up goes through them. */
enum {
	MOST_SEGMENTS = 256
};

/* A file may be overwritten while a recorder still needs it, so a small one is read at once. */
#define LARGEST_COPIED (4 * WR_MIB)

bool wr_is_packaged(const char *path)
{
	return wr_name_in(path, "/usr/* /lib/* /lib64/* /bin/* /sbin/*") &&
	       !wr_starts_with(path, "/usr/local/");
}

bool wr_image_was_overwritten(const struct wr_image *image)
{
	struct stat status;

	return image->is_mapped && stat(image->path, &status) == 0 &&
	       status.st_ino == image->inode &&
	       ((uint64_t)status.st_size != image->size ||
		wr_date_of(status.st_mtim) != image->modified);
}

void wr_images_init(void)
{
	elf_version(EV_CURRENT);
}

static void read_segments(struct wr_image *image)
{
	GElf_Phdr header;

	for (int i = 0; i < MOST_SEGMENTS && WR_WATCH_MEMORY(gelf_getphdr(image->elf, i, &header));
	     i++)
		if (header.p_type == PT_LOAD)
			wr_vec_push(&image->segments,
				    (struct wr_segment){ header.p_vaddr, header.p_memsz,
							 header.p_offset, header.p_filesz,
							 (header.p_flags & PF_X) != 0 });
}

/* Read the headers. If the image is not ELF, close it and return NULL. */
static struct wr_image *read_headers(struct wr_image *image, const char *path)
{
	GElf_Ehdr header;
	const void *id;

	if (!image->elf || elf_kind(image->elf) != ELF_K_ELF ||
	    !gelf_getehdr(image->elf, &header)) {
		wr_image_close(image);
		errno = ENOEXEC;
		return NULL;
	}

	const ssize_t id_size = WR_WATCH_MEMORY(dwelf_elf_gnu_build_id(image->elf, &id));

	if (id_size > 0)
		image->build_id = wr_build_id_of(id, (size_t)id_size);
	image->machine = header.e_machine;
	image->is_32bit = header.e_ident[EI_CLASS] == ELFCLASS32;
	image->entry = header.e_entry;
	image->path = wr_strdup(path);
	read_segments(image);
	return image;
}

static void read_identity(struct wr_image *image, int fd)
{
	struct stat status;
	struct statx more;
	// The request is declared with a long, but file systems write an int.
	uint32_t generation[2] = { 0 };

	if (fstat(fd, &status) < 0)
		return;
	image->inode = status.st_ino;
	image->size = (uint64_t)status.st_size;
	image->modified = wr_date_of(status.st_mtim);
	image->changed = wr_date_of(status.st_ctim);
	if (statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &more) == 0 && more.stx_mask & STATX_BTIME)
		image->born = wr_date_of(
			(struct timespec){ more.stx_btime.tv_sec, (long)more.stx_btime.tv_nsec });
	if (ioctl(fd, FS_IOC_GETVERSION, generation) == 0)
		image->generation = generation[0];
}

struct wr_image *wr_image_open(const char *path)
{
	return wr_image_open_as(path, path);
}

struct wr_image *wr_image_open_as(const char *path, const char *own_path)
{
	struct wr_image *image = wr_new(struct wr_image);
	const int fd = wr_open_regular(path);

	if (fd < 0) {
		const int problem = errno;

		free(image);
		errno = problem;
		return NULL;
	}
	read_identity(image, fd);
	image->is_mapped = image->size > LARGEST_COPIED || wr_is_packaged(own_path);
	image->elf = WR_WATCH_MEMORY(
		elf_begin(fd, image->is_mapped ? ELF_C_READ_MMAP : ELF_C_READ, NULL));
	if (image->elf && (elf_kind(image->elf) != ELF_K_ELF ||
			   WR_WATCH_MEMORY(elf_cntl(image->elf, ELF_C_FDREAD)))) {
		elf_end(image->elf);
		image->elf = NULL;
	}
	close(fd);
	return read_headers(image, path);
}

struct wr_image *wr_image_of_bytes(char *bytes, size_t size, const char *name)
{
	struct wr_image *image = wr_new(struct wr_image);

	image->memory = bytes;
	image->elf = WR_WATCH_MEMORY(elf_memory(bytes, size));
	return read_headers(image, name);
}

struct wr_image *wr_image_open_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;

	// Nothing gives the vDSO's size, but its section headers are the last thing in it.
	const size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;

	return wr_image_of_bytes(memcpy(wr_alloc(size, 1), header, size), size, "[vdso]");
}

void wr_image_close(struct wr_image *image)
{
	if (!image)
		return;
	dwarf_cfi_end(image->eh_frame);
	dwarf_end(image->dwarf);
	elf_end(image->elf);
	wr_vec_free(&image->segments);
	free(image->memory);
	free(image->path);
	free(image);
}

bool wr_image_address(const struct wr_image *image, uint64_t offset, uint64_t *ret)
{
	wr_vec_each(segment, &image->segments) {
		if (offset - segment->offset < segment->file_size) {
			*ret = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool wr_image_load_bias(const struct wr_image *image, uint64_t start, uint64_t end, uint64_t offset,
			uint64_t *ret)
{
	wr_vec_each(segment, &image->segments) {
		if (segment->executable && offset < segment->offset + segment->file_size &&
		    segment->offset < offset + (end - start)) {
			*ret = start - offset + segment->offset - segment->address;
			return true;
		}
	}
	return false;
}

bool wr_image_has_bytes(const struct wr_image *image, uint64_t offset, const void *bytes,
			size_t size)
{
	size_t file_size;
	const char *file = elf_rawfile(image->elf, &file_size);

	return file && offset <= file_size && size <= file_size - offset &&
	       memcmp(file + offset, bytes, size) == 0;
}

/* False if it has no section of that name with bytes in the file. */
static bool find_section(const struct wr_image *image, const char *name, GElf_Shdr *ret)
{
	size_t names;

	if (WR_WATCH_MEMORY(elf_getshdrstrndx(image->elf, &names)))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
		if (!WR_WATCH_MEMORY(gelf_getshdr(section, ret)) || ret->sh_type == SHT_NOBITS)
			continue;

		const char *found = WR_WATCH_MEMORY(elf_strptr(image->elf, names, ret->sh_name));

		if (found && wr_equal(found, name))
			return true;
	}
	return false;
}

bool wr_image_has_debug_section(const struct wr_image *image, const char *name)
{
	WR_AUTO_FREE char *plain = wr_format(".debug_%s", name);
	WR_AUTO_FREE char *compressed = wr_format(".zdebug_%s", name);
	GElf_Shdr header;

	return find_section(image, plain, &header) || find_section(image, compressed, &header);
}

struct wr_cursor wr_image_section_bytes(const struct wr_image *image, const char *name,
					uint64_t *address)
{
	size_t size = 0;
	const uint8_t *file = (const uint8_t *)WR_WATCH_MEMORY(elf_rawfile(image->elf, &size));
	GElf_Shdr header;

	if (!file || !find_section(image, name, &header) || header.sh_offset > size ||
	    header.sh_size > size - header.sh_offset)
		return (struct wr_cursor){ 0 };
	if (address)
		*address = header.sh_addr;
	return wr_cursor_over(file + header.sh_offset, header.sh_size,
			      (file[EI_DATA] == ELFDATA2MSB) != WR_HOST_BIG_ENDIAN);
}

uint32_t wr_image_checksum(const struct wr_image *image)
{
	size_t size = 0;
	const char *bytes = WR_WATCH_MEMORY(elf_rawfile(image->elf, &size));

	return (uint32_t)crc32_z(0, (const Bytef *)bytes, size);
}

Elf_Scn *wr_image_section(const struct wr_image *image, uint32_t type)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
		if (WR_WATCH_MEMORY(gelf_getshdr(section, &header)) && header.sh_type == type)
			return section;
	return NULL;
}

bool wr_image_has_symtab(const struct wr_image *image)
{
	return WR_WATCH_MEMORY(elf_getdata(wr_image_section(image, SHT_SYMTAB), NULL));
}

Dwarf_CFI *wr_image_eh_frame(struct wr_image *image)
{
	if (!image->tried_eh_frame)
		image->eh_frame = WR_WATCH_MEMORY(dwarf_getcfi_elf(image->elf));
	image->tried_eh_frame = true;
	return image->eh_frame;
}

/* libdw's own handler would end the process. */
__attribute__((noreturn)) static void dwarf_out_of_memory(void)
{
	wr_out_of_memory();
}

Dwarf *wr_image_dwarf(struct wr_image *image)
{
	if (!image->tried_dwarf &&
	    (image->dwarf = WR_WATCH_MEMORY(dwarf_begin_elf(image->elf, DWARF_C_READ, NULL))))
		dwarf_new_oom_handler(image->dwarf, dwarf_out_of_memory);
	image->tried_dwarf = true;
	return image->dwarf;
}
