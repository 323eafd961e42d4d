/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/kernel.h"

#include <errno.h>

#include "base/thread.h"

static bool has_table(const struct wr_kernel_load *load)
{
	return load->table.core.all.count || load->table.modules.all.count;
}

static void open_given_vmlinux(struct wr_kernel_load *load)
{
	struct wr_image *image = wr_image_open(load->options->vmlinux);

	if (!image)
		load->vmlinux_problem = wr_problem_of_errno(errno);
	else if (wr_build_ids_conflict(&load->build_id, &image->build_id))
		load->vmlinux_problem = WR_PROBLEM_WRONG_BUILD_ID;
	else if (!wr_image_has_symtab(image))
		load->vmlinux_problem = WR_PROBLEM_NO_SYMBOLS;
	if (load->vmlinux_problem)
		wr_image_close(image);
	else
		load->vmlinux = image;
}

static void try_kallsyms(struct wr_kernel_load *load, const char *path)
{
	if (!has_table(load) && wr_kallsyms_read(&load->table, path) == WR_PROBLEM_HIDDEN)
		load->problem = WR_PROBLEM_HIDDEN;
}

static void search_kallsyms(struct wr_kernel_load *load)
{
	if (load->recorded_kallsyms) {
		char *text = load->recorded_kallsyms;

		load->recorded_kallsyms = NULL;
		wr_kallsyms_parse(&load->table, text, strlen(text));
	}
	if (load->folders->symfs) {
		WR_AUTO_FREE char *path = wr_format("%s/proc/kallsyms", load->folders->symfs);

		try_kallsyms(load, path);
	}
	// The cache's copy is quicker to read, but lacks the modules that were loaded after it.
	if (load->runs_here && !has_table(load)) {
		try_kallsyms(load, "/proc/kallsyms");
		load->is_live = has_table(load);
	}
	wr_vec_each(cache, &load->folders->caches) {
		WR_AUTO_FREE char *path = wr_format("%s/" WR_KERNEL_PATH "/%s/kallsyms", *cache,
						    wr_build_id_text(&load->build_id).hex);

		if (load->build_id.size)
			try_kallsyms(load, path);
	}
}

static struct wr_error *load_symbols(void *arg)
{
	struct wr_kernel_load *load = arg;
	const struct wr_stacks_options *options = load->options;

	load->problem = WR_PROBLEM_NOT_FOUND;
	if (options->vmlinux)
		open_given_vmlinux(load);
	if (options->kallsyms)
		load->kallsyms_problem = wr_kallsyms_read(&load->table, options->kallsyms);
	if (!has_table(load) && (!load->vmlinux || load->runs_here))
		search_kallsyms(load);
	if (!load->vmlinux && (!has_table(load) || options->inlines || options->lines))
		load->vmlinux = wr_find_vmlinux(load->folders, &load->build_id, load->release);
	if (!has_table(load) && load->vmlinux)
		wr_kallsyms_of_vmlinux(&load->table, load->vmlinux);
	if (has_table(load))
		load->problem = WR_PROBLEM_NONE;
	return NULL;
}

static void *load_on_thread(void *arg)
{
	struct wr_kernel *kernel = arg;
	struct wr_error *error = wr_guard(load_symbols, &kernel->load);

	atomic_store(&kernel->loader_is_done, true);
	return error;
}

static void free_load(struct wr_kernel_load *load)
{
	wr_kallsyms_free(&load->table);
	wr_image_close(load->vmlinux);
	free(load->release);
	free(load->recorded_kallsyms);
	*load = (struct wr_kernel_load){ 0 };
}

static struct wr_build_id recorded_build_id(struct wr_kernel *kernel)
{
	return kernel->mapped_build_id.size ? kernel->mapped_build_id
					    : wr_recorded_build_id(kernel->finder, WR_KERNEL_PATH);
}

static void prepare_load(struct wr_kernel *kernel)
{
	const struct wr_machine *machine = kernel->finder->machine;
	struct wr_kernel_load *load = &kernel->load;

	free_load(load);
	load->options = kernel->options;
	load->folders = &kernel->finder->folders;
	load->build_id = recorded_build_id(kernel);
	load->runs_here = wr_kernel_runs_here(kernel->finder, &load->build_id);
	load->release = machine->release ? wr_strdup(machine->release) : NULL;
	load->recorded_kallsyms = machine->kallsyms ? wr_strdup(machine->kallsyms) : NULL;
}

void wr_kernel_prefetch(struct wr_kernel *kernel)
{
	if (kernel->loading || kernel->ready)
		return;
	prepare_load(kernel);
	kernel->loading = wr_thread_start(&kernel->loader, load_on_thread, kernel);
}

/* Wait for the loader. False if there was none, or if it ran out of memory. */
static bool join_loader(struct wr_kernel *kernel)
{
	void *error = NULL;

	if (!kernel->loading)
		return false;
	kernel->loading = false;
	pthread_join(kernel->loader, &error);
	return !error;
}

/* A pipe, or the kernel's MMAP record, may tell more than was known when the loader started. */
static bool load_still_holds(struct wr_kernel *kernel)
{
	const struct wr_kernel_load *load = &kernel->load;
	const struct wr_build_id id = recorded_build_id(kernel);

	if (!has_table(load) || (kernel->finder->machine->kallsyms && load->is_live))
		return false;
	if (load->vmlinux && wr_build_ids_conflict(&id, &load->vmlinux->build_id))
		return false;
	return !load->is_live || wr_kernel_runs_here(kernel->finder, &id);
}

