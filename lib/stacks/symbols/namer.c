/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/namer.h"

#include "stacks/symbols/demangle.h"
#include "stacks/symbols/kernel.h"

void wr_namer_deinit(struct wr_namer *namer)
{
	wr_vec_each(site, &namer->by_site)
		free(site->frames);
	wr_vec_free(&namer->by_site);
	wr_vec_each(frames, &namer->retired)
		free(*frames);
	wr_vec_free(&namer->retired);
	wr_vec_each(binary, &namer->by_binary) {
		if (binary->lines)
			wr_line_index_deinit(binary->lines);
		free(binary->lines);
	}
	wr_vec_free(&namer->by_binary);
	wr_vec_free(&namer->missing);
	wr_map_free(&namer->shown);
	wr_pool_free(&namer->texts);
}

void wr_namer_forget_kernel(struct wr_namer *namer)
{
	wr_vec_each(site, &namer->by_site) {
		if (site->count && site->frames->kernel) {
			wr_vec_push(&namer->retired, site->frames);
			*site = (struct wr_site_frames){ 0 };
		}
	}
}

static const char *keep(struct wr_namer *namer, const char *text)
{
	return wr_pool_text(&namer->texts, wr_intern_text(&namer->texts, text));
}

/* The result is remembered by the address of `symbol`, which must therefore stay in place. */
static const char *show_symbol(struct wr_namer *namer, const char *symbol)
{
	uint32_t number = wr_map_get(&namer->shown, (uintptr_t)symbol);

	if (!number) {
		// A version follows "@" or "@@". A Go package's path may have an "@" too.
		const char *version =
			symbol[0] && !strchr(symbol, '/') ? strchr(symbol + 1, '@') : NULL;
		WR_AUTO_FREE char *bare =
			wr_strndup(symbol, version ? (size_t)(version - symbol) : SIZE_MAX);
		WR_AUTO_FREE char *demangled =
			namer->lookup->context.options->mangled ? NULL : wr_demangle(bare);

		number = wr_intern_text(&namer->texts, demangled && *demangled ? demangled : bare);
		wr_map_set(&namer->shown, (uintptr_t)symbol, number);
	}
	return wr_pool_text(&namer->texts, number);
}

const char *wr_name_shown(struct wr_namer *namer, const struct wr_symbol_name *name)
{
	return !name->text || name->verbatim ? name->text : show_symbol(namer, name->text);
}

/* Say in the frame which binary it lies in. `module` is the one that its name came with. */
static void describe_binary(struct wr_namer *namer, const struct wr_binary *binary,
			    const char *module, struct wr_frame *frame)
{
	const struct wr_provider_context *context = &namer->lookup->context;
	const char *path = binary->wanted.path;
	struct wr_build_id id = binary->wanted.build_id;

	if (binary->kind == WR_BINARY_NONE) {
		frame->binary = frame->build_id = "";
		return;
	}
	if (binary->kind == WR_BINARY_KERNEL_FUNCTION) {
		frame->binary = wr_starts_with(path, "bpf_") ? "[bpf]" : "[kernel]";
	} else if (binary->kind == WR_BINARY_MODULE) {
		WR_AUTO_FREE char *label = wr_module_label(path);

		frame->binary = keep(namer, label);
		if (!id.size)
			id = wr_recorded_build_id(&context->binaries->finder, path);
	} else if (module) {
		frame->binary = module;
	} else if (binary->kind == WR_BINARY_KERNEL) {
		frame->binary = "[kernel]";
		id = wr_kernel_symbols(context->kernel)->build_id;
	} else {
		frame->binary = path;
	}
	frame->build_id = keep(namer, wr_build_id_text(&id).hex);
}

/* What stands for the function in a frame without a symbol. */
static const char *placeholder(struct wr_namer *namer, const struct wr_binary *binary,
			       const char *path)
{
	if (binary->kind == WR_BINARY_NONE)
		return "[unknown]";
	if (binary->kind == WR_BINARY_JIT)
		return "[JIT]";
	if (path[0] == '[')
		return path;

	WR_AUTO_FREE char *label = wr_format("[%s]", wr_basename(path));

	return keep(namer, label);
}

