/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/open_files.h"

struct wr_file *wr_file_create(struct wr_open_files *files, enum wr_file_kind kind)
{
	struct wr_file *file;

	if (files->spare.count) {
		file = files->spare.data[--files->spare.count];
	} else {
		struct wr_file **place = wr_vec_add(&files->all);

		file = *place = wr_new(struct wr_file);
		file->id = (uint32_t)files->all.count;
	}
	file->references = 1;
	file->kind = kind;
	return file;
}

static void recycle(struct wr_open_files *files, struct wr_file *file)
{
	if (file->twin)
		file->twin->twin = NULL;
	wr_vec_free(&file->arrivals);
	wr_map_free(&file->places);
	*file = (struct wr_file){ file->id,
				  .members = { file->members.data, 0, file->members.capacity } };
	wr_vec_push(&files->spare, file);
}

void wr_file_release(struct wr_open_files *files, struct wr_file *file)
{
	if (!file || --file->references)
		return;
	// No recursion: a damaged recording can nest epoll instances to any depth.
	wr_vec_push(&files->dying, file);
	while (files->dying.count) {
		file = files->dying.data[--files->dying.count];
		if (file->first_use)
			files->retire(files->arg, file);
		wr_vec_each(member, &file->members)
			if (!--member->file->references)
				wr_vec_push(&files->dying, member->file);
		recycle(files, file);
	}
}

void wr_open_files_retire(struct wr_open_files *files)
{
	wr_vec_each(file, &files->all)
		if ((*file)->first_use)
			files->retire(files->arg, *file);
}

void wr_open_files_free(struct wr_open_files *files)
{
	wr_vec_each(file, &files->all) {
		if (!*file)
			continue;
		wr_vec_free(&(*file)->arrivals);
		wr_vec_free(&(*file)->members);
		wr_map_free(&(*file)->places);
		free(*file);
	}
	wr_vec_free(&files->all);
	wr_vec_free(&files->spare);
	wr_vec_free(&files->dying);
}

void wr_file_refute(struct wr_file *file)
{
	struct wr_file *const ends[] = { file, file->twin };

	for (size_t i = 0; i < WR_COUNT(ends); i++) {
		if (!ends[i])
			continue;
		ends[i]->twin = NULL;
		if (!ends[i]->guessed)
			continue;
		ends[i]->kind = WR_FILE_UNKNOWN;
		ends[i]->socket.protocol = NULL;
		ends[i]->direction = WR_EITHER_WAY;
		ends[i]->guessed = false;
	}
}

static void test_guess(struct wr_file *file, enum wr_file_kind kind, enum wr_direction direction)
{
	if (kind != file->kind || (direction && file->direction && direction != file->direction)) {
		wr_file_refute(file);
		return;
	}
	file->guessed = false;
	// The end for writing has the higher number, so if that is right, both are.
	if (direction == WR_OUTWARD && file->direction && file->twin)
		file->twin->guessed = false;
}

bool wr_file_learn(struct wr_file *file, struct wr_file_clue clue, enum wr_direction direction)
{
	if (!clue.kind)
		return true;
	if (file->guessed)
		test_guess(file, clue.kind, direction);
	if (!file->kind || file->kind == WR_FILE_OTHER ||
	    (file->kind == WR_FILE_REGULAR &&
	     (clue.kind == WR_FILE_PIPE || clue.kind == WR_FILE_TERMINAL)))
		file->kind = clue.kind;
	if (file->kind == clue.kind && !file->socket.protocol)
		file->socket.protocol = clue.protocol;
	return file->kind == clue.kind;
}

static void remove_member(struct wr_open_files *files, struct wr_file *epoll, size_t index)
{
	const struct wr_member member = epoll->members.data[index];
	const struct wr_member last = epoll->members.data[--epoll->members.count];

	epoll->members.data[index] = last;
	wr_map_set(&epoll->places, (uint32_t)last.fd, (uint32_t)index + 1);
	wr_map_set(&epoll->places, (uint32_t)member.fd, 0);
	wr_file_release(files, member.file);
}

void wr_epoll_remove(struct wr_open_files *files, struct wr_file *epoll, int32_t fd)
{
	const uint32_t place = wr_map_get(&epoll->places, (uint32_t)fd);

	if (place)
		remove_member(files, epoll, place - 1);
}

void wr_epoll_add(struct wr_open_files *files, struct wr_file *epoll, struct wr_member member)
{
	wr_file_hold(member.file);
	wr_epoll_remove(files, epoll, member.fd);
	wr_vec_push(&epoll->members, member);
	wr_map_set(&epoll->places, (uint32_t)member.fd, (uint32_t)epoll->members.count);
	epoll->member_kinds |= 1U << member.file->kind;
}

void wr_member_list_add(struct wr_member_list *list, struct wr_member member)
{
	size_t place = list->count;

	while (place && list->members[place - 1].fd > member.fd)
		place--;
	if (place && list->members[place - 1].fd == member.fd)
		return;
	list->member_kinds |= 1U << member.file->kind;
	list->crowded = list->count == WR_MOST_MEMBERS;
	if (list->crowded)
		return;
	memmove(&list->members[place + 1], &list->members[place],
		(list->count++ - place) * sizeof(member));
	list->members[place] = member;
}

void wr_epoll_list(struct wr_open_files *files, struct wr_file *epoll, struct wr_member_list *ret)
{
	*ret = (struct wr_member_list){ WR_FILE_EPOLL, .incomplete = epoll->inherited };
	// A file leaves by itself when its last descriptor is closed.
	for (size_t i = 0; i < epoll->members.count && !ret->crowded;)
		if (epoll->members.data[i].file->descriptors)
			wr_member_list_add(ret, epoll->members.data[i++]);
		else
			remove_member(files, epoll, i);
	ret->member_kinds = epoll->member_kinds;
}

static bool stands_for(const struct wr_file *set, const struct wr_member_list *list)
{
	if (set->kind != list->kind || set->crowded != list->crowded ||
	    set->incomplete != list->incomplete)
		return false;
	if (list->crowded)
		return set->member_kinds == list->member_kinds;
	if (set->members.count != list->count)
		return false;
	for (size_t i = 0; i < list->count; i++)
		if (set->members.data[i].fd != list->members[i].fd ||
		    set->members.data[i].file != list->members[i].file)
			return false;
	return true;
}

void wr_file_for_list(struct wr_open_files *files, const struct wr_member_list *list,
		      struct wr_file **set)
{
	if (*set && stands_for(*set, list))
		return;

	struct wr_file *file = wr_file_create(files, list->kind);

	file->is_list = true;
	file->crowded = list->crowded;
	file->incomplete = list->incomplete;
	file->member_kinds = list->member_kinds;
	for (size_t i = 0; i < list->count && !list->crowded; i++) {
		wr_vec_push(&file->members, list->members[i]);
		wr_file_hold(list->members[i].file);
	}
	wr_file_release(files, *set);
	*set = file;
}
