/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/cfi.h"

#include <dwarf.h>

#include "stacks/expression.h"

enum {
	LONGEST_EXPRESSION = 64,
	/* The code at a program's entry point is at most this long. */
	ENTRY_CODE_SIZE = 128,
};

static const struct wr_rule no_table = { WR_RULE_NO_TABLE }, gap = { WR_RULE_GAP },
			    outermost = { WR_RULE_OUTERMOST };

void wr_rules_free(struct wr_rules *rules)
{
	wr_pool_free(&rules->rules);
	wr_pool_free(&rules->recipes);
	wr_pool_free(&rules->expressions);
}

/* A register plus an offset, which nearly every rule is. Else the base is WR_SLOT_NONE. */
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

/* Copy an expression, with slots in place of registers. x86 code reads its own address as the
 * return address column. */
static uint32_t keep_expression(struct wr_rules *rules, const struct wr_arch *arch,
				const Dwarf_Op *ops, size_t count, uint64_t pc_column)
{
	struct wr_operation operations[LONGEST_EXPRESSION];

	if (count > LONGEST_EXPRESSION)
		return 0;
	for (size_t i = 0; i < count; i++) {
		struct wr_operation *to = &operations[i];

		*to = (struct wr_operation){ ops[i].atom, (uint32_t)ops[i].offset, ops[i].number,
					     ops[i].number2 };
		if (to->code >= DW_OP_breg0 && to->code <= DW_OP_breg31)
			*to = (struct wr_operation){ DW_OP_bregx, to->position,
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
	struct wr_rules *rules;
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
	if (dwarf_frame_register(row->frame, column, room, &ops, &count))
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
 * The unwinder sets the stack pointer from the CFA anyway. That is also safer than to follow s390x
 * code that parks it in a floating-point register, whose recorded value may be stale.
 */
static bool is_implied(const struct wr_arch *arch, const struct wr_recipe *recipe)
{
	return recipe->target == arch->sp && !recipe->flags &&
	       (recipe->base == WR_SLOT_CFA || arch->cfa_bias);
}

/* Undefined registers count as unchanged: libdw's defaults for x86-64 wrongly have rbx so. */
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

static size_t reach_of(const struct wr_rule *rule)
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

static const struct wr_rule *rule_of_frame(struct wr_rules *rules, const struct wr_arch *arch,
					   Dwarf_Frame *frame)
{
	bool signal = false;
	const struct row row = { rules, arch, frame, dwarf_frame_info(frame, NULL, NULL, &signal) };
	struct wr_rule rule = { signal ? WR_RULE_SIGNAL : WR_RULE_CALL };
	struct wr_recipe saved[WR_SLOT_COUNT];
	Dwarf_Op *ops;
	size_t count;

	if (row.pc_column < 0 || dwarf_frame_cfa(frame, &ops, &count) || !count)
		return &gap;
	if (read_column(&row, row.pc_column, WR_SLOT_PC, &rule.pc) == UNDEFINED)
		return &outermost;
	rule.cfa = recipe_of(&row, WR_SLOT_CFA, ops, count, 0);
	rule.saved_count = read_saved(&row, saved);
	rule.saved = wr_pool_bytes(&rules->recipes, wr_intern(&rules->recipes, saved,
							      rule.saved_count * sizeof(*saved)));
	rule.reach = reach_of(&rule);
	return wr_pool_bytes(&rules->rules, wr_intern(&rules->rules, &rule, sizeof(rule)));
}

static Dwarf_CFI *debug_frame(struct wr_image *image)
{
	return image && wr_image_has_debug_section(image, "frame")
		       ? dwarf_getcfi(wr_image_dwarf(image))
		       : NULL;
}

/* The row for an address, for the caller to free, or NULL. */
static Dwarf_Frame *look_up(Dwarf_CFI *table, uint64_t address, bool *any_table)
{
	Dwarf_Frame *frame;

	*any_table |= table != NULL;
	return table && !dwarf_cfi_addrframe(table, address, &frame) ? frame : NULL;
}

const struct wr_rule *wr_rule_at(struct wr_rules *rules, struct wr_binaries *binaries,
				 const struct wr_arch *arch, const struct wr_site *site)
{
	struct wr_image *image = wr_binary_image(binaries, site->binary);
	WR_AUTO_FREE Dwarf_Frame *frame = NULL;
	bool any_table = false;
	uint64_t address;

	if ((image && image->machine != arch->elf_machine) ||
	    !wr_binary_address(binaries, site->binary, site->offset, &address))
		return &no_table;
	if (image)
		frame = look_up(wr_image_eh_frame(image), address, &any_table);
	if (!frame)
		frame = look_up(debug_frame(image), address, &any_table);
	if (!frame)
		frame = look_up(debug_frame(wr_binary_debug_file(binaries, site->binary)), address,
				&any_table);
	if (frame)
		return rule_of_frame(rules, arch, frame);
	// The dynamic linker's entry code has no CFI.
	if (image && image->entry && address - image->entry < ENTRY_CODE_SIZE)
		return &outermost;
	return any_table ? &gap : &no_table;
}
