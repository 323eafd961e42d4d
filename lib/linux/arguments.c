/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A syscall's arguments in words. The constants are those of the recorded machine, so the system's
 * headers cannot supply them.
 */
#include "linux/constants.h"
#include "linux/futexes.h"
#include "linux/signatures.h"
#include "linux/sockets.h"

enum {
	/** Numbers of unknown meaning are in hex from here up. */
	LARGE = 0x10000,
};

/** A name applies if the bits of `mask` have its value; without a mask, if its own are set. */
struct constant {
	const char *name;
	uint32_t value, mask;
	/** A bit for each wr_abi that has it; 0 for all whose numbers we know. */
	uint8_t abis;
};

#define ALL UINT32_MAX
#define PLAIN (1 << WR_ABI_GENERIC | 1 << WR_ABI_S390)
#define ARM (1 << WR_ABI_ARM)
#define POWER (1 << WR_ABI_POWER)
// clang-format off
#define CONSTANTS(...) (const struct constant[]){ __VA_ARGS__, { NULL } }
#define FUTEX_OPERATION(name) { #name, WR_##name, WR_FUTEX_OPERATION_MASK }
#define DESCRIPTOR_FLAGS(prefix) { prefix "_NONBLOCK", 04000 }, { prefix "_CLOEXEC", WR_O_CLOEXEC }
// clang-format on

