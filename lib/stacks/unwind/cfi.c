/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/unwind/cfi.h"

#include <dwarf.h>

#include "stacks/unwind/expression.h"

enum {
	LONGEST_EXPRESSION = 64,
	/* The code at a program's entry point is at most this long. */
	ENTRY_CODE_SIZE = 128,
};

static const struct wr_unwind_rule no_table = { WR_RULE_NO_TABLE },
				   not_covered = { WR_RULE_NOT_COVERED },
				   outermost = { WR_RULE_OUTERMOST };

void wr_unwind_rules_free(struct wr_unwind_rules *rules)
{
	wr_pool_free(&rules->rules);
	wr_pool_free(&rules->recipes);
	wr_pool_free(&rules->expressions);
}

/*
 * The recipe for a register plus an offset, which nearly all are. For any other expression, the
 * base is WR_SLOT_NONE.
 */
static struct wr_recipe simple_recipe(const struct wr_arch *arch, const Dwarf_Op *ops, size_t count)
{
	uint8_t base = WR_SLOT_NONE;
	uint64_t offset = 0;

	if (count == 1 && ops[0].atom == DW_OP_bregx) {
		base = wr_arch_slot(arch, ops[0].number);
		offset = ops[0].number2;
	} else if (count == 1 && ops[0].atom == DW_OP_call_frame_cfa) {
		base = WR_SLOT_CFA;
	} else if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
		   ops[1].atom == DW_OP_plus_uconst) {
		base = WR_SLOT_CFA;
		offset = ops[1].number;
	}
	return (struct wr_recipe){ .base = (int64_t)offset == (int32_t)offset ? base : WR_SLOT_NONE,
				   .operand = (int32_t)offset };
}

/*
 * Store an expression, with slots in place of registers, and give its number; 0 if it is too long.
 * On x86, an expression reads the program counter through the return address's column.
 */
static uint32_t keep_expression(struct wr_unwind_rules *rules, const struct wr_arch *arch,
				const Dwarf_Op *ops, size_t count, uint64_t pc_column)
{
	struct wr_dwarf_operation operations[LONGEST_EXPRESSION];

	if (count > LONGEST_EXPRESSION)
		return 0;
	for (size_t i = 0; i < count; i++) {
		struct wr_dwarf_operation *to = &operations[i];

		*to = (struct wr_dwarf_operation){ ops[i].atom, (uint32_t)ops[i].offset,
						   ops[i].number, ops[i].number2 };
		if (to->code >= DW_OP_breg0 && to->code <= DW_OP_breg31)
			*to = (struct wr_dwarf_operation){ DW_OP_bregx, to->position,
							   to->code - DW_OP_breg0, to->first };
		if (to->code == DW_OP_bregx)
			to->first = to->first == pc_column && arch->link == WR_SLOT_NONE
					    ? WR_SLOT_PC
					    : wr_arch_slot(arch, to->first);
	}
	return wr_intern(&rules->expressions, operations, count * sizeof(*operations));
}

/* One row of the table, being turned into a rule. */
struct row {
	struct wr_unwind_rules *rules;
	const struct wr_arch *arch;
	Dwarf_Frame *frame;
	int pc_column;
};

static struct wr_recipe recipe_of(const struct row *row, uint8_t target, const Dwarf_Op *ops,
				  size_t count, uint16_t flags)
{
	struct wr_recipe recipe = simple_recipe(row->arch, ops, count);

	if (recipe.base == WR_SLOT_NONE) {
		flags |= WR_RECIPE_EXPRESSION;
		recipe.operand = (int32_t)keep_expression(row->rules, row->arch, ops, count,
							  (uint64_t)row->pc_column);
	}
	recipe.target = target;
	recipe.flags = flags;
	return recipe;
}

/* What a row says of a register's value in the caller. */
enum fate {
	UNDEFINED,
	UNCHANGED,
	RESTORED
};

static enum fate read_column(const struct row *row, int column, uint8_t target,
			     struct wr_recipe *ret)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	*ret = (struct wr_recipe){ target, wr_arch_slot(row->arch, (uint64_t)column) };
	if (WR_WATCH_MEMORY(dwarf_frame_register(row->frame, column, room, &ops, &count)))
		return UNCHANGED;
	if (!count)
		return ops ? UNDEFINED : UNCHANGED;
	if (count == 1 && ops[0].atom == DW_OP_regx)
		ret->base = wr_arch_slot(row->arch, ops[0].number);
	else if (ops[count - 1].atom == DW_OP_stack_value)
		*ret = recipe_of(row, target, ops, count - 1, 0);
	else
		*ret = recipe_of(row, target, ops, count, WR_RECIPE_LOAD);
	return RESTORED;
}

/*
 * Whether a recipe can be left out, because the unwinder sets the stack pointer from the CFA
 * anyway. That is also safer than following s390x code that parks the stack pointer in a
 * floating-point register, whose recorded value may be stale.
 */
static bool is_implied(const struct wr_arch *arch, const struct wr_recipe *recipe)
{
	return recipe->target == arch->sp && !recipe->flags &&
	       (recipe->base == WR_SLOT_CFA || arch->cfa_bias);
}

/*
 * Collect the recipes of the registers that the function has saved. An undefined register counts as
 * unchanged, because libdw's defaults for x86-64 wrongly call rbx undefined.
 */
