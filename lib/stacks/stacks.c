/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The life of the stacks, and the events that change address spaces. */
#include "stacks/state.h"

void wr_stacks_create(const struct wr_machine *machine, const struct wr_stacks_options *options,
		      struct wr_diag *diag, struct wr_stacks **ret)
{
	struct wr_stacks *stacks = *ret = wr_new(struct wr_stacks);

	stacks->machine = machine;
	stacks->options = *options;
	stacks->diag = diag;
	stacks->kernel.finder = &stacks->binaries.finder;
	stacks->kernel.options = &stacks->options;
	stacks->namer = (struct wr_namer){ &stacks->options, &stacks->binaries, &stacks->kernel };
	wr_binaries_init(&stacks->binaries, machine, options);
	stacks->kernel_binary = wr_binaries_get(&stacks->binaries, WR_BINARY_KERNEL,
						&(struct wr_mapping){ .path = WR_KERNEL_PATH });
}

void wr_stacks_destroy(struct wr_stacks *stacks)
{
	if (!stacks)
		return;
	wr_kernel_deinit(&stacks->kernel);
	wr_vec_each(chain, &stacks->named_chains)
		free(chain->frames);
	wr_vec_free(&stacks->named_chains);
	wr_map_free(&stacks->word_cache);
	wr_pool_free(&stacks->chains);
	wr_pool_free(&stacks->parts);
	wr_rules_free(&stacks->rules);
	wr_namer_deinit(&stacks->namer);
	wr_binaries_deinit(&stacks->binaries);
	wr_spaces_free(&stacks->spaces);
	free(stacks);
}

void wr_stacks_prefetch(struct wr_stacks *stacks)
{
	wr_kernel_prefetch(&stacks->kernel);
}

void wr_stacks_prepare_names(struct wr_stacks *stacks)
{
	wr_vec_each(each, &stacks->binaries.all) {
		struct wr_binary *binary = *each;

		if (binary->kind == WR_BINARY_FILE && binary->sites.count &&
		    wr_kernel_is_loading(&stacks->kernel))
			wr_binary_symbols(&stacks->binaries, binary, WR_FUNCTIONS);
	}
}

static struct wr_region region_of(const struct wr_mapping *mapping, struct wr_binary *binary,
				  uint64_t offset)
{
	const uint64_t size = wr_min(mapping->size, UINT64_MAX - mapping->start);

	if (mapping->executable)
		binary->code_offset = wr_min(binary->code_offset, offset);
	return (struct wr_region){ mapping->start, mapping->start + size, offset,
				   binary,         mapping->executable,   mapping->shared };
}

static void map_in_kernel(struct wr_stacks *stacks, const struct wr_mapping *mapping,
			  struct wr_binary *binary)
{
	binary->code_offset = mapping->start;
	wr_maps_insert(&stacks->spaces.store, &stacks->kernel_maps,
		       region_of(mapping, binary, mapping->start));
	wr_map_free(&stacks->word_cache);
}

static void apply_kernel_mapping(struct wr_stacks *stacks, const struct wr_mapping *mapping)
{
	struct wr_mapping module = *mapping;

	// perf also describes parts of the kernel itself, such as x86's entry trampolines.
	if (wr_kernel_set_mapping(&stacks->kernel, mapping) ||
	    (mapping->path[0] != '[' && !strstr(mapping->path, ".ko")))
		return;
	// A module that is loaded again elsewhere is another binary: its offsets are addresses.
	module.inode = mapping->start;
	map_in_kernel(stacks, mapping,
		      wr_binaries_get(&stacks->binaries, WR_BINARY_MODULE, &module));
}

static void apply_kernel_symbol(struct wr_stacks *stacks, const struct wr_event *event)
{
	const struct wr_mapping mapping = { .start = event->ksymbol.address,
					    .size = event->ksymbol.size,
					    .path = event->ksymbol.name };

	map_in_kernel(
		stacks, &mapping,
		event->ksymbol.removed
			? stacks->kernel_binary
			: wr_binaries_get(&stacks->binaries, WR_BINARY_KERNEL_FUNCTION, &mapping));
}

static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = { "//anon", "/anon_hugepage", "/dev/zero", "/memfd:",
						"/SYSV",  "[heap]",         "[stack",    "[anon" };

	for (size_t i = 0; i < WR_COUNT(prefixes) && *path; i++)
		if (path[1] == prefixes[i][1] && wr_starts_with(path, prefixes[i]))
			return true;
	return false;
}

/* A 64-bit kernel has a second vDSO for 32-bit tasks, under the same name. */
static bool is_compat_vdso(const struct wr_stacks *stacks, const struct wr_mapping *mapping)
{
	const char *arch = stacks->machine->arch;

	return mapping->start <= UINT32_MAX &&
	       (arch ? strstr(arch, "64") != NULL : sizeof(long) == 8);
}

static struct wr_region user_region(struct wr_stacks *stacks, int32_t pid,
				    const struct wr_mapping *mapping)
{
	struct wr_binaries *binaries = &stacks->binaries;

	if (wr_equal(mapping->path, "[vdso]")) {
		const struct wr_mapping vdso = {
			.path = is_compat_vdso(stacks, mapping) ? "[vdso32]" : "[vdso]",
			.build_id = mapping->build_id,
		};

		return region_of(mapping, wr_binaries_get(binaries, WR_BINARY_VDSO, &vdso), 0);
	}
	if (mapping->executable && is_anonymous(mapping->path)) {
		WR_AUTO_FREE char *path = wr_format("/tmp/perf-%d.map", pid);
		const struct wr_mapping jit = { .path = path };

		return region_of(mapping, wr_binaries_get(binaries, WR_BINARY_JIT, &jit),
				 mapping->start);
	}

	const bool is_file = mapping->path[0] != '[' && !is_anonymous(mapping->path);

	return region_of(
		mapping,
		wr_binaries_get(binaries, is_file ? WR_BINARY_FILE : WR_BINARY_NONE, mapping),
		mapping->offset);
}

static void apply_mapping(struct wr_stacks *stacks, const struct wr_event *event)
{
	if (event->mode == WR_MODE_KERNEL)
		apply_kernel_mapping(stacks, &event->mmap);
	else if (event->mode == WR_MODE_USER || event->mode == WR_MODE_UNKNOWN)
		wr_spaces_map(&stacks->spaces, event->pid,
			      user_region(stacks, event->pid, &event->mmap));
}

void wr_stacks_apply(struct wr_stacks *stacks, const struct wr_event *event)
{
	struct wr_spaces *spaces = &stacks->spaces;

	switch (event->kind) {
	case WR_EVENT_MMAP:
		apply_mapping(stacks, event);
		break;
	case WR_EVENT_KSYMBOL:
		apply_kernel_symbol(stacks, event);
		break;
	case WR_EVENT_COMM:
		if (event->comm.exec)
			wr_spaces_exec(spaces, event->pid);
		else
			wr_spaces_add_thread(spaces, event->pid, event->tid);
		break;
	case WR_EVENT_FORK:
		if (event->pid != event->task.parent_pid && event->pid == event->tid &&
		    !event->task.synthesized)
			wr_spaces_fork(spaces, event->pid, event->task.parent_pid);
		else
			wr_spaces_add_thread(spaces, event->pid, event->tid);
		break;
	case WR_EVENT_EXIT:
		wr_spaces_exit(spaces, event->pid, event->tid);
		break;
	default:
		break;
	}
}