static void note_missing(struct wr_namer *namer, const struct wr_binary *binary,
			 const struct wr_frame *frame, enum wr_problem problem)
{
	struct wr_namer_binary *known = wr_vec_at(&namer->by_binary, binary->number);

	if (known->is_missing)
		return;
	wr_vec_push(&namer->missing, (struct wr_missing_binary){ frame->binary, frame->build_id,
								 wr_problem_text(problem) });
	known->is_missing = true;
}

/* The frame of the real function at a site, as opposed to those that were inlined into it. */
static struct wr_frame outer_frame(struct wr_namer *namer, const struct wr_code_site *site,
				   const struct wr_symbol_name *name)
{
	struct wr_frame frame = { .function = wr_name_shown(namer, name),
				  .offset = site->offset,
				  .kernel = wr_binary_in_kernel(site->binary),
				  .named = name->text != NULL };

	describe_binary(namer, site->binary, name->module, &frame);
	if (!frame.named)
		frame.function = placeholder(namer, site->binary, frame.binary);
	if (name->problem)
		note_missing(namer, site->binary, &frame, name->problem);
	return frame;
}

static const struct wr_line_index *lines_of(struct wr_namer *namer, struct wr_binary *binary)
{
	struct wr_binaries *binaries = namer->lookup->context.binaries;
	struct wr_namer_binary *known = wr_vec_at(&namer->by_binary, binary->number);

	if (!known->lines) {
		struct wr_image *image = wr_binary_image(binaries, binary);

		if (!image || !wr_image_has_debug_section(image, "info"))
			image = wr_binary_debug_file(binaries, binary);
		known->lines = wr_new(struct wr_line_index);
		wr_line_index_init(known->lines, &binaries->finder.folders, image);
	}
	return known->lines;
}

/* `places` stays as it is where there is no DWARF to ask. */
static void find_lines(struct wr_namer *namer, const struct wr_code_site *site,
		       struct wr_line_places *places)
{
	const struct wr_provider_context *context = &namer->lookup->context;
	uint64_t address;

	if (site->binary->kind == WR_BINARY_KERNEL)
		wr_kernel_lines(context->kernel, site->offset, places);
	else if (wr_binary_is_elf(site->binary) &&
		 wr_binary_address(context->binaries, site->binary, site->offset, &address))
		wr_lines_find(lines_of(namer, site->binary), address, places);
}

static void name_site(struct wr_namer *namer, const struct wr_code_site *site,
		      struct wr_site_frames *named)
{
	const struct wr_stacks_options *options = namer->lookup->context.options;
	const struct wr_symbol_name name =
		wr_lookup_function(namer->lookup, site->binary, site->offset);
	const struct wr_frame outer = outer_frame(namer, site, &name);
	struct wr_line_places places = { .count = 1 };

	// A module's code is not in the vmlinux.
	if ((options->inlines || options->lines) && !name.module)
		find_lines(namer, site, &places);

	const size_t count = options->inlines ? places.count : 1;

	named->frames = wr_realloc(named->frames, count, sizeof(*named->frames));
	for (size_t i = 0; i < count; i++) {
		struct wr_frame *frame = &named->frames[i];

		*frame = outer;
		if (i) {
			frame->function = show_symbol(namer, places.all[i].function);
			frame->inlined = frame->named = true;
		}
		if (options->lines && places.all[i].file && places.all[i].line) {
			frame->source = places.all[i].file;
			frame->line = places.all[i].line;
		}
	}
	named->count = count;
}

struct wr_site_frames wr_name_site(struct wr_namer *namer, uint32_t site)
{
	struct wr_site_frames *named = wr_vec_at(&namer->by_site, site);

	if (wr_unlikely(!named->count))
		name_site(namer, &namer->lookup->context.binaries->sites.data[site], named);
	return *named;
}
