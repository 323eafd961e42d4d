/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Names for the kernel and its modules, from kallsyms or a vmlinux. symbols/kernel.h chooses and
 * loads that table. It may be of another boot, so each address is moved before it is looked up.
 */
#include "stacks/symbols/kernel.h"
#include "stacks/symbols/provider.h"
#include "stacks/symbols/short_list.h"

static struct wr_symbol_name name_of(const struct wr_kallsyms *table,
				     const struct wr_symbol *symbol, uint64_t address)
{
	if (!symbol)
		return (struct wr_symbol_name){ 0 };
	return (struct wr_symbol_name){
		symbol->name,
		address - symbol->address,
		symbol->module ? wr_pool_text(&table->module_names, symbol->module) : NULL,
	};
}

static struct wr_symbol_name find_in_core(const struct wr_kernel_symbols *kernel, uint64_t address)
{
	address -= kernel->shift;
	return name_of(&kernel->table, wr_symbols_find(&kernel->table.core, address), address);
}

static struct wr_symbol_name find_in_kernel(struct wr_symbol_query *query, uint64_t address)
{
	const struct wr_kernel_symbols *kernel = wr_kernel_symbols(query->context->kernel);
	const struct wr_kallsyms *table = &kernel->table;
	struct wr_symbol_name name = find_in_core(kernel, address);

	// A module whose mapping was not recorded can be named only if nothing has moved.
	if (!name.text && !kernel->shift)
		name = name_of(table, wr_symbols_find(&table->modules, address), address);
	name.problem = kernel->problem;
	return name;
}

/* Each boot loads a module somewhere else, so its symbols go by the start of its mapping. */
static struct wr_symbol_name find_by_mapping(const struct wr_kernel_symbols *kernel,
					     const struct wr_binary *module, uint64_t address)
{
	const struct wr_kallsyms *table = &kernel->table;
	WR_AUTO_FREE char *label = wr_module_label(module->wanted.path);
	const uint32_t number = wr_pool_find(&table->module_names, label, strlen(label));

	if (!number)
		return (struct wr_symbol_name){ 0 };

	const uint64_t start = table->module_starts.data[number];

	if (kernel->shift || start < module->code_offset || start > address)
		address -= (module->code_offset & -WR_SMALLEST_PAGE) - (start & -WR_SMALLEST_PAGE);

	const struct wr_symbol *symbol = wr_symbols_find(&table->modules, address);

	return name_of(table, symbol && symbol->module == number ? symbol : NULL, address);
}

static struct wr_symbol_name find_in_module(struct wr_symbol_query *query, uint64_t address)
{
	const struct wr_kernel_symbols *kernel = wr_kernel_symbols(query->context->kernel);
	struct wr_symbol_name name = find_in_core(kernel, address);

	if (!name.text)
		name = find_by_mapping(kernel, query->binary, address);
	// Where the kernel has no names at all, that is said once and not for each module.
	if (!name.text && !kernel->problem)
		name.problem = WR_PROBLEM_NOT_FOUND;
	return name;
}

static void explain_kernel(const struct wr_provider_context *context,
			   const struct wr_provider_failures *failures)
{
	if (!context->kernel->ready)
		return; // No frame lay in the kernel.

	const struct wr_kernel_symbols *kernel = wr_kernel_symbols(context->kernel);

	if (kernel->kallsyms_problem)
		wr_warn(context->diag,
			"--kallsyms %s is not used (%s); as root, copy /proc/kallsyms from the recorded machine",
			context->options->kallsyms, wr_problem_text(kernel->kallsyms_problem));
	if (kernel->vmlinux_problem)
		wr_warn(context->diag,
			"--vmlinux %s is not used (%s); give the uncompressed, unstripped image of the recorded kernel",
			context->options->vmlinux, wr_problem_text(kernel->vmlinux_problem));
	if (kernel->problem == WR_PROBLEM_HIDDEN)
		wr_warn(context->diag,
			"kernel frames have no names, because the kernel hides its addresses from this user; run as root, or pass --kallsyms with a copy of /proc/kallsyms that root made");
	else if (kernel->problem == WR_PROBLEM_OTHER_KERNEL &&
		 context->kernel->load.origin == WR_TABLE_PRESUMED)
		wr_warn(context->diag,
			"kernel frames have no names, because the symbols %s do not fit the recorded kernel; pass --kallsyms with a /proc/kallsyms of that very build, or --vmlinux",
			context->kernel->load.is_live ? "of the running kernel" : "under --symfs");
	else if (kernel->problem && !kernel->kallsyms_problem && !kernel->vmlinux_problem)
		wr_warn(context->diag,
			"kernel frames have no names, because nothing shows that the recorded kernel is the one that runs here; pass --kallsyms with the recorded machine's /proc/kallsyms, or --vmlinux");
	if (!kernel->problem && context->kernel->witnesses.incomplete)
		wr_note(context->diag,
			"the kernel's symbols are incomplete, so some frames have no name, or that of the function before; pass --kallsyms with the whole of /proc/kallsyms");
	if (kernel->withdrawn)
		wr_warn(context->diag,
			"the kernel's symbols proved wrong only after some had been used, so the first waits may have the wrong syscall or state, and wrong names if they were printed as they came; run again with the right symbols");
}

static void explain_modules(const struct wr_provider_context *context,
			    const struct wr_provider_failures *failures)
{
	WR_AUTO_SHORT_LIST modules = { 0 };

	wr_vec_each(failure, &failures->all) {
		WR_AUTO_FREE char *label = wr_module_label(failure->binary->wanted.path);

		if (!failure->covered)
			wr_short_list_add(&modules, label, NULL);
	}
	if (wr_short_list_finish(&modules))
		wr_note(context->diag,
			"kernel modules without names: %s; pass --kallsyms with a copy of /proc/kallsyms made while they were loaded",
			modules.text);
}

const struct wr_provider wr_kernel_provider = {
	.serves = WR_SERVES(WR_BINARY_KERNEL),
	.find = find_in_kernel,
	.explain = explain_kernel,
};

const struct wr_provider wr_kernel_module_provider = {
	.serves = WR_SERVES(WR_BINARY_MODULE),
	.find = find_in_module,
	.explain = explain_modules,
};
