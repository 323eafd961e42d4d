/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/targets.h"

#include <inttypes.h>

/** `briefly` leaves out the port that differs from one connection to the next. */
static void put_socket(char **out, const struct wr_name_table *names, const struct wr_file *file,
		       bool briefly)
{
	const char *protocol = file->socket.protocol ? file->socket.protocol : "socket";
	const char *local = wr_name_table_text(names, file->socket.local);
	const char *remote = wr_name_table_text(names, file->socket.remote);
	const char *listener = wr_name_table_text(names, file->socket.listener);

	if (*local && *remote && !(briefly && (*listener || file->socket.connected_out)))
		wr_append(out, "%s %s -> %s", protocol, local, remote);
	else if (*listener)
		wr_append(out, "%s accepted on %s", protocol, listener);
	else if (*remote)
		wr_append(out, "%s to %s", protocol, remote);
	else if (*local)
		wr_append(out, "%s %s %s", protocol,
			  file->socket.listening ? "listening on" : "bound to", local);
	else
		wr_append(out, "%s%s%s", file->socket.listening ? "listening " : "", protocol,
			  file->socket.protocol ? " socket" : "");
}

static void put_file(char **out, const struct wr_name_table *names, const struct wr_file *file,
		     bool briefly)
{
	if (file->name && !file->socket.remote)
		wr_append(out, "%s", wr_name_table_text(names, file->name));
	else if (file->kind == WR_FILE_SOCKET)
		put_socket(out, names, file, briefly);
	else if (!file->kind && file->inherited && !briefly)
		wr_append(out, "unknown, open before the recording");
	else
		wr_append(out, "%s", wr_file_kind_name(file->kind));
}

static void put_kinds(char **out, uint32_t kinds)
{
	const char *separator = " (";

	for (enum wr_file_kind kind = 0; kind <= WR_FILE_OTHER; kind++) {
		if (kinds & 1U << kind) {
			wr_append(out, "%s%s", separator, wr_file_kind_name(kind));
			separator = ", ";
		}
	}
	wr_append(out, ")");
}

/** Whether any member is a guess. */
static bool put_members(char **out, const struct wr_name_table *names, const struct wr_file *set)
{
	bool guessed = false;

	if (set->crowded) {
		wr_append(out, "more than %d fds", WR_MOST_MEMBERS);
		put_kinds(out, set->member_kinds);
		return false;
	}
	if (!set->members.count) {
		wr_append(out, set->incomplete ? "unknown fds" : "no known fds");
		return false;
	}
	wr_append(out, "fd%s", wr_plural(set->members.count));
	wr_vec_each(member, &set->members) {
		wr_append(out, "%s %" PRId32 " (", member == set->members.data ? "" : ",",
			  member->fd);
		put_file(out, names, member->file, true);
		wr_append(out, "%s)", member->file->guessed ? ", guessed" : "");
		guessed |= member->file->guessed;
	}
	if (set->incomplete)
		wr_append(out, " and any from before the recording");
	return guessed;
}

struct wr_target_name wr_name_target(struct wr_name_table *names, const struct wr_file *file,
				     bool doubtful)
{
	WR_AUTO_FREE char *target = NULL;
	WR_AUTO_FREE char *family = NULL;
	const bool guessed = file->guessed || file->guessed_peer || (doubtful && file->kind);
	bool guessed_member = false;

	if (file->is_list) {
		wr_append(&target, "%s", file->kind == WR_FILE_EPOLL ? "epoll of " : "");
		guessed_member = put_members(&target, names, file);
	} else {
		put_file(&target, names, file, false);
	}
	if (guessed)
		wr_append(&target, " (guessed)");
	if (file->kind == WR_FILE_SOCKET && !file->name)
		put_socket(&family, names, file, true);
	return (struct wr_target_name){
		wr_name_table_add_text(names, target),
		wr_name_table_add_text(names, family ? family : wr_file_kind_name(file->kind)),
		guessed || guessed_member,
	};
}
