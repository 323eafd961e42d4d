/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sources/perf/packed/section.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "sources/perf/header/limits.h"

#define MAGIC "waitreport"
/** The section is little-endian on every machine. */
#define SWAP WR_HOST_BIG_ENDIAN

enum {
	VERSION = 1,
	COMPRESSION_LEVEL = 6,
	/** A function, and the calls that may be inlined into it at one address. */
	MOST_PLACES = 255,
};

enum flag {
	SYSTEM_WIDE = 1 << 0,
	SOME_CPUS = 1 << 1,
	FROM_SIMPLEPERF = 1 << 2,
	TELLS_HOLES = 1 << 3,
	HAS_PLACES = 1 << 4,
};

/** NULL for an empty one. */
static const char *take_text(struct wr_cursor *bytes)
{
	const char *text = wr_take_text(bytes);

	return *text ? text : NULL;
}

static void read_site(struct wr_cursor *bytes, struct wr_kept_names *names,
		      struct wr_kept_binary *binary)
{
	struct wr_kept_site *site = wr_vec_add(&binary->sites);

	site->offset = wr_take64(bytes);
	site->symbol = take_text(bytes);
	site->module = take_text(bytes);
	site->verbatim = wr_take8(bytes);
	site->first_place = (uint32_t)names->places.count;
	site->place_count = wr_take8(bytes);
	bytes->failed |= binary->sites.count > 1 && site[-1].offset >= site->offset;
	for (uint32_t i = 0; i < site->place_count && !bytes->failed; i++) {
		struct wr_kept_place *place = wr_vec_add(&names->places);

		place->function = take_text(bytes);
		place->file = take_text(bytes);
		place->line = wr_take32(bytes);
		bytes->failed |= i && !place->function;
	}
}

static void write_site(struct wr_bytes *out, const struct wr_kept_names *names,
		       const struct wr_kept_site *site)
{
	const uint32_t count = (uint32_t)wr_min(site->place_count, MOST_PLACES);

	wr_add64(out, site->offset);
	wr_add_text(out, site->symbol);
	wr_add_text(out, site->module);
	wr_add8(out, site->verbatim);
	wr_add8(out, (uint8_t)count);
	for (uint32_t i = 0; i < count; i++) {
		const struct wr_kept_place *place = &names->places.data[site->first_place + i];

		wr_add_text(out, place->function);
		wr_add_text(out, place->file);
		wr_add32(out, place->line);
	}
}

static void read_binary(struct wr_cursor *bytes, struct wr_kept_names *names)
{
	struct wr_kept_binary *binary = wr_vec_add(&names->binaries);

	binary->identity = wr_take64(bytes);
	binary->build_id.size = (uint8_t)wr_min(wr_take8(bytes), sizeof(binary->build_id.bytes));
	for (size_t i = 0; i < binary->build_id.size; i++)
		binary->build_id.bytes[i] = wr_take8(bytes);
	binary->problem = take_text(bytes);
	binary->is_32bit = wr_take8(bytes);
	bytes->failed |= names->binaries.count > 1 && binary[-1].identity > binary->identity;
	for (uint32_t count = wr_take32(bytes); count && !bytes->failed; count--)
		read_site(bytes, names, binary);
	for (uint32_t count = wr_take32(bytes); count && !bytes->failed; count--) {
		struct wr_kept_variable *variable = wr_vec_add(&binary->variables);

		variable->position = wr_take64(bytes);
		variable->extent = wr_take64(bytes);
		variable->symbol = wr_take_text(bytes);
	}
}

static void write_binary(struct wr_bytes *out, const struct wr_kept_names *names,
			 const struct wr_kept_binary *binary)
{
	wr_add64(out, binary->identity);
	wr_add8(out, binary->build_id.size);
	wr_add_bytes(out, binary->build_id.bytes, binary->build_id.size);
	wr_add_text(out, binary->problem);
	wr_add8(out, binary->is_32bit);
	wr_add32(out, (uint32_t)binary->sites.count);
	wr_vec_each(site, &binary->sites)
		write_site(out, names, site);
	wr_add32(out, (uint32_t)binary->variables.count);
	wr_vec_each(variable, &binary->variables) {
		wr_add64(out, variable->position);
		wr_add64(out, variable->extent);
		wr_add_text(out, variable->symbol);
	}
}

