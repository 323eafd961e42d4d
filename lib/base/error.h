/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A call that can fail returns an error object, NULL on success. */
#pragma once

#include "base/util.h"
#include "waitreport/waitreport.h"

struct wr_error {
	const char *message;
};

/** Static, so that reporting it costs no memory. */
extern const struct wr_error wr_error_no_memory;

/** A sentence that names the cause and the remedy, without a final full stop. Never NULL. */
struct wr_error *wr_error_create(const char *format, ...) WR_PRINTF(1, 2)
	__attribute__((returns_nonnull));

/** Put "SUBJECT: " before an error, which is freed. Running out of memory has no subject. */
struct wr_error *wr_error_about(const char *subject, struct wr_error *error);
