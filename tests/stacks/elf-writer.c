/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elf-writer.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>
#include <zlib.h>

struct bytes {
	WR_VEC(uint8_t) all;
	bool big_endian;
};

struct writer {
	Elf *elf;
	const struct elf_file *file;
	size_t word_size;
	bool big_endian;
	uint64_t next_offset;
	/** One table for the names of sections and of symbols. */
	struct bytes names;
};

enum {
	TEXT_SECTION = 1,
	NAMES_SECTION = 3
};

static void put(struct bytes *bytes, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		wr_vec_push(&bytes->all,
			    (uint8_t)(value >> 8 * (bytes->big_endian ? size - 1 - i : i)));
}

static uint32_t put_bytes(struct bytes *bytes, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		put(bytes, ((const uint8_t *)data)[i], 1);
	return (uint32_t)(bytes->all.count - size);
}

static uint32_t put_text(struct bytes *bytes, const char *string)
{
	return put_bytes(bytes, string, strlen(string) + 1);
}

static Elf_Data *add_section(struct writer *writer, const char *name, GElf_Shdr header,
			     void *content)
{
	Elf_Scn *section = elf_newscn(writer->elf);
	Elf_Data *data = elf_newdata(section);

	header.sh_name = name ? put_text(&writer->names, name) : 0;
	header.sh_offset = writer->next_offset;
	header.sh_addralign = 4;
	writer->next_offset += (header.sh_size + 7) / 8 * 8;
	*data = (Elf_Data){ keep(content), ELF_T_BYTE, EV_CURRENT, header.sh_size, 0, 4 };
	ck_assert(gelf_update_shdr(section, &header));
	return data;
}

static void add_bytes(struct writer *writer, const char *name, uint32_t type, struct bytes *bytes)
{
	add_section(writer, name, (GElf_Shdr){ .sh_type = type, .sh_size = bytes->all.count },
		    bytes->all.data);
}

static void add_symbols(struct writer *writer)
{
	const struct elf_symbol *symbols = writer->file->symbols;
	const size_t size = gelf_fsize(writer->elf, ELF_T_SYM, 1, EV_CURRENT);
	size_t count = 0;

	while (symbols[count].name)
		count++;

	const GElf_Shdr header = { .sh_type = writer->file->stripped ? SHT_DYNSYM : SHT_SYMTAB,
				   .sh_size = (count + 1) * size,
				   .sh_link = NAMES_SECTION,
				   .sh_entsize = size };
	Elf_Data *data = add_section(writer, ".symbols", header, wr_alloc(count + 1, size));

	data->d_type = ELF_T_SYM;
	for (size_t i = 0; i < count; i++) {
		GElf_Sym symbol = {
			.st_name = put_text(&writer->names, symbols[i].name),
			.st_info = symbols[i].info ? symbols[i].info
						   : GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = TEXT_SECTION,
			.st_value = symbols[i].offset + ELF_BIAS,
			.st_size = symbols[i].size,
		};

		ck_assert(gelf_update_sym(data, (int)i + 1, &symbol));
	}
}

static void add_names(struct writer *writer)
{
	enum {
		ROOM = 4096
	};

	add_section(writer, ".strtab", (GElf_Shdr){ .sh_type = SHT_STRTAB, .sh_size = ROOM },
		    wr_alloc(ROOM, 1));
}

static void fill_names(struct writer *writer)
{
	Elf_Data *data = elf_getdata(elf_getscn(writer->elf, NAMES_SECTION), NULL);

	ck_assert_uint_le(writer->names.all.count, data->d_size);
	memcpy(data->d_buf, writer->names.all.data, writer->names.all.count);
	wr_vec_free(&writer->names.all);
}

