/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/spaces/layout.h"

#include "linux/architectures.h"

void wr_layout_init(struct wr_layout *layout, const struct wr_machine *machine,
		    struct wr_binaries *binaries)
{
	layout->machine = machine;
	layout->binaries = binaries;
	layout->kernel_binary = wr_binaries_get(binaries, WR_BINARY_KERNEL,
						&(struct wr_mapping){ .path = WR_KERNEL_PATH });
}

void wr_layout_deinit(struct wr_layout *layout)
{
	wr_spaces_free(&layout->spaces);
}

/*
 * The region of a mapping that starts at `offset` in a binary. It also notes where that binary's
 * code begins.
 */
static struct wr_region region_of(const struct wr_mapping *mapping, struct wr_binary *binary,
				  uint64_t offset)
{
	const uint64_t size = wr_min(mapping->size, UINT64_MAX - mapping->start);

	if (mapping->executable)
		binary->code_offset = wr_min(binary->code_offset, offset);
	return (struct wr_region){ mapping->start, mapping->start + size, offset,
				   binary,         mapping->executable,   mapping->shared };
}

static void map_in_kernel(struct wr_layout *layout, const struct wr_mapping *mapping,
			  struct wr_binary *binary)
{
	binary->code_offset = mapping->start;
	wr_maps_insert(&layout->spaces.store, &layout->kernel_maps,
		       region_of(mapping, binary, mapping->start));
}

/* Take note of the kernel's own mapping. False if it is another, such as a module's. */
static bool set_kernel_position(struct wr_kernel_position *kernel, const struct wr_mapping *mapping)
{
	const bool stext = wr_ends_with(mapping->path, "_stext");
	const bool text = wr_ends_with(mapping->path, "_text");

	// perf puts the path of a vmlinux here if it was given one.
	if (!wr_starts_with(mapping->path, WR_KERNEL_PATH) && !text && !stext)
		return false;
	kernel->reference = text || stext ? mapping->offset : 0;
	kernel->reference_is_stext = stext;
	kernel->end = mapping->start + mapping->size;
	kernel->build_id = mapping->build_id;
	return true;
}

/* True if the mapping is a module's, and has been added to the kernel's maps. */
static bool apply_kernel_mapping(struct wr_layout *layout, const struct wr_mapping *mapping)
{
	struct wr_mapping module = *mapping;

	// perf also describes parts of the kernel itself, such as x86's entry trampolines.
	if (set_kernel_position(&layout->kernel_position, mapping) ||
	    (mapping->path[0] != '[' && !strstr(mapping->path, ".ko")))
		return false;
	// A module's offsets are addresses, so one that is loaded again elsewhere must count as
	// another binary. Its address in place of an inode sees to that.
	module.inode = mapping->start;
	map_in_kernel(layout, mapping,
		      wr_binaries_get(layout->binaries, WR_BINARY_MODULE, &module));
	return true;
}

static void apply_kernel_symbol(struct wr_layout *layout, const struct wr_event *event)
{
	const struct wr_mapping mapping = { .start = event->ksymbol.address,
					    .size = event->ksymbol.size,
					    .path = event->ksymbol.name };

	map_in_kernel(
		layout, &mapping,
		event->ksymbol.removed
			? layout->kernel_binary
			: wr_binaries_get(layout->binaries, WR_BINARY_KERNEL_FUNCTION, &mapping));
}

/* Whether a mapping is of memory with no file behind it that could have names. */
static bool is_anonymous(const struct wr_mapping *mapping)
{
	static const char *const prefixes[] = { "//anon", "/anon_hugepage", "/dev/zero", "/SYSV",
						"[heap]", "[stack",         "[anon" };
	const char *path = mapping->path;

	// JIT compilers share a memfd between two mappings. A loader maps a program from one
	// privately.
	if (wr_starts_with(path, "/memfd:"))
		return mapping->shared;
	for (size_t i = 0; i < WR_COUNT(prefixes) && *path; i++)
		if (path[1] == prefixes[i][1] && wr_starts_with(path, prefixes[i]))
			return true;
	return false;
}

/* A 64-bit kernel has a second vDSO for 32-bit programs, under the same name. */
static bool is_compat_vdso(const struct wr_layout *layout, const struct wr_mapping *mapping)
{
	const char *arch = layout->machine->arch;

	return mapping->start <= UINT32_MAX && wr_architecture_of(arch)->is_64bit;
}

