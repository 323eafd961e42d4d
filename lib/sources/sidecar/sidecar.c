/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding a recording's sidecar, and making sure that it is that recording's. */
#include "sources/sidecar/sidecar.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"

#define LARGEST_FILE (256 * WR_MIB)

void wr_sidecar_free(struct wr_sidecar *sidecar)
{
	wr_vec_each(thread, &sidecar->threads)
		wr_vec_free(&thread->kernel);
	wr_vec_each(process, &sidecar->processes) {
		wr_vec_each(descriptor, &process->descriptors)
			wr_vec_free(&descriptor->watched);
		wr_vec_free(&process->descriptors);
	}
	wr_vec_free(&sidecar->threads);
	wr_vec_free(&sidecar->processes);
	wr_vec_free(&sidecar->command);
	wr_pool_free(&sidecar->pool);
	*sidecar = (struct wr_sidecar){ 0 };
}

char *wr_sidecar_path(const char *recording)
{
	size_t length = strlen(recording);

	while (length && recording[length - 1] == '/')
		length--;
	return wr_format("%.*s.waitreport", (int)length, recording);
}

static char *if_it_exists(const char *recording)
{
	char *path = wr_sidecar_path(recording);

	if (access(path, F_OK) == 0)
		return path;
	free(path);
	return NULL;
}

char *wr_sidecar_find(const char *recording)
{
	if (wr_equal(recording, "-"))
		return NULL;

	char *path = if_it_exists(recording);
	WR_AUTO_FREE char *other = path ? NULL : realpath(recording, NULL);

	if (!other || (path = if_it_exists(other)))
		return path;
	if (!wr_ends_with(other, ".zst") && !wr_ends_with(other, ".gz"))
		return NULL;
	*strrchr(other, '.') = '\0';
	return if_it_exists(other);
}

/**
 * Sample ids are never used twice in a boot, and the time of day tells boots apart. perf lists the
 * ids before it writes anything else, so even a killed one leaves them.
 */
uint64_t wr_sidecar_key(const struct wr_meta *meta)
{
	const struct wr_map *ids = &meta->attrs.by_id;
	uint64_t sum = 0;

	for (size_t i = 0; ids->slots && i <= ids->mask; i++)
		sum += ids->slots[i].value ? ids->slots[i].key : 0;

	WR_AUTO_FREE char *text = wr_format("%" PRIu64 " %" PRIu64 " %" PRIu64, sum,
					    meta->time_of_day, meta->first_sample);

	wr_vec_each(word, &meta->command_line)
		wr_append(&text, " %s", *word);

	// FNV-1a. The key is part of the format, so it cannot follow wr_hash() if that changes.
	uint64_t key = UINT64_C(0xcbf29ce484222325);

	for (const char *at = text; *at; at++)
		key = (key ^ (uint8_t)*at) * UINT64_C(0x100000001b3);
	return key;
}

bool wr_sidecar_load(struct wr_sidecar *sidecar, const char *recording, const struct wr_meta *meta)
{
	WR_AUTO_FREE char *path = wr_sidecar_find(recording);
	size_t size;

	if (!path)
		return false;

	WR_AUTO_FREE char *text = wr_read_file(path, LARGEST_FILE, &size);
	struct wr_error *error =
		text ? wr_sidecar_parse(sidecar, text, size)
		     : wr_error_create("%s; make it readable, or remove it",
				       errno == EINVAL ? "it is no regular file" : strerror(errno));

	if (!error && sidecar->key != wr_sidecar_key(meta))
		error = wr_error_create("it belongs to another recording; remove it");
	if (!error)
		return true;
	wr_warn(meta->diag, "%s is ignored: %s", path, error->message);
	wr_error_free(error);
	wr_sidecar_free(sidecar);
	return false;
}