/* One CIE without instructions, then an FDE for each function. Data offsets count downwards. */
static void add_frames(struct writer *writer)
{
	const struct elf_file *file = writer->file;
	const uint8_t cie[] = { 1, 0, 1, 0x7f, file->return_column, 0, 0, 0 };
	struct bytes table = { .big_endian = writer->big_endian };

	put(&table, 4 + sizeof(cie), 4);
	put(&table, file->debug_frame ? UINT32_MAX : 0, 4);
	put_bytes(&table, cie, sizeof(cie));
	for (const struct elf_symbol *symbol = file->symbols; symbol->name; symbol++) {
		if (!symbol->cfi)
			continue;
		put(&table, 4 + 2 * writer->word_size + symbol->cfi_size, 4);
		put(&table, file->debug_frame ? 0 : table.all.count, 4);
		put(&table, symbol->offset + ELF_BIAS, writer->word_size);
		put(&table, symbol->size, writer->word_size);
		put_bytes(&table, symbol->cfi, symbol->cfi_size);
	}
	add_bytes(writer, file->debug_frame ? ".debug_frame" : ".eh_frame", SHT_PROGBITS, &table);
}

static void add_build_id(struct writer *writer)
{
	const struct wr_build_id id = build_id(writer->file->id);
	struct bytes note = { .big_endian = writer->big_endian };

	put(&note, sizeof("GNU"), 4);
	put(&note, id.size, 4);
	put(&note, NT_GNU_BUILD_ID, 4);
	put_text(&note, "GNU");
	put_bytes(&note, id.bytes, id.size);
	add_bytes(writer, ".note.gnu.build-id", SHT_NOTE, &note);
}

static void add_debug_link(struct writer *writer)
{
	struct bytes link = { .big_endian = writer->big_endian };
	size_t size;
	const char *content = read_file(writer->file->debug_link, &size);

	put_text(&link, wr_basename(writer->file->debug_link));
	put(&link, 0, -link.all.count % 4);
	put(&link, crc32_z(0, (const Bytef *)content, size), 4);
	add_bytes(writer, ".gnu_debuglink", SHT_PROGBITS, &link);
}

static void add_code(struct writer *writer)
{
	enum {
		SIZE = ELF_CODE_END - ELF_CODE
	};
	GElf_Phdr code = { PT_LOAD, PF_R | PF_X, ELF_CODE, ELF_CODE + ELF_BIAS, 0, SIZE, SIZE };
	GElf_Phdr bss = { PT_LOAD, PF_R | PF_W, ELF_CODE_END, ELF_CODE_END + ELF_BIAS,
			  0,       0,           ELF_BSS_SIZE };

	ck_assert(gelf_newphdr(writer->elf, 2));
	ck_assert(gelf_update_phdr(writer->elf, 0, &code) &&
		  gelf_update_phdr(writer->elf, 1, &bss));
	add_section(
		writer, ".text",
		(GElf_Shdr){ 0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, code.p_vaddr, 0, SIZE },
		wr_alloc(SIZE, 1));
}

static void finish(struct writer *writer)
{
	GElf_Ehdr header;

	ck_assert(gelf_getehdr(writer->elf, &header));
	header.e_ident[EI_DATA] = writer->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	header.e_type = ET_DYN;
	header.e_machine = writer->file->machine ? writer->file->machine : EM_X86_64;
	header.e_version = EV_CURRENT;
	header.e_phoff = sizeof(Elf64_Ehdr);
	header.e_shoff = writer->next_offset;
	header.e_shstrndx = NAMES_SECTION;
	ck_assert(gelf_update_ehdr(writer->elf, &header));
	elf_flagelf(writer->elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_PERMISSIVE);
	ck_assert_msg(elf_update(writer->elf, ELF_C_WRITE) > 0, "%s", elf_errmsg(-1));
	elf_end(writer->elf);
}

void write_elf(const char *path, struct elf_file file)
{
	write_text(path, "");
	elf_version(EV_CURRENT);

	const int fd = open(path, O_WRONLY | O_CLOEXEC);
	struct writer writer = { elf_begin(fd, ELF_C_WRITE, NULL), &file,
				 file.machine == EM_386 ? 4 : 8, file.machine == EM_S390,
				 ELF_CODE };

	ck_assert(gelf_newehdr(writer.elf, writer.word_size == 4 ? ELFCLASS32 : ELFCLASS64));
	put_text(&writer.names, "");
	add_code(&writer);
	add_symbols(&writer);
	add_names(&writer);
	if (file.return_column)
		add_frames(&writer);
	if (file.id)
		add_build_id(&writer);
	if (file.debug_link)
		add_debug_link(&writer);
	fill_names(&writer);
	finish(&writer);
	close(fd);
}