/** By a signature's capital letter. */
static const struct constant *const sets['Z' - 'A' + 1] = {
	// clang-format off
	['A' - 'A'] = CONSTANTS({ "AF_UNIX", WR_AF_UNIX, ALL }, { "AF_INET", WR_AF_INET, ALL },
		{ "AF_INET6", WR_AF_INET6, ALL }, { "AF_NETLINK", WR_AF_NETLINK, ALL },
		{ "AF_PACKET", 17, ALL }, { "AF_VSOCK", 40, ALL }),
	['C' - 'A'] = CONSTANTS({ "CLOCK_REALTIME", 0, ALL }, { "CLOCK_MONOTONIC", 1, ALL },
		{ "CLOCK_PROCESS_CPUTIME_ID", 2, ALL }, { "CLOCK_THREAD_CPUTIME_ID", 3, ALL },
		{ "CLOCK_MONOTONIC_RAW", 4, ALL }, { "CLOCK_BOOTTIME", 7, ALL }),
	['D' - 'A'] = CONSTANTS(DESCRIPTOR_FLAGS("O")),
	['E' - 'A'] = CONSTANTS({ "EPOLL_CTL_ADD", 1, ALL },
		{ "EPOLL_CTL_DEL", WR_EPOLL_CTL_DEL, ALL }, { "EPOLL_CTL_MOD", 3, ALL }),
	['F' - 'A'] = CONSTANTS({ "F_DUPFD", WR_F_DUPFD, ALL }, { "F_GETFD", WR_F_GETFD, ALL },
		{ "F_SETFD", WR_F_SETFD, ALL }, { "F_GETFL", WR_F_GETFL, ALL },
		{ "F_SETFL", 4, ALL }, { "F_GETLK", 5, ALL }, { "F_SETLK", 6, ALL },
		{ "F_SETLKW", 7, ALL }, { "F_OFD_GETLK", 36, ALL }, { "F_OFD_SETLK", 37, ALL },
		{ "F_OFD_SETLKW", 38, ALL }, { "F_DUPFD_CLOEXEC", WR_F_DUPFD_CLOEXEC, ALL },
		{ "F_SETPIPE_SZ", 1031, ALL }, { "F_GETPIPE_SZ", 1032, ALL }),
	['G' - 'A'] = CONSTANTS({ "MSG_OOB", 1 }, { "MSG_PEEK", 2 }, { "MSG_TRUNC", 0x20 },
		{ "MSG_DONTWAIT", 0x40 }, { "MSG_WAITALL", 0x100 }, { "MSG_NOSIGNAL", 0x4000 },
		{ "MSG_MORE", 0x8000 }, { "MSG_CMSG_CLOEXEC", 0x40000000 }),
	['L' - 'A'] = CONSTANTS({ "LOCK_SH", 1 }, { "LOCK_EX", 2 }, { "LOCK_NB", 4 }, { "LOCK_UN", 8 }),
	['M' - 'A'] = CONSTANTS({ "MAP_SHARED", 1, 3 }, { "MAP_PRIVATE", 2, 3 }, { "MAP_FIXED", 0x10 },
		{ "MAP_ANONYMOUS", 0x20 }, { "MAP_DENYWRITE", 0x800 },
		{ "MAP_NORESERVE", 0x4000, 0, PLAIN | ARM }, { "MAP_NORESERVE", 0x40, 0, POWER },
		{ "MAP_POPULATE", 0x8000 }, { "MAP_STACK", 0x20000 }, { "MAP_HUGETLB", 0x40000 }),
	['O' - 'A'] = CONSTANTS({ "O_RDONLY", 0, 3 }, { "O_WRONLY", 1, 3 }, { "O_RDWR", 2, 3 },
		{ "O_CREAT", WR_O_CREAT }, { "O_EXCL", 0200 }, { "O_NOCTTY", 0400 },
		{ "O_TRUNC", 01000 }, { "O_APPEND", 02000 }, { "O_SYNC", 04010000 },
		{ "O_DSYNC", 010000 }, { "O_DIRECT", 040000, 0, PLAIN },
		{ "O_LARGEFILE", 0100000, 0, PLAIN }, { "O_DIRECTORY", 0200000, 0, PLAIN },
		{ "O_NOFOLLOW", 0400000, 0, PLAIN }, { "O_DIRECTORY", 040000, 0, ARM | POWER },
		{ "O_NOFOLLOW", 0100000, 0, ARM | POWER }, { "O_DIRECT", 0200000, 0, ARM },
		{ "O_LARGEFILE", 0400000, 0, ARM }, { "O_LARGEFILE", 0200000, 0, POWER },
		{ "O_DIRECT", 0400000, 0, POWER }, { "O_NOATIME", 01000000 },
		{ "O_PATH", 010000000 }, { "O_TMPFILE", WR_O_TMPFILE }, DESCRIPTOR_FLAGS("O")),
	['P' - 'A'] = CONSTANTS({ "PROT_NONE", 0, ALL }, { "PROT_READ", 1 }, { "PROT_WRITE", 2 },
		{ "PROT_EXEC", 4 }),
	['S' - 'A'] = CONSTANTS({ "SIGHUP", 1, ALL }, { "SIGINT", 2, ALL }, { "SIGQUIT", 3, ALL },
		{ "SIGILL", 4, ALL }, { "SIGTRAP", 5, ALL }, { "SIGABRT", 6, ALL }, { "SIGBUS", 7, ALL },
		{ "SIGFPE", 8, ALL }, { "SIGKILL", 9, ALL }, { "SIGUSR1", 10, ALL },
		{ "SIGSEGV", 11, ALL }, { "SIGUSR2", 12, ALL }, { "SIGPIPE", 13, ALL },
		{ "SIGALRM", 14, ALL }, { "SIGTERM", 15, ALL }, { "SIGCHLD", 17, ALL },
		{ "SIGCONT", 18, ALL }, { "SIGSTOP", 19, ALL }, { "SIGTSTP", 20, ALL },
		{ "SIGTTIN", 21, ALL }, { "SIGTTOU", 22, ALL }, { "SIGURG", 23, ALL },
		{ "SIGPROF", 27, ALL }, { "SIGWINCH", 28, ALL }),
	['T' - 'A'] = CONSTANTS({ "SOCK_STREAM", WR_SOCK_STREAM, WR_SOCK_TYPE_MASK },
		{ "SOCK_DGRAM", WR_SOCK_DGRAM, WR_SOCK_TYPE_MASK },
		{ "SOCK_RAW", 3, WR_SOCK_TYPE_MASK }, { "SOCK_SEQPACKET", 5, WR_SOCK_TYPE_MASK },
		DESCRIPTOR_FLAGS("SOCK")),
	['U' - 'A'] = CONSTANTS(FUTEX_OPERATION(FUTEX_WAIT), FUTEX_OPERATION(FUTEX_WAKE),
		FUTEX_OPERATION(FUTEX_REQUEUE), FUTEX_OPERATION(FUTEX_CMP_REQUEUE),
		FUTEX_OPERATION(FUTEX_WAKE_OP), FUTEX_OPERATION(FUTEX_LOCK_PI),
		FUTEX_OPERATION(FUTEX_UNLOCK_PI), FUTEX_OPERATION(FUTEX_WAIT_BITSET),
		FUTEX_OPERATION(FUTEX_WAKE_BITSET), { "FUTEX_PRIVATE_FLAG", WR_FUTEX_PRIVATE },
		{ "FUTEX_CLOCK_REALTIME", WR_FUTEX_CLOCK_REALTIME }),
	['W' - 'A'] = CONSTANTS({ "SEEK_SET", 0, ALL }, { "SEEK_CUR", 1, ALL }, { "SEEK_END", 2, ALL },
		{ "SEEK_DATA", 3, ALL }, { "SEEK_HOLE", 4, ALL }),
	// clang-format on
};

/* Listings have millions of arguments. These two are inlined, so that their lengths and divisions
 * are worked out by the compiler. */

