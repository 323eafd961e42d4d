/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/caller.h"

#include <poll.h>

void wr_tell(const struct wr_recorder_listener *listener, enum wr_message_kind kind,
	     const char *format, ...)
{
	va_list args;

	va_start(args, format);
	WR_AUTO_FREE char *text = wr_vformat(format, args);
	va_end(args);
	listener->message(listener->arg, kind, text);
}

struct wr_interruption wr_await(const struct wr_interrupter *interrupter, int fd, uint64_t most)
{
	struct pollfd watched[] = { { interrupter->fd, POLLIN }, { fd, POLLIN } };
	const struct timespec limit = { (time_t)(most / WR_SECOND), (long)(most % WR_SECOND) };

	ppoll(watched, WR_COUNT(watched), most == WR_FOREVER ? NULL : &limit, NULL);
	return interrupter->take(interrupter->arg);
}

void wr_tell_all(const struct wr_recorder_listener *listener, const struct wr_diag *diag)
{
	for (uint32_t i = 1; i <= wr_pool_count(&diag->warnings); i++)
		listener->message(listener->arg, WR_MESSAGE_WARNING,
				  wr_pool_text(&diag->warnings, i));
	for (uint32_t i = 1; i <= wr_pool_count(&diag->notes); i++)
		listener->message(listener->arg, WR_MESSAGE_NOTE, wr_pool_text(&diag->notes, i));
}
