/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/elf_symbols.h"

#include <gelf.h>

struct symbol_table {
	/** NULL if there is no such table. */
	Elf_Data *entries;
	/** The index of the section that holds the names. */
	size_t names;
};

static struct symbol_table find_table(const struct wr_image *image, uint32_t type)
{
	Elf_Scn *section = wr_image_section(image, type);
	GElf_Shdr header;

	if (!section || !gelf_getshdr(section, &header))
		return (struct symbol_table){ 0 };
	// libelf loads the names when it is asked for the first.
	WR_WATCH_MEMORY(elf_strptr(image->elf, header.sh_link, 0));
	return (struct symbol_table){ WR_WATCH_MEMORY(elf_getdata(section, NULL)), header.sh_link };
}

/* How far a symbol without a size may reach: to the end of its section, if that holds code. */
static uint64_t room_in_code(const struct wr_image *image, const GElf_Sym *entry)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(image->elf, entry->st_shndx), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR) || entry->st_value < header.sh_addr)
		return 0;
	return wr_minus(header.sh_addr + header.sh_size, entry->st_value);
}

/*
 * How many bytes a symbol covers; 0 if it is not of the wanted kind. `complete` says that the table
 * is the full one.
 */
static uint64_t extent(const struct wr_image *image, const GElf_Sym *entry,
		       enum wr_symbol_kind kind, bool complete)
{
	const int type = GELF_ST_TYPE(entry->st_info);

	if (entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS)
		return 0;
	if (kind == WR_VARIABLES)
		return type == STT_OBJECT ? entry->st_size : 0;
	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return 0;
	// Assembly often gives no size. Such a symbol ends at the next one, but only a complete
	// table shows which that is.
	return entry->st_size || !complete ? entry->st_size : room_in_code(image, entry);
}

/* Arm and RISC-V mark code and data with "$x" and "$d", and assemblers leave ".L" labels. */
static bool is_real_name(const char *name)
{
	return name && name[0] && name[0] != '$' && !wr_starts_with(name, ".L") &&
	       !wr_starts_with(name, ".annobin");
}

static uint8_t binding_of(const GElf_Sym *entry)
{
	const int binding = GELF_ST_BIND(entry->st_info);

	return binding == STB_LOCAL  ? WR_BINDING_LOCAL
	       : binding == STB_WEAK ? WR_BINDING_WEAK
				     : WR_BINDING_GLOBAL;
}

void wr_elf_symbols_read(const struct wr_image *image, enum wr_symbol_kind kind,
			 struct wr_symbols *symbols)
{
	const bool complete = wr_image_has_symtab(image);
	const struct symbol_table table = find_table(image, complete ? SHT_SYMTAB : SHT_DYNSYM);
	// The lowest bit of an Arm function's address only says that it is Thumb code.
	const uint64_t thumb = image->machine == EM_ARM && kind == WR_FUNCTIONS;
	GElf_Sym entry;

	for (int i = 0; table.entries && gelf_getsym(table.entries, i, &entry); i++) {
		const uint64_t size = extent(image, &entry, kind, complete);
		const char *name = size ? elf_strptr(image->elf, table.names, entry.st_name) : NULL;

		if (is_real_name(name))
			wr_vec_push(&symbols->all,
				    (struct wr_symbol){
					    .address = entry.st_value & ~thumb,
					    .name = name,
					    .size = (uint32_t)wr_min(size, UINT32_MAX),
					    .binding = binding_of(&entry),
					    .open_ended = !entry.st_size,
				    });
	}
}

static uint64_t address_in(const struct wr_image *image, uint32_t type, const char *name)
{
	const struct symbol_table table = find_table(image, type);
	GElf_Sym entry;

	for (int i = 0; table.entries && gelf_getsym(table.entries, i, &entry); i++) {
		const char *found = elf_strptr(image->elf, table.names, entry.st_name);

		if (found && wr_equal(found, name))
			return entry.st_value;
	}
	return 0;
}

uint64_t wr_elf_symbol_address(const struct wr_image *image, const char *name)
{
	return address_in(image, SHT_SYMTAB, name);
}

uint64_t wr_elf_export_address(const struct wr_image *image, const char *name)
{
	return address_in(image, SHT_DYNSYM, name);
}