static struct wr_binary *jit_of(struct wr_layout *layout, struct wr_space *space, int32_t pid)
{
	if (!space->jit) {
		WR_AUTO_FREE char *path = wr_format("/tmp/perf-%d.map", pid);

		space->jit = wr_binaries_get(layout->binaries, WR_BINARY_JIT,
					     &(struct wr_mapping){ .path = path });
	}
	return space->jit;
}

/*
 * A program may copy its code onto huge pages, at the same addresses. That shows as anonymous code
 * where its own was; or, if it was done before the recording, where its own should go on. Gives the
 * region to count offsets from, or NULL. A library's place may be used again, so it does not count.
 */
static const struct wr_region *moved_text(const struct wr_space *space,
					  const struct wr_mapping *mapping)
{
	const struct wr_region *region = wr_maps_floor(space->maps, mapping->start);

	if (!region || region->binary != space->program)
		return NULL;
	if (mapping->start < region->end)
		return region->executable && mapping->size <= region->end - mapping->start ? region
											   : NULL;
	return mapping->start == region->end && (region->executable || !region->offset) ? region
											: NULL;
}

bool wr_is_jitdump(const char *path)
{
	return wr_ends_with(path, ".dump") && wr_starts_with(wr_basename(path), "jit-");
}

static struct wr_region user_region(struct wr_layout *layout, struct wr_space *space, int32_t pid,
				    const struct wr_mapping *mapping)
{
	struct wr_binaries *binaries = layout->binaries;

	if (wr_equal(mapping->path, "[vdso]")) {
		const struct wr_mapping vdso = {
			.path = is_compat_vdso(layout, mapping) ? "[vdso32]" : "[vdso]",
			.build_id = mapping->build_id,
		};

		return region_of(mapping, wr_binaries_get(binaries, WR_BINARY_VDSO, &vdso), 0);
	}
	if (mapping->executable && is_anonymous(mapping)) {
		const struct wr_region *text = moved_text(space, mapping);

		return text ? region_of(mapping, text->binary,
					wr_region_offset(text, mapping->start))
			    : region_of(mapping, jit_of(layout, space, pid), mapping->start);
	}

	const bool is_file = mapping->path[0] != '[' && !is_anonymous(mapping);

	return region_of(
		mapping,
		wr_binaries_get(binaries, is_file ? WR_BINARY_FILE : WR_BINARY_NONE, mapping),
		mapping->offset);
}

static void apply_user_mapping(struct wr_layout *layout, const struct wr_event *event)
{
	struct wr_space *space = wr_spaces_edit(&layout->spaces, event->pid);
	const struct wr_region region = user_region(layout, space, event->pid, &event->mmap);
	struct wr_wanted_file *wanted = &region.binary->wanted;

	if (!space->program && region.binary->kind == WR_BINARY_FILE)
		space->program = region.binary;
	if (region.executable && wr_is_jitdump(wanted->path))
		jit_of(layout, space, event->pid)->jit.dump = wanted->path;

	wanted->first_mapped = wr_min(wanted->first_mapped, event->is_backdated ? 0 : event->time);
	// A loader first maps from offset 0 over the whole program, which is larger than its file.
	if (region.executable && region.offset)
		wanted->code_end =
			wr_max(wanted->code_end, region.offset + (region.end - region.start));
	wr_spaces_map(&layout->spaces, event->pid, region);
}

bool wr_layout_apply(struct wr_layout *layout, const struct wr_event *event)
{
	struct wr_spaces *spaces = &layout->spaces;

	switch (event->kind) {
	case WR_EVENT_MMAP:
		if (event->mode == WR_MODE_KERNEL)
			return apply_kernel_mapping(layout, &event->mmap);
		if (event->mode == WR_MODE_USER || event->mode == WR_MODE_UNKNOWN)
			apply_user_mapping(layout, event);
		break;
	case WR_EVENT_KSYMBOL:
		apply_kernel_symbol(layout, event);
		return true;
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
	return false;
}

bool wr_layout_is_32bit(struct wr_layout *layout, int32_t pid)
{
	const struct wr_maps *maps = wr_spaces_get(&layout->spaces, pid)->maps;
	const struct wr_region *highest = wr_maps_floor(maps, UINT64_MAX);

	if (!highest || highest->start > UINT32_MAX)
		return false;
	// A 64-bit program may lie low, but its stack and its vDSO do not.
	if (highest->binary->kind != WR_BINARY_FILE)
		return true;
	if (highest->binary->kept)
		return highest->binary->kept->is_32bit;

	const struct wr_image *image = wr_binary_image(layout->binaries, highest->binary);

	return image ? image->is_32bit : highest->start > INT32_MAX;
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
