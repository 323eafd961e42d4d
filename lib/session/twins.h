/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Twins are inputs with the same content: one file under two names, a copy, or a compressed copy.
 * Summed, they would double every figure, so only the first is read.
 */
#pragma once

#include "base/diag.h"

/** One of a session's inputs. */
struct wr_session_input {
	/** "-" for a descriptor. */
	char *path;
	/** For messages. */
	char *name;
	int fd;
	/** Inputs on different sides of a comparison are never summed, so they may be alike. */
	size_t side;

	/** It is a twin of an earlier input on its side, and is not read. */
	bool is_twin;
	/** Hashes of its start and of all of it. Each is 0 until it is needed, and for a pipe. */
	uint64_t fingerprints[2];
	/** A hash of what reading it showed, or 0. */
	uint64_t outline;
};

/** Mark the twins, with a warning for each. */
void wr_mark_twins(struct wr_session_input *inputs, size_t count, struct wr_diag *diag);
/**
 * A pipe cannot be compared before it is read. So once `input`, which is among `inputs`, has its
 * outline, this warns if it has been counted twice.
 */
void wr_check_late_twin(const struct wr_session_input *inputs, size_t count,
			const struct wr_session_input *input, struct wr_diag *diag);
