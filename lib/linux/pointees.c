/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/pointees.h"

#include "linux/constants.h"
#include "linux/sockets.h"

enum {
	SELECT_SETS = 3,
	/** The bytes of a struct sockaddr up to the end of its family; and of its address. */
	FAMILY_SIZE = 2,
	INET_SIZE = 8,
	INET6_SIZE = 28,
};

static const uint8_t *peek(const struct wr_memory *memory, uint64_t address, size_t size)
{
	return memory->peek(memory->arg, memory->narrow ? (uint32_t)address : address, size);
}

static bool swaps(const struct wr_memory *memory)
{
	return memory->big_endian != WR_HOST_BIG_ENDIAN;
}

/** An array of `count` items that each start with a descriptor, which may be negative. */
static bool read_array(const struct wr_memory *memory, uint64_t address, size_t count, size_t size,
		       struct wr_pointee_store *store)
{
	const uint8_t *items = count <= WR_MOST_POLLED ? peek(memory, address, count * size) : NULL;

	for (size_t i = 0; items && i < count; i++) {
		const int32_t fd = (int32_t)wr_load32(items + i * size, swaps(memory));

		if (fd >= 0)
			wr_vec_push(&store->fds, fd);
	}
	return items;
}

static bool read_sets(const struct wr_memory *memory, const uint64_t *args,
		      struct wr_pointee_store *store)
{
	const size_t count = (uint32_t)args[0], word = memory->narrow ? 4 : 8;
	const size_t size = (count / 8 + (count % 8 != 0) + word - 1) / word * word;
	// A set is an array of longs, each with its lowest bit first.
	const size_t flip = memory->big_endian ? word - 1 : 0;

	for (size_t i = 1; i <= SELECT_SETS; i++) {
		const uint8_t *set =
			args[i] && size <= WR_MOST_POLLED ? peek(memory, args[i], size) : NULL;

		if (args[i] && !set)
			return false;
		for (size_t fd = 0; set && fd < count; fd++)
			if (set[(fd / 8) ^ flip] >> fd % 8 & 1)
				wr_vec_push(&store->fds, (int32_t)fd);
	}
	return store->fds.count <= WR_MOST_POLLED;
}

/** Programs pass more than the address, and the rest is whatever their stack held. */
static size_t meaningful_size(const uint8_t *address, size_t size, bool swap)
{
	const uint16_t family = size > FAMILY_SIZE ? wr_load16(address, swap) : 0;
	const char *path = (const char *)address + FAMILY_SIZE;

	if (family == WR_AF_UNIX)
		return *path ? FAMILY_SIZE + strnlen(path, size - FAMILY_SIZE) : size;
	return wr_min(size, family == WR_AF_INET    ? INET_SIZE
			    : family == WR_AF_INET6 ? INET6_SIZE
						    : FAMILY_SIZE);
}

static bool read_address(const struct wr_memory *memory, const uint64_t *args,
			 struct wr_pointee_store *store, struct wr_pointee *ret)
{
	const size_t size = wr_min((uint32_t)args[2], sizeof(store->address));
	const uint8_t *bytes = peek(memory, args[1], size);

	if (!bytes)
		return false;
	memset(store->address, 0, size);
	memcpy(store->address, bytes, meaningful_size(bytes, size, swaps(memory)));
	*ret = (struct wr_pointee){ .address = store->address, .address_size = size };
	return true;
}

bool wr_read_pointee(const struct wr_descriptor_syscall *operation,
		     const uint64_t args[WR_SYSCALL_ARGS], const struct wr_memory *memory,
		     struct wr_pointee_store *store, struct wr_pointee *ret)
{
	bool found = false;

	store->fds.count = 0;
	if (operation->action == WR_ACTION_CONNECT || operation->action == WR_ACTION_BIND)
		return read_address(memory, args, store, ret);
	if (operation->action == WR_ACTION_POLL)
		found = read_array(memory, args[0], (uint32_t)args[1], WR_POLLFD_SIZE, store);
	else if (operation->action == WR_ACTION_SELECT)
		found = read_sets(memory, args, store);
	else if (operation->action == WR_ACTION_CREATE_PAIR)
		found = read_array(memory, args[operation->argument], 2, sizeof(int32_t), store) &&
			store->fds.count == 2;
	*ret = (struct wr_pointee){ store->fds.data, store->fds.count };
	return found;
}
