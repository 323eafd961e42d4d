/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/binaries/binaries.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/name_list.h"
#include "stacks/binaries/build_id.h"

void wr_binaries_init(struct wr_binaries *binaries, const struct wr_machine *machine,
		      const struct wr_stacks_options *options)
{
	wr_finder_init(&binaries->finder, machine, options);
	wr_binaries_add_site(
		binaries,
		wr_binaries_get(binaries, WR_BINARY_NONE, &(struct wr_mapping){ .path = "" }), 0);
}

static void destroy_binary(struct wr_binary *binary)
{
	if (!binary)
		return;
	wr_map_free(&binary->sites);
	wr_vec_free(&binary->variables);
	wr_map_free(&binary->variable_places);
	wr_image_close(binary->file.image);
	wr_image_close(binary->debug);
	wr_image_close(binary->overwritten);
	if (binary->jit.dump_fd)
		close(binary->jit.dump_fd);
	if (binary->jit.tmp_fd)
		close(binary->jit.tmp_fd);
	free(binary);
}

void wr_binaries_deinit(struct wr_binaries *binaries)
{
	wr_vec_each(binary, &binaries->all)
		destroy_binary(*binary);
	wr_vec_free(&binaries->all);
	wr_vec_free(&binaries->sites);
	wr_pool_free(&binaries->paths);
	wr_pool_free(&binaries->keys);
	wr_pool_free(&binaries->method_names);
	wr_diag_free(&binaries->live_problems);
	wr_finder_deinit(&binaries->finder);
}

/* Packed files store this, so it must not change. A build id stands in place of an inode there. */
static uint64_t identity_of(enum wr_binary_kind kind, const struct wr_mapping *mapping,
			    const struct wr_build_id *id)
{
	WR_AUTO_FREE char *text =
		wr_format("%d %s %s", kind, mapping->path, wr_build_id_text(id).hex);

	if (!id->size || kind == WR_BINARY_MODULE)
		wr_append(&text, " %" PRIu64 " %" PRIu64 " %" PRIu32, mapping->device,
			  mapping->inode, mapping->generation);
	return wr_lasting_hash(text);
}

static const struct wr_kept_binary *find_kept(const struct wr_binaries *binaries, uint64_t identity)
{
	const __auto_type all = &binaries->finder.machine->kept_names.binaries;
	const size_t at = wr_vec_first(kept, all, kept->identity >= identity);

	return at < all->count && all->data[at].identity == identity ? &all->data[at] : NULL;
}

struct wr_binary *wr_binaries_get(struct wr_binaries *binaries, enum wr_binary_kind kind,
				  const struct wr_mapping *mapping)
{
	const struct wr_build_id id =
		wr_build_id_of(mapping->build_id.bytes, mapping->build_id.size);
	// The key is hashed as bytes, so its padding is spelled out and zero.
	const struct {
		uint64_t device, inode;
		uint32_t path, generation;
		uint8_t kind;
		struct wr_build_id id;
		uint8_t padding[2];
	} key = { mapping->device,
		  mapping->inode,
		  wr_intern_text(&binaries->paths, mapping->path),
		  mapping->generation,
		  (uint8_t)kind,
		  id };
	const uint32_t number = wr_intern(&binaries->keys, &key, sizeof(key));
	struct wr_binary **place = wr_vec_at(&binaries->all, number - 1);

	if (!*place) {
		const uint64_t identity = identity_of(kind, mapping, &id);

		*place = wr_new(struct wr_binary);
		**place = (struct wr_binary){
			.number = number,
			.kind = kind,
			.wanted = { wr_pool_text(&binaries->paths, key.path), id,
				    .inode = mapping->inode, mapping->generation,
				    .first_mapped = UINT64_MAX },
			.identity = identity,
			.kept = find_kept(binaries, identity),
			.code_offset = UINT64_MAX,
			.is_python = wr_name_in(wr_basename(mapping->path), "python* libpython*"),
		};
	}
	return *place;
}

uint32_t wr_binaries_add_site(struct wr_binaries *binaries, struct wr_binary *binary,
			      uint64_t offset)
{
	const uint32_t site = (uint32_t)binaries->sites.count;

	if (site == UINT32_MAX)
		wr_out_of_memory();
	wr_vec_push(&binaries->sites, (struct wr_code_site){ binary, offset });
	wr_map_set(&binary->sites, offset, site);
	return site;
}

