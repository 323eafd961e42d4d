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

enum {
	/** A set's members are listed one by one if that takes no more than this many bytes. */
	LONGEST_LIST = 72,
	MOST_FAMILIES = 4,
	/** Up to this size, an epoll instance is counted whenever it has grown. */
	EXACT_CENSUS = 256,
};

/** Members of a set that are alike: "client", and " of 127.0.0.1:80". */
struct family {
	const char *noun, *link;
	uint32_t address;
	size_t count;
};

static struct family family_of(const struct wr_file *file)
{
	if (file->socket.listening)
		return (struct family){ "listener", "" };
	if (file->socket.listener)
		return (struct family){ "client", " of ", file->socket.listener };
	if (file->socket.remote && file->socket.connected_out)
		return (struct family){ "connection", " to ", file->socket.remote };
	return (struct family){ file->kind ? wr_file_kind_name(file->kind) : "unknown fd", "" };
}

static int largest_first(const void *left, const void *right)
{
	const struct family *a = left, *b = right;

	if (a->count != b->count)
		return wr_compare(b->count, a->count);
	// An address tells more than a kind does.
	return a->address != b->address ? wr_compare(b->address, a->address)
					: strcmp(a->noun, b->noun);
}

/** Such as "epoll: 50 clients of 127.0.0.1:6379, listener, pipe". */
static uint32_t summarise(struct wr_name_table *names, const struct wr_file *set)
{
	WR_VEC(struct family) families = { 0 };
	struct wr_pool keys = { 0 };
	WR_AUTO_FREE char *text = wr_strdup(set->kind == WR_FILE_EPOLL ? "epoll:" : "fds:");
	size_t others = 0;
	bool guessed = false;

	wr_vec_each(member, &set->members) {
		// A file leaves an epoll instance by itself when it is closed.
		if (!set->is_list && !member->file->descriptors)
			continue;

		struct family family = family_of(member->file);
		const uint32_t key[] = { wr_name_table_add_text(names, family.noun),
					 family.address };
		struct family *sum = wr_vec_at(&families, wr_intern(&keys, key, sizeof(key)) - 1);

		family.count = sum->count + 1;
		*sum = family;
		guessed |= member->file->guessed;
	}
	wr_vec_sort(&families, largest_first);
	for (size_t i = 0; i < families.count; i++) {
		const struct family *family = &families.data[i];

		if (i >= MOST_FAMILIES) {
			others += family->count;
			continue;
		}
		wr_append(&text, "%s ", i ? "," : "");
		if (family->count > 1)
			wr_append(&text, "%zu ", family->count);
		wr_append(&text, "%s%s%s%s", family->noun, wr_plural(family->count), family->link,
			  wr_name_table_text(names, family->address));
	}
	if (others)
		wr_append(&text, ", %zu more", others);
	if (set->incomplete || set->inherited)
		wr_append(&text, ", and any from before the recording");
	if (guessed)
		wr_append(&text, " (partly guessed)");
	wr_vec_free(&families);
	wr_pool_free(&keys);
	return wr_name_table_add_text(names, text);
}

void wr_take_census(struct wr_name_table *names, struct wr_file *list, const struct wr_file *epoll)
{
	const size_t known = list->census.members;

	// Counting anew for each new client would take quadratic time.
	if (epoll->members.count > known + (known < EXACT_CENSUS ? 0 : known / 8))
		list->census = (struct wr_census){ summarise(names, epoll), epoll->members.count };
}

struct wr_census wr_brief_target(struct wr_name_table *names, const struct wr_file *file,
				 uint32_t target)
{
	if (file->crowded || !file->is_list)
		return file->census;
	return (struct wr_census){ strlen(wr_name_table_text(names, target)) > LONGEST_LIST
					   ? summarise(names, file)
					   : 0,
				   file->members.count };
}
