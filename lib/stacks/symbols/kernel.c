/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/kernel.h"

#include <errno.h>

#include "base/thread.h"
#include "stacks/symbols/elf_symbols.h"

static bool has_table(const struct wr_kernel_load *load)
{
	return load->symbols.table.core.all.count || load->symbols.table.modules.all.count;
}

static void open_given_vmlinux(struct wr_kernel_load *load)
{
	struct wr_image *image = wr_image_open(load->options->vmlinux);

	if (!image)
		load->symbols.vmlinux_problem = wr_problem_of_errno(errno);
	else if (wr_build_ids_conflict(&load->symbols.build_id, &image->build_id))
		load->symbols.vmlinux_problem = WR_PROBLEM_WRONG_BUILD_ID;
	else if (!wr_image_has_symtab(image))
		load->symbols.vmlinux_problem = WR_PROBLEM_NO_SYMBOLS;
	if (load->symbols.vmlinux_problem)
		wr_image_close(image);
	else
		load->vmlinux = image;
}

static void try_kallsyms(struct wr_kernel_load *load, const char *path)
{
	if (!has_table(load) && wr_kallsyms_read(&load->symbols.table, path) == WR_PROBLEM_HIDDEN)
		load->symbols.problem = WR_PROBLEM_HIDDEN;
}

/* Try the places where a kallsyms may be, best first, until one has symbols. */
static void search_kallsyms(struct wr_kernel_load *load)
{
	if (load->recorded_kallsyms) {
		char *text = load->recorded_kallsyms;

		load->recorded_kallsyms = NULL;
		wr_kallsyms_parse(&load->symbols.table, text, strlen(text));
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
						    wr_build_id_text(&load->symbols.build_id).hex);

		if (load->symbols.build_id.size)
			try_kallsyms(load, path);
	}
}

/* Fill a struct wr_kernel_load. It touches nothing else, so it can run on any thread. */
static struct wr_error *load_symbols(void *arg)
{
	struct wr_kernel_load *load = arg;
	const struct wr_stacks_options *options = load->options;

	load->symbols.problem = WR_PROBLEM_NOT_FOUND;
	if (options->vmlinux)
		open_given_vmlinux(load);
	if (options->kallsyms)
		load->symbols.kallsyms_problem =
			wr_kallsyms_read(&load->symbols.table, options->kallsyms);
	if (!has_table(load) && (!load->vmlinux || load->runs_here))
		search_kallsyms(load);
	if (!load->vmlinux && (!has_table(load) || options->inlines || options->lines))
		load->vmlinux =
			wr_find_vmlinux(load->folders, &load->symbols.build_id, load->release);
	if (!has_table(load) && load->vmlinux)
		wr_kallsyms_of_vmlinux(&load->symbols.table, load->vmlinux);
	if (has_table(load))
		load->symbols.problem = WR_PROBLEM_NONE;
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
	wr_kallsyms_free(&load->symbols.table);
	wr_image_close(load->vmlinux);
	free(load->release);
	free(load->recorded_kallsyms);
	*load = (struct wr_kernel_load){ 0 };
}

static struct wr_build_id recorded_build_id(struct wr_kernel *kernel)
{
	return kernel->position->build_id.size
		       ? kernel->position->build_id
		       : wr_recorded_build_id(kernel->finder, WR_KERNEL_PATH);
}

static void prepare_load(struct wr_kernel *kernel)
{
	const struct wr_machine *machine = kernel->finder->machine;
	struct wr_kernel_load *load = &kernel->load;

	free_load(load);
	load->options = kernel->options;
	load->folders = &kernel->finder->folders;
	load->symbols.build_id = recorded_build_id(kernel);
	load->runs_here = wr_kernel_runs_here(kernel->finder, &load->symbols.build_id);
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

/*
 * Whether what the loader found may be used. A pipe, or the kernel's own mapping, may have told
 * more since the loader started.
 */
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

/* How far the recorded kernel lay from one that has _text and _stext at these addresses. */
static uint64_t shift_from(const struct wr_kernel *kernel, uint64_t text, uint64_t stext)
{
	const uint64_t address = kernel->position->reference_is_stext ? stext : text;

	return address && kernel->position->reference ? kernel->position->reference - address : 0;
}

static void use_embedded_symbols(struct wr_kernel *kernel)
{
	struct wr_kernel_load *load = &kernel->load;

	wr_vec_each(file, &kernel->finder->machine->embedded_files)
		if (file->kernel)
			wr_symbols_add_embedded(&load->symbols.table.core, file);
	wr_symbols_finish(&load->symbols.table.core);
	if (has_table(load))
		load->symbols.problem = WR_PROBLEM_NONE;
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
	load->symbols.build_id = recorded_build_id(kernel);
	load->symbols.shift =
		shift_from(kernel, load->symbols.table.text, load->symbols.table.stext);
	// A kernel moves by whole pages, so any other distance means another kernel.
	if (load->symbols.shift % WR_SMALLEST_PAGE) {
		wr_kallsyms_free(&load->symbols.table);
		load->symbols.shift = 0;
		load->symbols.problem = WR_PROBLEM_OTHER_KERNEL;
		if (kernel->options->kallsyms && !load->symbols.kallsyms_problem)
			load->symbols.kallsyms_problem = WR_PROBLEM_OTHER_KERNEL;
	}
	if (!has_table(load))
		use_embedded_symbols(kernel);
	kernel->ready = true;
}

void wr_kernel_deinit(struct wr_kernel *kernel)
{
	join_loader(kernel);
	free_load(&kernel->load);
	wr_line_index_deinit(&kernel->lines);
}

const struct wr_kernel_symbols *wr_kernel_symbols(struct wr_kernel *kernel)
{
	make_ready(kernel);
	return &kernel->load.symbols;
}

void wr_kernel_lines(struct wr_kernel *kernel, uint64_t address, struct wr_line_places *ret)
{
	make_ready(kernel);

	struct wr_image *vmlinux = kernel->load.vmlinux;

	if (vmlinux && !kernel->tried_lines) {
		kernel->tried_lines = true;
		kernel->vmlinux_shift = shift_from(kernel, wr_elf_symbol_address(vmlinux, "_text"),
						   wr_elf_symbol_address(vmlinux, "_stext"));
		wr_line_index_init(&kernel->lines, &kernel->finder->folders, vmlinux);
	}
	wr_lines_find(&kernel->lines, address - kernel->vmlinux_shift, ret);
}