static uint32_t read_saved(const struct row *row, struct wr_recipe *saved)
{
	uint32_t count = 0;

	for (int slot = 0; slot <= WR_SLOT_LINK; slot++) {
		const int column = slot == WR_SLOT_LINK ? row->arch->high_link : slot;

		if (column != row->pc_column && (column || !slot) &&
		    read_column(row, column, (uint8_t)slot, &saved[count]) == RESTORED &&
		    !is_implied(row->arch, &saved[count]))
			count++;
	}
	return count;
}

static bool is_load_below_cfa(const struct wr_recipe *recipe)
{
	return recipe->flags == WR_RECIPE_LOAD && recipe->base == WR_SLOT_CFA &&
	       recipe->operand <= -8;
}

/* See `reach` in struct wr_unwind_rule. */
static size_t reach_of(const struct wr_unwind_rule *rule)
{
	int64_t lowest = rule->pc.operand;

	if (rule->kind != WR_RULE_CALL || rule->cfa.flags || !is_load_below_cfa(&rule->pc))
		return 0;
	for (uint32_t i = 0; i < rule->saved_count; i++) {
		if (!is_load_below_cfa(&rule->saved[i]))
			return 0;
		if (rule->saved[i].operand < lowest)
			lowest = rule->saved[i].operand;
	}
	return (size_t)-lowest;
}

static const struct wr_unwind_rule *rule_of_frame(struct wr_unwind_rules *rules,
						  const struct wr_arch *arch, Dwarf_Frame *frame)
{
	bool signal = false;
	const struct row row = { rules, arch, frame, dwarf_frame_info(frame, NULL, NULL, &signal) };
	struct wr_unwind_rule rule = { signal ? WR_RULE_SIGNAL : WR_RULE_CALL };
	struct wr_recipe saved[WR_SLOT_COUNT];
	Dwarf_Op *ops;
	size_t count;

	if (row.pc_column < 0 || WR_WATCH_MEMORY(dwarf_frame_cfa(frame, &ops, &count)) || !count)
		return &not_covered;
	if (read_column(&row, row.pc_column, WR_SLOT_PC, &rule.pc) == UNDEFINED)
		return &outermost;
	rule.cfa = recipe_of(&row, WR_SLOT_CFA, ops, count, 0);
	rule.saved_count = read_saved(&row, saved);
	rule.saved = wr_pool_bytes(&rules->recipes, wr_intern(&rules->recipes, saved,
							      rule.saved_count * sizeof(*saved)));
	rule.reach = reach_of(&rule);
	return wr_pool_bytes(&rules->rules, wr_intern(&rules->rules, &rule, sizeof(rule)));
}

/* On x86-64, a Go function with a frame keeps its caller's frame pointer at the top of it. */
static const struct wr_unwind_rule *rule_of_go(struct wr_unwind_rules *rules,
					       const struct wr_arch *arch, struct wr_image *image,
					       uint64_t address)
{
	const struct wr_go_table *table = wr_image_go_table(image);
	struct wr_unwind_rule rule = arch->frame_pointer;
	struct wr_go_function function;
	uint32_t size;

	if (!table || !wr_go_function_of(table, address, &function))
		return NULL;
	if (function.is_outermost)
		return &outermost;
	if (arch->elf_machine != EM_X86_64 || !wr_go_frame_size(table, &function, address, &size))
		return NULL;
	rule.cfa = (struct wr_recipe){ WR_SLOT_CFA, arch->sp, 0, (int32_t)size + arch->word_size };
	rule.saved_count = size > 0;
	rule.reach = reach_of(&rule);
	return wr_pool_bytes(&rules->rules, wr_intern(&rules->rules, &rule, sizeof(rule)));
}

static Dwarf_CFI *debug_frame(struct wr_image *image)
{
	return image && wr_image_has_debug_section(image, "frame")
		       ? WR_WATCH_MEMORY(dwarf_getcfi(wr_image_dwarf(image)))
		       : NULL;
}

/* The row for an address, for the caller to free, or NULL. */
static Dwarf_Frame *look_up(Dwarf_CFI *table, uint64_t address, bool *any_table)
{
	Dwarf_Frame *frame;

	*any_table |= table != NULL;
	return table && !WR_WATCH_MEMORY(dwarf_cfi_addrframe(table, address, &frame)) ? frame
										      : NULL;
}

const struct wr_unwind_rule *wr_unwind_rule_at(struct wr_unwind_rules *rules,
					       struct wr_binaries *binaries,
					       const struct wr_arch *arch,
					       const struct wr_code_site *site)
{
	struct wr_image *image = wr_binary_image(binaries, site->binary);
	WR_AUTO_FREE Dwarf_Frame *frame = NULL;
	const struct wr_unwind_rule *by_go;
	bool any_table = false;
	uint64_t address;

	if ((image && image->machine != arch->elf_machine) ||
	    !wr_binary_address(binaries, site->binary, site->offset, &address))
		return &no_table;
	if (image)
		frame = look_up(wr_image_eh_frame(image), address, &any_table);
	if (!frame && image && (by_go = rule_of_go(rules, arch, image, address)))
		return by_go;
	if (!frame)
		frame = look_up(debug_frame(image), address, &any_table);
	if (!frame)
		frame = look_up(debug_frame(wr_binary_debug_file(binaries, site->binary)), address,
				&any_table);
	if (frame)
		return rule_of_frame(rules, arch, frame);
	// The dynamic linker's entry code has no CFI. A function from `perf inject --jit` has an
	// entry too.
	if (image && image->entry && address - image->entry < ENTRY_CODE_SIZE &&
	    !wr_starts_with(wr_basename(site->binary->wanted.path), "jitted-"))
		return &outermost;
	return any_table ? &not_covered : &no_table;
}
