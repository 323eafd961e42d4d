/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/kallsyms.h"

#include <ctype.h>
#include <errno.h>

#include "base/file.h"
#include "base/name_list.h"
#include "stacks/symbols/elf_symbols.h"
#include "stacks/symbols/text_table.h"

#define PADDING_PREFIX "__pfx_"

/* The file gives no sizes, and the next symbol may be far away. */
enum {
	LARGEST_FUNCTION = 128 * 1024
};

/* Give the number of a symbol's module, and keep track of where the module's code starts. */
static uint16_t add_to_module(struct wr_kallsyms *table, const char *name, uint64_t address,
			      bool is_code)
{
	const uint32_t number = wr_intern(&table->module_names, name, strcspn(name, " \t"));
	uint64_t *start = wr_vec_at(&table->module_starts, number);

	if (is_code && (!*start || address < *start))
		*start = address;
	return number <= UINT16_MAX ? (uint16_t)number : 0;
}

/*
 * The name to show for a symbol of code; NULL if it only marks where code ends. It also notes the
 * addresses of the kernel's edges.
 */
static const char *function_name(struct wr_kallsyms *table, const char *name, uint64_t address)
{
	if (name[0] != '_')
		return name;
	// This symbol marks the padding before a function. A thread that is interrupted at the
	// function's first byte is looked up one byte earlier, and so lands here.
	if (wr_starts_with(name, PADDING_PREFIX))
		return name + strlen(PADDING_PREFIX);
	if (name[1] == '_')
		return name;
	if (wr_equal(name, "_text"))
		table->text = address;
	if (wr_equal(name, "_stext"))
		table->stext = address;
	if (wr_equal(name, "_etext"))
		table->etext = address;
	if (wr_equal(name, "_edata"))
		table->edata = address;
	return name[1] == 'e' && wr_name_in(name, "_etext _edata _einittext") ? NULL : name;
}

/* "ADDRESS TYPE NAME", and "[MODULE]" if it is a module's. False if it is no such line. */
static bool parse_line(struct wr_kallsyms *table, char *line)
{
	uint64_t address;

	if (!wr_cut_hex(&line, &address) || !(isalpha((unsigned char)line[0]) || line[0] == '?') ||
	    !wr_is_blank(line[1]))
		return false;

	const char type = line[0];
	const bool is_code = (type | 0x20) == 't' || (type | 0x20) == 'w';
	char *name = wr_skip_blanks(line + 2), *after = name + strcspn(name, " \t");
	const char *module = *after ? strchr(after, '[') : NULL;

	if (after == name)
		return false;
	*after = '\0';
	if (!address || name[0] == '$' || (name[0] == '.' && name[1] == 'L'))
		return true;

	const char *shown = function_name(table, name, address);
	struct wr_symbols *symbols = module ? &table->modules : &table->core;

	wr_vec_push(&symbols->all,
		    (struct wr_symbol){
			    .address = address,
			    .name = is_code ? shown : NULL,
			    .size = LARGEST_FUNCTION,
			    .module = module ? add_to_module(table, module, address, is_code) : 0,
			    .binding = type == 'T'   ? WR_BINDING_GLOBAL
				       : type == 't' ? WR_BINDING_LOCAL
						     : WR_BINDING_WEAK,
			    .open_ended = true,
		    });
	return true;
}

enum wr_problem wr_kallsyms_parse(struct wr_kallsyms *table, char *text, size_t size)
{
	bool any_line = false;

	table->file = text;
	for (char *rest = wr_first_line(text, size), *line;
	     (line = wr_cut_line(&rest, text + size));)
		any_line |= parse_line(table, line);
	wr_symbols_finish(&table->core);
	wr_symbols_finish(&table->modules);
	if (table->core.all.count || table->modules.all.count)
		return WR_PROBLEM_NONE;
	wr_kallsyms_free(table);
	return any_line ? WR_PROBLEM_HIDDEN
	       : size   ? WR_PROBLEM_NOT_KALLSYMS
			: WR_PROBLEM_NO_SYMBOLS;
}

enum wr_problem wr_kallsyms_read(struct wr_kallsyms *table, const char *path)
{
	size_t size;
	char *text = wr_read_file(path, WR_LARGEST_KALLSYMS, &size);

	return text ? wr_kallsyms_parse(table, text, size) : wr_problem_of_errno(errno);
}

enum wr_problem wr_kallsyms_of_vmlinux(struct wr_kallsyms *table, const struct wr_image *vmlinux)
{
	wr_elf_symbols_read(vmlinux, WR_FUNCTIONS, &table->core);
	wr_symbols_finish(&table->core);
	table->text = wr_elf_symbol_address(vmlinux, "_text");
	table->stext = wr_elf_symbol_address(vmlinux, "_stext");
	table->etext = wr_elf_symbol_address(vmlinux, "_etext");
	table->edata = wr_elf_symbol_address(vmlinux, "_edata");
	return table->core.all.count ? WR_PROBLEM_NONE : WR_PROBLEM_NO_SYMBOLS;
}

void wr_kallsyms_free(struct wr_kallsyms *table)
{
	wr_symbols_free(&table->core);
	wr_symbols_free(&table->modules);
	free(table->file);
	wr_pool_free(&table->module_names);
	wr_vec_free(&table->module_starts);
	*table = (struct wr_kallsyms){ 0 };
}