static bool read_content(struct wr_meta *meta, struct wr_cursor bytes)
{
	struct wr_kept_names *names = &meta->machine.kept_names;
	const uint32_t flags = wr_take32(&bytes);

	meta->options.system_wide |= (flags & SYSTEM_WIDE) != 0;
	meta->options.some_cpus |= (flags & SOME_CPUS) != 0;
	meta->simpleperf |= (flags & FROM_SIMPLEPERF) != 0;
	meta->packing.tells_holes = flags & TELLS_HOLES;
	meta->packing.lost = wr_min(wr_take64(&bytes), INT64_MAX);
	meta->packing.shed = wr_take64(&bytes);
	meta->packing.snapshot = take_text(&bytes);
	names->has_places = flags & HAS_PLACES;
	for (uint32_t count = wr_take32(&bytes); count && !bytes.failed; count--)
		read_binary(&bytes, names);
	if (bytes.failed)
		wr_kept_names_free(names);
	return !bytes.failed;
}

static void write_content(const struct wr_meta *meta, const struct wr_packing *packing,
			  const struct wr_kept_names *names, struct wr_bytes *out)
{
	wr_add32(out, (meta->options.system_wide ? SYSTEM_WIDE : 0) |
			      (meta->options.some_cpus ? SOME_CPUS : 0) |
			      (meta->simpleperf ? FROM_SIMPLEPERF : 0) |
			      (packing->tells_holes ? TELLS_HOLES : 0) |
			      (names->has_places ? HAS_PLACES : 0U));
	wr_add64(out, packing->lost);
	wr_add64(out, packing->shed);
	wr_add_text(out, packing->snapshot);
	wr_add32(out, (uint32_t)names->binaries.count);
	wr_vec_each(binary, &names->binaries)
		write_binary(out, names, binary);
}

bool wr_section_read(struct wr_meta *meta, struct wr_cursor bytes)
{
	bytes.swap = SWAP;
	if (!wr_equal(wr_take_text(&bytes), MAGIC) || meta->attrs.are_packed)
		return false;

	const uint32_t version = wr_take32(&bytes);

	meta->attrs.are_packed = true;
	if (version > VERSION) {
		wr_warn(meta->diag,
			"this recording was packed by a later waitreport, in version %u of the format, "
			"so the names that it carries are not used; upgrade waitreport",
			version);
		return true;
	}

	// Its value for a damaged frame is beyond the limits too.
	const uint64_t size = ZSTD_getFrameContentSize(bytes.at, bytes.left);

	if (!version || size > WR_MOST_SECTION_SIZE || size / WR_MOST_EXPANSION > bytes.left)
		return false;
	meta->unpacked_section = wr_alloc(size + 1, 1);

	const size_t result = ZSTD_decompress(meta->unpacked_section, size, bytes.at, bytes.left);

	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		wr_out_of_memory();
	return result == size &&
	       read_content(meta, wr_cursor_over(meta->unpacked_section, size, SWAP));
}

void wr_section_write(const struct wr_meta *meta, const struct wr_packing *packing,
		      const struct wr_kept_names *names, struct wr_bytes *out)
{
	struct wr_bytes content = { .swap = SWAP };

	write_content(meta, packing, names, &content);
	wr_add_text(out, MAGIC);
	wr_store32(wr_extend(out, sizeof(uint32_t)), VERSION, SWAP);

	const size_t room = ZSTD_compressBound(content.count);
	uint8_t *frame = wr_extend(out, room);
	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	if (!zstd)
		wr_out_of_memory();
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	// A flipped bit must not turn one name into another.
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);

	const size_t size = ZSTD_compress2(zstd, frame, room, content.data, content.count);

	ZSTD_freeCCtx(zstd);
	wr_vec_free(&content);
	if (ZSTD_isError(size))
		wr_out_of_memory();
	out->count -= room - size;
}