uint32_t wr_binaries_method_site(struct wr_binaries *binaries, uint64_t address)
{
	if (!binaries->methods)
		binaries->methods = wr_binaries_get(binaries, WR_BINARY_JIT,
						    &(struct wr_mapping){ .path = "[java]" });
	return wr_binaries_site(binaries, binaries->methods, address);
}

struct wr_image *wr_binary_image(struct wr_binaries *binaries, struct wr_binary *binary)
{
	struct wr_finder *finder = &binaries->finder;
	struct wr_wanted_file *wanted = &binary->wanted;

	if (binary->tried_file || !wr_binary_is_elf(binary))
		return binary->file.image;
	binary->tried_file = true;
	// Several files may have had one path, and the header has only one id for it.
	if (!wanted->build_id.size && binary->kept) {
		wanted->build_id = binary->kept->build_id;
	} else if (!wanted->build_id.size) {
		wanted->build_id = wr_recorded_build_id(finder, wanted->path);
		wanted->has_id_by_path = wanted->build_id.size;
	}
	binary->file = binary->kind == WR_BINARY_VDSO ? wr_find_vdso(finder, wanted)
						      : wr_find_binary(finder, wanted);
	if (binary->file.image)
		wanted->build_id = binary->file.image->build_id;
	else if (binary->file.problem == WR_PROBLEM_UNPROVEN)
		wanted->build_id =
			(struct wr_build_id){ 0 }; // or it would find the other's debug file
	wr_vec_each(file, &finder->machine->embedded_files)
		if (!file->kernel && wr_equal(file->path, wanted->path))
			binary->embedded = file;
	return binary->file.image;
}

void wr_binaries_drop_overwritten(struct wr_binaries *binaries)
{
	wr_vec_each(each, &binaries->all) {
		struct wr_binary *binary = *each;

		if (!binary->file.image || !wr_image_was_overwritten(binary->file.image))
			continue;
		binary->variables.count = 0;
		wr_map_free(&binary->variable_places);
		binary->overwritten = binary->file.image;
		binary->file = (struct wr_found_file){ .problem = WR_PROBLEM_CHANGED };
	}
}

struct wr_image *wr_binary_debug_file(struct wr_binaries *binaries, struct wr_binary *binary)
{
	const struct wr_image *image = wr_binary_image(binaries, binary);

	if (!binary->tried_debug && binary->tried_file) {
		const struct wr_found_file found =
			wr_find_debug_file(&binaries->finder.folders, &binary->wanted, image);

		binary->debug = found.image;
		binary->has_wrong_debug = !found.image && found.met_mismatch;
	}
	binary->tried_debug = true;
	return binary->debug;
}

const struct wr_embedded_file *wr_binary_embedded_file(struct wr_binaries *binaries,
						       struct wr_binary *binary)
{
	wr_binary_image(binaries, binary);
	return binary->embedded;
}

/*
 * A debug file keeps its segments' addresses, but not their file offsets. So take the lowest offset
 * that was mapped as code for the first page of the code segment.
 */
static bool address_by_debug_file(const struct wr_binary *binary, uint64_t offset, uint64_t *ret)
{
	wr_vec_each(segment, &binary->debug->segments) {
		if (segment->executable) {
			*ret = offset - binary->code_offset +
			       (segment->address & -WR_SMALLEST_PAGE);
			return true;
		}
	}
	return false;
}

bool wr_binary_address(struct wr_binaries *binaries, struct wr_binary *binary, uint64_t offset,
		       uint64_t *ret)
{
	const struct wr_image *image = wr_binary_image(binaries, binary);
	const struct wr_embedded_file *embedded = binary->embedded;

	if (image)
		return wr_image_address(image, offset, ret);
	if (binary->kind >= WR_BINARY_JIT) {
		*ret = offset;
		return true;
	}
	if (embedded) {
		*ret = offset + embedded->text_address -
		       (embedded->has_text_offset ? embedded->text_offset : binary->code_offset);
		return true;
	}
	return wr_binary_debug_file(binaries, binary) && address_by_debug_file(binary, offset, ret);
}
