/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/namer.h"

#include "stacks/symbols/demangle.h"
#include "stacks/symbols/kernel.h"
#include "stacks/symbols/short_list.h"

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

/* Say in the frame which binary it lies in. */
static void describe_binary(struct wr_namer *namer, const struct wr_binary *binary,
			    const struct wr_site_name *found, struct wr_frame *frame)
{
	const char *module = found->name.module;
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
		if (!found->build_id)
			id = wr_kernel_symbols(context->kernel)->build_id;
	} else {
		frame->binary = path;
	}
	frame->build_id = keep(
		namer, wr_build_id_text(found->build_id && !module ? found->build_id : &id).hex);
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
			 const struct wr_frame *frame, const char *problem)
{
	struct wr_namer_binary *known = wr_vec_at(&namer->by_binary, binary->number);

	if (known->is_missing)
		return;
	wr_vec_push(&namer->missing,
		    (struct wr_missing_binary){ frame->binary, frame->build_id, problem });
	known->is_missing = true;
}

/* The frame of the real function at a site, as opposed to those that were inlined into it. */
static struct wr_frame outer_frame(struct wr_namer *namer, const struct wr_code_site *site,
				   const struct wr_site_name *found)
{
	const struct wr_symbol_name *name = &found->name;
	struct wr_frame frame = { .function = wr_name_shown(namer, name),
				  .offset = site->offset,
				  .kernel = wr_binary_in_kernel(site->binary),
				  .named = name->text != NULL };

	describe_binary(namer, site->binary, found, &frame);
	if (!frame.named)
		frame.function = placeholder(namer, site->binary, frame.binary);
	if (found->problem)
		note_missing(namer, site->binary, &frame, found->problem);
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
	if (places->lacks_split_unit)
		wr_vec_at(&namer->by_binary, site->binary->number)->lacks_split_units = true;
}

static const struct wr_kept_site *kept_site_of(const struct wr_code_site *site)
{
	const struct wr_kept_binary *kept = site->binary->kept;

	if (!kept)
		return NULL;

	const size_t at = wr_vec_first(each, &kept->sites, each->offset >= site->offset);

	return at < kept->sites.count && kept->sites.data[at].offset == site->offset
		       ? &kept->sites.data[at]
		       : NULL;
}

bool wr_namer_needs_kernel(const struct wr_namer *namer, const struct wr_binary *kernel)
{
	const struct wr_stacks_options *options = namer->lookup->context.options;

	return !kernel->kept || options->kallsyms || options->vmlinux || options->symfs;
}

/* Whether the providers may know more than the recording does, rather than just fail. */
static bool is_at_hand(struct wr_namer *namer, struct wr_binary *binary)
{
	struct wr_binaries *binaries = namer->lookup->context.binaries;

	if (wr_binary_in_kernel(binary))
		return wr_namer_needs_kernel(namer, binary);
	return !wr_binary_is_elf(binary) || wr_binary_image(binaries, binary) ||
	       wr_binary_debug_file(binaries, binary);
}

static void copy_places(const struct wr_kept_names *names, const struct wr_kept_site *kept,
			struct wr_line_places *ret)
{
	for (size_t i = 0; i < wr_min(kept->place_count, WR_COUNT(ret->all)); i++) {
		const struct wr_kept_place *place = &names->places.data[kept->first_place + i];

		ret->all[i] = (struct wr_line_place){ place->function, place->file, place->line };
		ret->count = i + 1;
	}
}

void wr_look_up_site(struct wr_namer *namer, const struct wr_code_site *site,
		     struct wr_site_name *ret)
{
	const struct wr_provider_context *context = &namer->lookup->context;
	const struct wr_kept_names *names = &context->binaries->finder.machine->kept_names;
	const struct wr_kept_site *kept = kept_site_of(site);
	struct wr_binary *binary = site->binary;

	*ret = (struct wr_site_name){ .places.count = 1 };
	if (kept && (kept->symbol || !is_at_hand(namer, binary))) {
		ret->name = (struct wr_symbol_name){ kept->symbol, .module = kept->module,
						     kept->verbatim };
		ret->problem = kept->symbol ? NULL : binary->kept->problem;
		ret->build_id = &binary->kept->build_id;
		wr_vec_at(&namer->by_binary, binary->number)->lacks_kept_names |= !kept->symbol;
	} else {
		ret->name = wr_lookup_function(namer->lookup, binary, site->offset);
		ret->problem = ret->name.problem ? wr_problem_text(ret->name.problem) : NULL;
	}
	// A module's code is not in the vmlinux.
	if (!(context->options->inlines || context->options->lines) || ret->name.module)
		return;
	if (kept && names->has_places)
		copy_places(names, kept, &ret->places);
	else if (!kept || is_at_hand(namer, binary))
		find_lines(namer, site, &ret->places);
	else
		wr_vec_at(&namer->by_binary, binary->number)->lacks_kept_lines =
			!wr_binary_in_kernel(binary);
}

void wr_namer_explain(const struct wr_namer *namer)
{
	const struct wr_provider_context *context = &namer->lookup->context;
	WR_AUTO_SHORT_LIST nameless = { 0 }, lineless = { 0 }, split = { 0 };

	for (size_t number = 1; number < namer->by_binary.count; number++) {
		const char *name =
			wr_basename(context->binaries->all.data[number - 1]->wanted.path);

		if (namer->by_binary.data[number].lacks_kept_names)
			wr_short_list_add(&nameless, name, NULL);
		if (namer->by_binary.data[number].lacks_kept_lines)
			wr_short_list_add(&lineless, name, NULL);
		if (namer->by_binary.data[number].lacks_split_units)
			wr_short_list_add(&split, name, NULL);
	}
	if (wr_short_list_finish(&nameless))
		wr_note(context->diag,
			"some frames in %s had no names where the recording was packed; pass their symbols with --symfs or --kallsyms",
			nameless.text);
	if (wr_short_list_finish(&split))
		wr_note(context->diag,
			"some frames in %s have no lines, because its debug info is split and their .dwo files cannot be read; keep those where they were built, or build with -C split-debuginfo=off, or without -gsplit-dwarf",
			split.text);
	if (wr_short_list_finish(&lineless))
		wr_note(context->diag,
			"the recording carries no source lines, and %s cannot be found here; where it was made, run: waitreport pack --inline --lines",
			lineless.text);
}

static void name_site(struct wr_namer *namer, const struct wr_code_site *site,
		      struct wr_site_frames *named)
{
	const struct wr_stacks_options *options = namer->lookup->context.options;
	struct wr_site_name found;

	wr_look_up_site(namer, site, &found);

	const struct wr_frame outer = outer_frame(namer, site, &found);
	const struct wr_line_places *places = &found.places;
	const size_t count = options->inlines ? places->count : 1;

	named->frames = wr_realloc(named->frames, count, sizeof(*named->frames));
	for (size_t i = 0; i < count; i++) {
		struct wr_frame *frame = &named->frames[i];

		*frame = outer;
		if (i) {
			frame->function = show_symbol(namer, places->all[i].function);
			frame->inlined = frame->named = true;
		}
		if (options->lines && places->all[i].file && places->all[i].line) {
			frame->source = places->all[i].file;
			frame->line = places->all[i].line;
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
