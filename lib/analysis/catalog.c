/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/catalog.h"

#include <inttypes.h>

static uint32_t add_site(struct wr_catalog *catalog, const struct wr_frame *frame)
{
	struct wr_site site = {
		.function = wr_catalog_add_text(catalog, frame->function),
		.binary = wr_catalog_add_text(catalog, frame->binary),
		.build_id = wr_catalog_add_text(catalog, frame->build_id),
		.kernel = frame->kernel,
		.inlined = frame->inlined,
		.named = frame->named,
	};

	site.label = site.function;
	if (frame->source) {
		WR_AUTO_FREE char *label = wr_format("%s (%s:%" PRIu32 ")", frame->function,
						     wr_basename(frame->source), frame->line);

		if (!catalog->plain_labels)
			site.label = wr_catalog_add_text(catalog, label);
		site.source = wr_catalog_add_text(catalog, frame->source);
		site.line = frame->line;
	}
	return wr_intern(&catalog->sites, &site, sizeof(site));
}

uint32_t wr_catalog_add_frames(struct wr_catalog *catalog, struct wr_frames frames,
			       struct wr_map *known_frames)
{
	WR_AUTO_FREE uint32_t *sites = wr_alloc(frames.count, sizeof(*sites));

	for (size_t i = 0; i < frames.count; i++) {
		const uintptr_t frame = (uintptr_t)frames.frames[i];

		sites[i] = wr_map_get(known_frames, frame);
		if (!sites[i]) {
			sites[i] = add_site(catalog, frames.frames[i]);
			wr_map_set(known_frames, frame, sites[i]);
		}
	}
	return wr_catalog_add_stack(catalog, (struct wr_stack){ sites, frames.count });
}

uint32_t wr_catalog_add_remark(struct wr_catalog *catalog, const char *text)
{
	const uint32_t name = wr_catalog_add_text(catalog, text);
	const struct wr_site site = { name, name, .remark = true };

	return wr_intern(&catalog->sites, &site, sizeof(site));
}

uint32_t wr_catalog_no_chain(struct wr_catalog *catalog, uint32_t syscall)
{
	WR_AUTO_FREE char *text = wr_format("[no call chain%s%s]", syscall ? ": " : "",
					    wr_catalog_text(catalog, syscall));
	const uint32_t site = wr_catalog_add_remark(catalog, text);

	return wr_catalog_add_stack(catalog, (struct wr_stack){ &site, 1 });
}

bool wr_catalog_is_runtime(const struct wr_catalog *catalog, const struct wr_site *site)
{
	static const char *const libraries[] = { "libc.",     "libc-",  "libpthread",
						 "libstdc++", "libc++", "ld-",
						 "libgcc_s",  "librt",  "[vdso]" };
	static const char *const functions[] = { "std::", "__gthread", "__libc_", "pthread_" };
	const char *binary = wr_basename(wr_catalog_text(catalog, site->binary));

	for (size_t i = 0; i < WR_COUNT(libraries); i++)
		if (wr_starts_with(binary, libraries[i]))
			return true;
	for (size_t i = 0; i < WR_COUNT(functions); i++)
		if (wr_starts_with(wr_catalog_text(catalog, site->function), functions[i]))
			return true;
	return false;
}

size_t wr_catalog_caller_depth(const struct wr_catalog *catalog, uint32_t stack)
{
	const struct wr_stack list = wr_catalog_stack(catalog, stack);
	size_t fallback = 0;

	for (size_t depth = list.count; depth; depth--) {
		const struct wr_site *site = wr_catalog_site(catalog, list.sites[depth - 1]);

		if (site->kernel || site->remark || !site->named)
			continue;
		if (!wr_catalog_is_runtime(catalog, site))
			return depth;
		// Failing all else, the function by which the innermost library was entered.
		if (!fallback ||
		    (fallback == depth + 1 &&
		     site->binary == wr_catalog_site(catalog, list.sites[depth])->binary))
			fallback = depth;
	}
	return fallback;
}

const struct wr_site *wr_catalog_caller(const struct wr_catalog *catalog, uint32_t stack)
{
	const size_t depth = wr_catalog_caller_depth(catalog, stack);

	return depth ? wr_catalog_site(catalog, wr_catalog_stack(catalog, stack).sites[depth - 1])
		     : NULL;
}

static const char *function_at(const struct wr_catalog *catalog, struct wr_stack stack,
			       size_t depth)
{
	return wr_catalog_text(catalog, wr_catalog_site(catalog, stack.sites[depth - 1])->function);
}

size_t wr_catalog_callers(const struct wr_catalog *catalog, uint32_t stack,
			  const struct wr_site **ret, size_t most)
{
	const struct wr_stack list = wr_catalog_stack(catalog, stack);
	size_t depth = wr_catalog_caller_depth(catalog, stack), count = 0;

	// With no named user frame, the kernel's say the most, but for the scheduler's own.
	if (!depth)
		for (depth = list.count;
		     depth > 1 && strstr(function_at(catalog, list, depth), "schedule"); depth--)
			;
	for (; depth && count < most; depth--) {
		const struct wr_site *site = wr_catalog_site(catalog, list.sites[depth - 1]);

		if (count && (site->label == ret[count - 1]->label || !site->named ||
			      wr_catalog_is_runtime(catalog, site)))
			continue;
		ret[count++] = site;
		if (wr_equal(function_at(catalog, list, depth), "main"))
			break;
	}
	return count;
}

void wr_catalog_free(struct wr_catalog *catalog)
{
	wr_pool_free(&catalog->texts);
	wr_pool_free(&catalog->sites);
	wr_pool_free(&catalog->stacks);
}