static WR_ALWAYS_INLINE void put_text(wr_line *line, const char *text)
{
	const size_t size = strlen(text);

	wr_vec_reserve(line, line->count + size + 1);
	memcpy(line->data + line->count, text, size + 1);
	line->count += size;
}

static WR_ALWAYS_INLINE void put_number(wr_line *line, const char *prefix, uint64_t value,
					unsigned int base)
{
	size_t count = 1;

	if (value)
		put_text(line, prefix);
	// Most digits are those of pointers, which need no loop to count.
	if (base == 16)
		count += (size_t)(63 - __builtin_clzll(value | 1)) / 4;
	else
		for (uint64_t rest = value; rest >= base; rest /= base)
			count++;
	wr_vec_reserve(line, line->count + count);
	line->count += count;
	for (char *at = line->data + line->count; count--; value /= base)
		*--at = "0123456789abcdef"[value % base];
}

static void put_signed(wr_line *line, int64_t value)
{
	if (value < 0)
		put_text(line, "-");
	put_number(line, "", value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
}

static void put_constants(wr_line *line, const struct constant *set, enum wr_abi abi,
			  uint32_t value)
{
	const bool is_choice = set->mask == ALL && set[1].mask == ALL;
	const size_t start = line->count;
	uint32_t rest = value;

	for (; set->name && abi != WR_ABI_OTHER; set++) {
		const uint32_t mask = set->mask ? set->mask : set->value;

		if ((set->abis && !(set->abis & 1 << abi)) ||
		    ((set->mask ? value : rest) & mask) != set->value)
			continue;
		put_text(line, line->count > start ? "|" : "");
		put_text(line, set->name);
		rest &= ~mask;
	}
	if (line->count == start && is_choice) {
		put_signed(line, (int32_t)value);
	} else if (line->count == start || rest) {
		put_text(line, line->count > start ? "|" : "");
		put_number(line, "0x", rest, 16);
	}
}

static void put_path(wr_line *line, const char *path)
{
	wr_vec_push(line, '"');
	for (; *path; path++) {
		if (*path == '"' || *path == '\\')
			wr_vec_push(line, '\\');
		wr_vec_push(line, *path);
	}
	wr_vec_push(line, '"');
}

static void put_argument(wr_line *line, const struct wr_arguments *arguments, char type,
			 uint64_t value)
{
	if (type >= 'A' && type <= 'Z')
		put_constants(line, sets[type - 'A'], arguments->abi, (uint32_t)value);
	else if (type == 's' && arguments->path)
		put_path(line, arguments->path);
	else if ((type == 's' || type == 'p') && !value)
		put_text(line, "NULL");
	else if (type == 'a' && (int32_t)value == WR_AT_FDCWD)
		put_text(line, "AT_FDCWD");
	else if (type == 'a' || type == 'f' || type == 'i' || (type == 'l' && arguments->narrow))
		put_signed(line, (int32_t)value);
	else if (type == 'l' || type == 'q')
		put_signed(line, (int64_t)value);
	else if (type == 'u' || (type == '?' && value < LARGE))
		put_number(line, "", value, 10);
	else if (type == 'o')
		put_number(line, "0", (uint16_t)value, 8);
	else
		put_number(line, "0x", type == 'x' ? (uint32_t)value : value, 16);
}

/** Some syscalls ignore their last arguments, whose registers then hold anything. */
static size_t count_used(const struct wr_arguments *arguments)
{
	const char *signature = arguments->signature;
	const size_t count = strlen(signature);
	const uint32_t second = (uint32_t)arguments->values[1];

	if (wr_ends_with(signature, "Oo") && arguments->abi != WR_ABI_OTHER)
		return arguments->values[count - 2] & (WR_O_CREAT | WR_O_TMPFILE) ? count
										  : count - 1;
	if (wr_starts_with(signature, "pU"))
		return wr_futex_argument_count(second);
	if (wr_starts_with(signature, "fF") && (second == WR_F_GETFD || second == WR_F_GETFL))
		return 2;
	return count;
}

const char *wr_arguments_text(const struct wr_arguments *arguments, wr_line *line)
{
	const size_t count = count_used(arguments);

	line->count = 0;
	for (size_t i = 0; i < count; i++) {
		const uint64_t value = arguments->values[i];

		if (i)
			put_text(line, ", ");
		// Each 32-bit architecture splits such a number over its registers in its own way.
		if (arguments->narrow && arguments->signature[i] == 'q') {
			put_text(line, "...");
			break;
		}
		put_argument(line, arguments, arguments->signature[i],
			     arguments->narrow ? (uint32_t)value : value);
	}
	wr_vec_push(line, '\0');
	return line->data;
}
