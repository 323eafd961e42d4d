/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/common/name_table.h"

#include <inttypes.h>

#include "linux/kernel_clues.h"

/** Many addresses lie in one function, and wr_origin_of() goes through long lists. */
static enum wr_origin origin_of(struct wr_name_table *names, const struct wr_frame *frame,
				const struct wr_named_frame *named)
{
	const uint64_t key = wr_pair(named->binary, named->function);

	if (!wr_map_get(&names->origins, key))
		wr_map_set(&names->origins, key, wr_origin_of(frame) + 1);
	return wr_map_get(&names->origins, key) - 1;
}

static uint32_t add_frame(struct wr_name_table *names, const struct wr_frame *frame)
{
	struct wr_named_frame named = {
		.function = wr_name_table_add_text(names, frame->function),
		.binary = wr_name_table_add_text(names, frame->binary),
		.build_id = wr_name_table_add_text(names, frame->build_id),
		.kernel = frame->kernel,
		.inlined = frame->inlined,
		.named = frame->named,
	};

	named.label = named.function;
	if (frame->source) {
		WR_AUTO_FREE char *label = wr_format("%s (%s:%" PRIu32 ")", frame->function,
						     wr_basename(frame->source), frame->line);

		if (!names->plain_labels)
			named.label = wr_name_table_add_text(names, label);
		named.source = wr_name_table_add_text(names, frame->source);
		named.line = frame->line;
	}

	WR_AUTO_FREE char *plain = frame->kernel ? NULL : wr_plain_jit_name(frame->function);

	named.brief = plain ? wr_name_table_add_text(names, plain) : named.label;
	named.origin = origin_of(names, frame, &named);
	return wr_intern(&names->frames, &named, sizeof(named));
}

uint32_t wr_name_table_add_frames(struct wr_name_table *names, struct wr_frames frames,
				  struct wr_map *known_frames)
{
	WR_AUTO_FREE uint32_t *ids = wr_alloc(frames.count, sizeof(*ids));

	for (size_t i = 0; i < frames.count; i++) {
		const uintptr_t frame = (uintptr_t)frames.frames[i];

		ids[i] = wr_map_get(known_frames, frame);
		if (!ids[i]) {
			ids[i] = add_frame(names, frames.frames[i]);
			wr_map_set(known_frames, frame, ids[i]);
		}
	}
	return wr_name_table_add_chain(names, (struct wr_named_chain){ ids, frames.count });
}

uint32_t wr_name_table_add_remark(struct wr_name_table *names, const char *text)
{
	const uint32_t name = wr_name_table_add_text(names, text);
	const struct wr_named_frame named = { name, name, name, .remark = true };

	return wr_intern(&names->frames, &named, sizeof(named));
}

uint32_t wr_name_table_no_chain(struct wr_name_table *names, uint32_t syscall_name)
{
	WR_AUTO_FREE char *text = wr_format("[no call chain%s%s]", syscall_name ? ": " : "",
					    wr_name_table_text(names, syscall_name));
	const uint32_t frame = wr_name_table_add_remark(names, text);

	return wr_name_table_add_chain(names, (struct wr_named_chain){ &frame, 1 });
}

size_t wr_name_table_caller_depth(const struct wr_name_table *names, uint32_t named_chain)
{
	const struct wr_named_chain list = wr_name_table_chain(names, named_chain);
	const struct wr_named_frame *best = NULL;
	size_t best_depth = 0;

	for (size_t depth = list.count; depth && (!best || best->origin != WR_ORIGIN_OWN);
	     depth--) {
		const struct wr_named_frame *frame =
			wr_name_table_frame(names, list.frames[depth - 1]);

		if (frame->kernel || frame->remark || !frame->named)
			continue;
		// Failing all else, the function by which the innermost library was entered.
		if (!best || frame->origin < best->origin ||
		    (best->origin == WR_ORIGIN_SYSTEM && best_depth == depth + 1 &&
		     frame->binary == best->binary)) {
			best = frame;
			best_depth = depth;
		}
	}
	return best_depth;
}

const struct wr_named_frame *wr_name_table_caller(const struct wr_name_table *names,
						  uint32_t named_chain)
{
	const size_t depth = wr_name_table_caller_depth(names, named_chain);

	return depth ? wr_name_table_frame(
			       names, wr_name_table_chain(names, named_chain).frames[depth - 1])
		     : NULL;
}

static const char *function_at(const struct wr_name_table *names, struct wr_named_chain named_chain,
			       size_t depth)
{
	return wr_name_table_text(
		names, wr_name_table_frame(names, named_chain.frames[depth - 1])->function);
}

size_t wr_name_table_callers(const struct wr_name_table *names, uint32_t named_chain,
			     const struct wr_named_frame **ret, size_t most)
{
	const struct wr_named_chain list = wr_name_table_chain(names, named_chain);
	size_t depth = wr_name_table_caller_depth(names, named_chain), count = 0;

	// Without a named user frame, use the kernel's, from the scheduler's caller outwards.
	if (!depth)
		for (depth = list.count;
		     depth > 1 && wr_is_scheduler_function(function_at(names, list, depth));
		     depth--)
			;
	for (; depth && count < most; depth--) {
		const struct wr_named_frame *frame =
			wr_name_table_frame(names, list.frames[depth - 1]);

		if ((frame->kernel && !frame->named) ||
		    (count && (frame->brief == ret[count - 1]->brief || !frame->named ||
			       frame->origin == WR_ORIGIN_SYSTEM ||
			       (!ret[0]->kernel && frame->origin > ret[0]->origin))))
			continue;
		ret[count++] = frame;
		if (wr_equal(function_at(names, list, depth), "main"))
			break;
	}
	return count;
}

void wr_name_table_free(struct wr_name_table *names)
{
	wr_pool_free(&names->texts);
	wr_map_free(&names->origins);
	wr_pool_free(&names->frames);
	wr_pool_free(&names->chains);
}
