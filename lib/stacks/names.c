/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/names.h"

#include "stacks/demangle.h"

void wr_namer_deinit(struct wr_namer *namer)
{
	wr_vec_each(site, &namer->by_site)
		free(site->frames);
	wr_vec_free(&namer->by_site);
	wr_vec_free(&namer->missing);
	wr_map_free(&namer->shown);
	wr_pool_free(&namer->texts);
}

static const char *keep(struct wr_namer *namer, const char *text)
{
	return wr_pool_text(&namer->texts, wr_intern_text(&namer->texts, text));
}

const char *wr_name_symbol(struct wr_namer *namer, const char *symbol)
{
	uint32_t number = wr_map_get(&namer->shown, (uintptr_t)symbol);

	if (!number) {
		// A version follows "@" or "@@". A Go package's path may have an "@" too.
		const char *version =
			symbol[0] && !strchr(symbol, '/') ? strchr(symbol + 1, '@') : NULL;
		WR_AUTO_FREE char *bare =
			wr_strndup(symbol, version ? (size_t)(version - symbol) : SIZE_MAX);
		WR_AUTO_FREE char *demangled = namer->options->mangled ? NULL : wr_demangle(bare);

		number = wr_intern_text(&namer->texts, demangled && *demangled ? demangled : bare);
		wr_map_set(&namer->shown, (uintptr_t)symbol, number);
	}
	return wr_pool_text(&namer->texts, number);
}

static void list_missing(struct wr_namer *namer, struct wr_binary *binary,
			 const struct wr_frame *frame, enum wr_problem problem)
{
	if (binary->listed)
		return;
	wr_vec_push(&namer->missing,
		    (struct wr_missing){ binary, frame->binary, frame->build_id, problem });
	binary->listed = true;
}

static bool wants_source(const struct wr_namer *namer)
{
	return namer->options->inlines || namer->options->lines;
}

static void describe_kernel_site(struct wr_namer *namer, const struct wr_site *site,
				 struct wr_frame *frame, struct wr_source_places *places)
{
	struct wr_binary *binary = site->binary;
	const struct wr_kernel_name name = wr_kernel_name(namer->kernel, binary, site->offset);
	const struct wr_kernel_load *load = &namer->kernel->load;
	struct wr_build_id id = { 0 };

	frame->function = name.function ? wr_name_symbol(namer, name.function) : NULL;
	if (binary->kind == WR_BINARY_MODULE) {
		WR_AUTO_FREE char *label = wr_module_label(binary->wanted.path);

		frame->binary = keep(namer, label);
		id = binary->wanted.build_id.size
			     ? binary->wanted.build_id
			     : wr_recorded_build_id(&namer->binaries->finder, binary->wanted.path);
	} else if (name.module) {
		frame->binary = name.module;
	} else {
		frame->binary = "[kernel]";
		id = load->build_id;
		if (wants_source(namer))
			wr_kernel_source(namer->kernel, site->offset, places);
	}
	frame->build_id = keep(namer, wr_build_id_text(&id).hex);
	if (binary->kind == WR_BINARY_KERNEL ? load->problem : !load->problem && !name.function)
		list_missing(namer, binary, frame,
			     load->problem ? load->problem : WR_PROBLEM_NOT_FOUND);
}

static void describe_user_site(struct wr_namer *namer, const struct wr_site *site,
			       struct wr_frame *frame, struct wr_source_places *places)
{
	struct wr_binary *binary = site->binary;
	const struct wr_symbols *symbols = wr_binary_symbols(namer->binaries, binary, WR_FUNCTIONS);
	uint64_t address;

	frame->binary = binary->wanted.path;
	frame->build_id = keep(namer, wr_build_id_text(&binary->wanted.build_id).hex);
	if (wr_binary_address(namer->binaries, binary, site->offset, &address)) {
		const struct wr_symbol *symbol = wr_symbols_find(symbols, address);

		if (symbol)
			frame->function = binary->kind == WR_BINARY_JIT
						  ? symbol->name
						  : wr_name_symbol(namer, symbol->name);
		if (wants_source(namer))
			wr_source_find(wr_binary_source(namer->binaries, binary), address, places);
	}
	binary->has_nameless |= !frame->function;
	if (!symbols->all.count)
		list_missing(namer, binary, frame,
			     binary->file.problem ? binary->file.problem : WR_PROBLEM_NO_SYMBOLS);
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

static struct wr_frame describe(struct wr_namer *namer, const struct wr_site *site,
				struct wr_source_places *places)
{
	const struct wr_binary *binary = site->binary;
	struct wr_frame frame = { .binary = "",
				  .build_id = "",
				  .offset = site->offset,
				  .kernel = wr_binary_in_kernel(binary) };

	if (binary->kind == WR_BINARY_KERNEL_FUNCTION) {
		frame.function = binary->wanted.path[0] ? binary->wanted.path : NULL;
		frame.binary = wr_starts_with(binary->wanted.path, "bpf_") ? "[bpf]" : "[kernel]";
	} else if (frame.kernel) {
		describe_kernel_site(namer, site, &frame, places);
	} else if (binary->kind != WR_BINARY_NONE) {
		describe_user_site(namer, site, &frame, places);
	}
	frame.named = frame.function;
	if (!frame.named)
		frame.function = placeholder(namer, binary, frame.binary);
	return frame;
}

struct wr_site_frames wr_name_site(struct wr_namer *namer, uint32_t site)
{
	struct wr_site_frames *named = wr_vec_at(&namer->by_site, site);

	if (named->count)
		return *named;

	struct wr_source_places places = { .count = 1 };
	const struct wr_frame outer = describe(namer, &namer->binaries->sites.data[site], &places);
	const size_t count = namer->options->inlines ? places.count : 1;

	named->frames = wr_realloc(named->frames, count, sizeof(*named->frames));
	for (size_t i = 0; i < count; i++) {
		struct wr_frame *frame = &named->frames[i];

		*frame = outer;
		if (i) {
			frame->function = wr_name_symbol(namer, places.all[i].function);
			frame->inlined = frame->named = true;
		}
		if (namer->options->lines && places.all[i].file && places.all[i].line) {
			frame->source = places.all[i].file;
			frame->line = places.all[i].line;
		}
	}
	named->count = count;
	return *named;
}
