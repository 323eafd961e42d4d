/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/diag.h"

enum {
	MOST_MESSAGES = 100
};

WR_PRINTF(2, 0) static void add(struct wr_pool *pool, const char *format, va_list args)
{
	if (wr_pool_count(pool) >= MOST_MESSAGES) {
		wr_intern_text(pool, "further messages are left out");
		return;
	}

	WR_AUTO_FREE char *text = wr_vformat(format, args);

	wr_intern_text(pool, text);
}

void wr_warn(struct wr_diag *diag, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(&diag->warnings, format, args);
	va_end(args);
}

void wr_note(struct wr_diag *diag, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!diag->muted)
		add(&diag->notes, format, args);
	va_end(args);
}

void wr_diag_free(struct wr_diag *diag)
{
	wr_pool_free(&diag->warnings);
	wr_pool_free(&diag->notes);
}
