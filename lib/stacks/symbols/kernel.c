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

static enum wr_problem read_given_kallsyms(struct wr_kernel_load *load)
{
	const struct wr_pipe_copy *piped = load->piped;

	load->origin = WR_TABLE_OF_KALLSYMS_OPTION;
	if (!piped)
		return wr_kallsyms_read(&load->symbols.table, load->options->kallsyms);
	if (!piped->text)
		return wr_problem_of_errno(piped->problem);
	return wr_kallsyms_parse(&load->symbols.table,
				 memcpy(wr_alloc(piped->size + 1, 1), piped->text, piped->size),
				 piped->size);
}

static void try_kallsyms(struct wr_kernel_load *load, const char *path, bool proven)
{
	if (has_table(load))
		return;
	load->origin = proven ? WR_TABLE_PROVEN : WR_TABLE_PRESUMED;
	if (wr_kallsyms_read(&load->symbols.table, path) == WR_PROBLEM_HIDDEN)
		load->symbols.problem = WR_PROBLEM_HIDDEN;
}

static void use_vmlinux(struct wr_kernel_load *load)
{
	const bool given = load->options->vmlinux && !load->symbols.vmlinux_problem;

	load->origin = wr_build_ids_match(&load->symbols.build_id, &load->vmlinux->build_id)
			       ? WR_TABLE_PROVEN
		       : given ? WR_TABLE_OF_VMLINUX_OPTION
			       : WR_TABLE_PRESUMED;
	wr_kallsyms_of_vmlinux(&load->symbols.table, load->vmlinux);
}

