/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A source turns stored bytes into events in time order, and describes the recording that they are
 * from. Nothing above this layer knows which kind of source it reads.
 */
#pragma once

#include "base/diag.h"
#include "model/description.h"
#include "model/event.h"

/** Where one recording is. */
struct wr_location {
	/** A file or a folder; or several, which are its pieces, in order. */
	const char *const *paths;
	size_t count;
	/** The descriptor that the path "-" stands for; 0 is standard input. It stays the caller's.
	 */
	int fd;
};

struct wr_source;

/** What each kind of source provides. The functions below say what each has to do. */
struct wr_source_type {
	bool (*next)(struct wr_source *source, struct wr_event *ret, struct wr_error **error);
	void (*count)(struct wr_source *source);
	void (*explain)(struct wr_source *source);
	void (*close)(struct wr_source *source);
};

/** The first member of each kind's own struct. */
struct wr_source {
	const struct wr_source_type *type;
	struct wr_description description;
};

/** *ret is set at once: close it even on failure. `diag` must outlive it. */
struct wr_error *wr_source_open(const struct wr_location *location, struct wr_diag *diag,
				struct wr_source **ret);
/** NULL is allowed. */
void wr_source_close(struct wr_source *source);

/** Give the next event. False at the end, or with *error set. */
static inline bool wr_source_next(struct wr_source *source, struct wr_event *ret,
				  struct wr_error **error)
{
	return source->type->next(source, ret, error);
}

/** Bring the description's totals up to date, to show progress. */
static inline void wr_source_count(struct wr_source *source)
{
	source->type->count(source);
}

/** After the last event: add to the diagnostics what could not be decoded. */
static inline void wr_source_explain(struct wr_source *source)
{
	source->type->explain(source);
}

/**
 * Reorder paths so that the pieces of one recording stand together and in order. sizes[i] becomes
 * the number of paths in the i'th recording; returns how many recordings there are.
 */
size_t wr_source_group(const char **paths, size_t count, size_t *sizes);
/**
 * A hash of the content of a file or folder, however it is packed: of all if `whole`, else a cheap
 * one. `fd` is what "-" stands for. It is 0 for what cannot be read, or can be read only once.
 */
uint64_t wr_source_fingerprint(const char *path, int fd, bool whole);