static uint64_t shift_from(const struct wr_kernel *kernel, uint64_t text, uint64_t stext)
{
	const uint64_t address = kernel->reference_is_stext ? stext : text;

	return address && kernel->reference ? kernel->reference - address : 0;
}

static void use_embedded_symbols(struct wr_kernel *kernel)
{
	struct wr_kernel_load *load = &kernel->load;

	wr_vec_each(file, &kernel->finder->machine->embedded_files)
		if (file->kernel)
			wr_symbols_add_embedded(&load->table.core, file);
	wr_symbols_finish(&load->table.core);
	if (has_table(load))
		load->problem = WR_PROBLEM_NONE;
}

static void make_ready(struct wr_kernel *kernel)
{
	struct wr_kernel_load *load = &kernel->load;

	if (kernel->ready)
		return;
	if (!join_loader(kernel) || !load_still_holds(kernel)) {
		prepare_load(kernel);
		load_symbols(load);
	}
	load->build_id = recorded_build_id(kernel);
	kernel->table_shift = shift_from(kernel, load->table.text, load->table.stext);
	// A kernel moves by whole pages.
	if (kernel->table_shift % WR_SMALLEST_PAGE) {
		wr_kallsyms_free(&load->table);
		kernel->table_shift = 0;
		load->problem = WR_PROBLEM_OTHER_KERNEL;
		if (kernel->options->kallsyms && !load->kallsyms_problem)
			load->kallsyms_problem = WR_PROBLEM_OTHER_KERNEL;
	}
	if (!has_table(load))
		use_embedded_symbols(kernel);
	kernel->ready = true;
}

void wr_kernel_deinit(struct wr_kernel *kernel)
{
	join_loader(kernel);
	free_load(&kernel->load);
	wr_source_index_deinit(&kernel->source);
}

bool wr_kernel_set_mapping(struct wr_kernel *kernel, const struct wr_mapping *mapping)
{
	const bool stext = wr_ends_with(mapping->path, "_stext");
	const bool text = wr_ends_with(mapping->path, "_text");

	// perf puts the path of a vmlinux here if it was given one.
	if (!wr_starts_with(mapping->path, WR_KERNEL_PATH) && !text && !stext)
		return false;
	kernel->reference = text || stext ? mapping->offset : 0;
	kernel->reference_is_stext = stext;
	kernel->mapped_build_id = mapping->build_id;
	return true;
}

char *wr_module_label(const char *path)
{
	if (path[0] == '[')
		return wr_strdup(path);

	const char *name = wr_basename(path), *suffix = strstr(name, ".ko");
	char *label =
		wr_format("[%.*s]", (int)(suffix ? (size_t)(suffix - name) : strlen(name)), name);

	for (char *dash = label; (dash = strchr(dash, '-'));)
		*dash = '_';
	return label;
}

/* Each boot loads a module somewhere else, so its symbols go by the start of its mapping. */
static const struct wr_symbol *find_in_module(const struct wr_kernel *kernel,
					      const struct wr_binary *module, uint64_t address)
{
	const struct wr_kallsyms *table = &kernel->load.table;
	WR_AUTO_FREE char *label = wr_module_label(module->wanted.path);
	const uint32_t number = wr_pool_find(&table->module_names, label, strlen(label));

	if (!number)
		return NULL;

	const uint64_t listed = table->module_starts.data[number];
	const bool same_place =
		!kernel->table_shift && listed >= module->code_offset && listed <= address;
	const uint64_t shift = same_place ? 0
					  : (module->code_offset & -WR_SMALLEST_PAGE) -
						    (listed & -WR_SMALLEST_PAGE);
	const struct wr_symbol *symbol = wr_symbols_find(&table->modules, address - shift);

	return symbol && symbol->module == number ? symbol : NULL;
}

struct wr_kernel_name wr_kernel_name(struct wr_kernel *kernel, const struct wr_binary *binary,
				     uint64_t address)
{
	const struct wr_kallsyms *table = &kernel->load.table;

	make_ready(kernel);

	const struct wr_symbol *symbol =
		wr_symbols_find(&table->core, address - kernel->table_shift);

	if (!symbol && binary->kind == WR_BINARY_MODULE)
		symbol = find_in_module(kernel, binary, address);
	else if (!symbol && !kernel->table_shift)
		symbol = wr_symbols_find(&table->modules, address);
	if (!symbol)
		return (struct wr_kernel_name){ 0 };
	return (struct wr_kernel_name){
		symbol->name,
		symbol->module ? wr_pool_text(&table->module_names, symbol->module) : NULL,
	};
}

void wr_kernel_source(struct wr_kernel *kernel, uint64_t address, struct wr_source_places *ret)
{
	make_ready(kernel);

	struct wr_image *vmlinux = kernel->load.vmlinux;

	if (vmlinux && !kernel->tried_source) {
		kernel->tried_source = true;
		kernel->vmlinux_shift =
			shift_from(kernel, wr_image_symbol_address(vmlinux, "_text"),
				   wr_image_symbol_address(vmlinux, "_stext"));
		wr_source_index_init(&kernel->source, &kernel->finder->folders, vmlinux);
	}
	wr_source_find(&kernel->source, address - kernel->vmlinux_shift, ret);
}