/* Try the places where a kallsyms may be, best first, until one has symbols. */
static void search_kallsyms(struct wr_kernel_load *load)
{
	if (load->recorded_kallsyms) {
		char *text = load->recorded_kallsyms;

		load->recorded_kallsyms = NULL;
		load->origin = WR_TABLE_PROVEN;
		wr_kallsyms_parse(&load->symbols.table, text, strlen(text));
	}
	if (load->folders->symfs) {
		WR_AUTO_FREE char *path = wr_format("%s/proc/kallsyms", load->folders->symfs);

		try_kallsyms(load, path, false);
	}
	// The cache's copy is quicker to read, but lacks the modules that were loaded after it.
	if (load->runs_here && !has_table(load)) {
		const struct wr_build_id running = wr_running_kernel_id();

		try_kallsyms(load, "/proc/kallsyms",
			     wr_build_ids_match(&load->symbols.build_id, &running));
		load->is_live = has_table(load);
	}
	wr_vec_each(cache, &load->folders->caches) {
		WR_AUTO_FREE char *path = wr_format("%s/" WR_KERNEL_PATH "/%s/kallsyms", *cache,
						    wr_build_id_text(&load->symbols.build_id).hex);

		if (load->symbols.build_id.size)
			try_kallsyms(load, path, true);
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
		load->symbols.kallsyms_problem = read_given_kallsyms(load);
	if (!has_table(load) && (!load->vmlinux || load->runs_here))
		search_kallsyms(load);
	if (!load->vmlinux && (!has_table(load) || options->inlines || options->lines))
		load->vmlinux =
			wr_find_vmlinux(load->folders, &load->symbols.build_id, load->release);
	if (!has_table(load) && load->vmlinux)
		use_vmlinux(load);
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
	const char *kallsyms = kernel->options->kallsyms;
	struct wr_pipe_copy *copy = kernel->options->kallsyms_copy;
	struct wr_kernel_load *load = &kernel->load;

	free_load(load);
	copy = copy ? copy : &kernel->kallsyms_copy;
	if (kallsyms && wr_copy_pipe(kallsyms, WR_LARGEST_KALLSYMS, copy))
		load->piped = copy;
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
	load->origin = WR_TABLE_PROVEN;
	if (has_table(load))
		load->symbols.problem = WR_PROBLEM_NONE;
}

/* Go on without the table, and note which option gave it. */
static void refuse_table(struct wr_kernel *kernel)
{
	struct wr_kernel_symbols *symbols = &kernel->load.symbols;

	kernel->refuted = symbols->table;
	symbols->table = (struct wr_kallsyms){ 0 };
	symbols->shift = 0;
	symbols->problem = WR_PROBLEM_OTHER_KERNEL;
	symbols->withdrawn = kernel->ready;
	if (kernel->load.origin == WR_TABLE_OF_KALLSYMS_OPTION)
		symbols->kallsyms_problem = WR_PROBLEM_OTHER_KERNEL;
	if (kernel->load.origin == WR_TABLE_OF_VMLINUX_OPTION)
		symbols->vmlinux_problem = WR_PROBLEM_OTHER_KERNEL;
}

static bool is_on_trial(const struct wr_kernel *kernel)
{
	const struct wr_kernel_load *load = &kernel->load;

	return load->origin != WR_TABLE_PROVEN && has_table(load);
}

static bool witnesses_agree(struct wr_kernel *kernel)
{
	const struct wr_kernel_symbols *symbols = &kernel->load.symbols;

	return wr_witnesses_agree(&kernel->witnesses, kernel->finder->machine->arch,
				  kernel->position, &symbols->table, symbols->shift);
}

/*
 * A vmlinux that is there for its lines alone must be of the same kernel as the names. Where no
 * build id tells, the scheduler's place in it does.
 */
static bool vmlinux_fits_table(const struct wr_kernel *kernel)
{
	const struct wr_kernel_load *load = &kernel->load;
	const struct wr_image *vmlinux = load->vmlinux;

	if (wr_build_ids_match(&load->symbols.build_id, &vmlinux->build_id) ||
	    (has_table(load) && !load->symbols.table.file))
		return true;

	const uint64_t address = wr_elf_symbol_address(vmlinux, "schedule");
	const uint64_t in_table = address + kernel->vmlinux_shift - load->symbols.shift;
	const struct wr_symbol *symbol = wr_symbols_find(&load->symbols.table.core, in_table);

	return symbol && symbol->address == in_table && wr_equal(symbol->name, "schedule");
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
	if (is_on_trial(kernel) &&
	    !(wr_position_agrees(kernel->position, &load->symbols.table, load->symbols.shift) &&
	      witnesses_agree(kernel)))
		refuse_table(kernel);
	if (!has_table(load))
		use_embedded_symbols(kernel);
	kernel->ready = true;
}

void wr_kernel_deinit(struct wr_kernel *kernel)
{
	join_loader(kernel);
	free_load(&kernel->load);
	wr_line_index_deinit(&kernel->lines);
	wr_kallsyms_free(&kernel->refuted);
	wr_pool_free(&kernel->witnesses.chains);
	free(kernel->kallsyms_copy.text);
}

bool wr_kernel_may_need_witnesses(struct wr_kernel *kernel)
{
	const struct wr_stacks_options *options = kernel->options;

	return options->kallsyms || options->vmlinux || options->symfs ||
	       !recorded_build_id(kernel).size;
}

bool wr_kernel_witness(struct wr_kernel *kernel, const struct wr_event *event)
{
	if ((kernel->ready && !is_on_trial(kernel)) || !wr_witnesses_add(&kernel->witnesses, event))
		return false;
	if (kernel->ready && !witnesses_agree(kernel))
		refuse_table(kernel);
	return true;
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
		if (vmlinux_fits_table(kernel))
			wr_line_index_init(&kernel->lines, &kernel->finder->folders, vmlinux);
		else if (kernel->options->vmlinux && !kernel->load.symbols.vmlinux_problem)
			kernel->load.symbols.vmlinux_problem = WR_PROBLEM_OTHER_KERNEL;
	}
	if (!kernel->load.symbols.withdrawn)
		wr_lines_find(&kernel->lines, address - kernel->vmlinux_shift, ret);
}
