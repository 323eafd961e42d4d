/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Preloaded into the command, this makes memory run out at a chosen point.
 *
 * STARVE_AT=N refuses the Nth request that counts, and creates the file "starved" if there is one.
 * STARVE_BY says which count:
 *   places  the first request from each place, which is a calling address at a depth of the stack
 *   all     every request
 *   peaks   those that need more heap than ever before. From then on the heap cannot grow, as under
 *           a real limit.
 * No thread can be started, so the requests always come in the same order. libtraceevent's parser
 * cannot survive a refusal, so "places" and "all" leave it alone unless STARVE_PARSER is set.
 */
#include <dlfcn.h>
#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own names
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void __libc_free(void *old);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static long countdown;
static bool by_places, by_peaks, spares_parser, in_parser, at_limit;
static ptrdiff_t used, peak;
static __typeof__(tep_parse_format) *real_parser;

__attribute__((constructor)) static void start(void)
{
	const char *at = getenv("STARVE_AT"), *by = getenv("STARVE_BY");

	*(void **)&real_parser = dlsym(RTLD_NEXT, "tep_parse_format");
	by_places = by && !strcmp(by, "places");
	by_peaks = by && !strcmp(by, "peaks");
	spares_parser = !by_peaks && !getenv("STARVE_PARSER");
	countdown = at ? strtol(at, NULL, 10) : 0;
}

static bool is_new_place(const void *caller)
{
	static struct place {
		const void *caller, *depth;
	} seen[8192];
	static size_t count;
	const struct place here = { caller, __builtin_frame_address(0) };

	for (size_t i = 0; i < count; i++)
		if (seen[i].caller == here.caller && seen[i].depth == here.depth)
			return false;
	if (count < sizeof(seen) / sizeof(*seen))
		seen[count++] = here;
	return true;
}

/* `more` is by how much the heap would grow. */
static bool refuses(const void *caller, ptrdiff_t more)
{
	if ((by_peaks && (more <= 0 || used + more <= peak)) || (in_parser && spares_parser))
		return false;
	if (!at_limit) {
		if (countdown <= 0 || (by_places && !is_new_place(caller)) || --countdown)
			return false;
		close(creat("starved", 0600));
		at_limit = by_peaks;
	}
	errno = ENOMEM;
	return true;
}

static void *counted(void *memory)
{
	used += (ptrdiff_t)malloc_usable_size(memory);
	peak = used > peak ? used : peak;
	return memory;
}

void *malloc(size_t size)
{
	return refuses(__builtin_return_address(0), (ptrdiff_t)size) ? NULL
								     : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
	return refuses(__builtin_return_address(0), (ptrdiff_t)(count * size))
		       ? NULL
		       : counted(__libc_calloc(count, size));
}

void *realloc(void *old, size_t size)
{
	const ptrdiff_t before = (ptrdiff_t)malloc_usable_size(old);

	if (refuses(__builtin_return_address(0), (ptrdiff_t)size - before))
		return NULL;
	used -= before;
	return counted(__libc_realloc(old, size));
}

void free(void *old)
{
	used -= (ptrdiff_t)malloc_usable_size(old);
	__libc_free(old);
}

/* With 64-bit offsets, this is mmap64(). */
void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (refuses(__builtin_return_address(0), 0))
		return MAP_FAILED;
	return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
		   void *arg)
{
	return EAGAIN;
}

enum tep_errno tep_parse_format(struct tep_handle *parser, struct tep_event **event,
				const char *text, unsigned long size, const char *system)
{
	in_parser = true;

	const enum tep_errno result = real_parser(parser, event, text, size, system);

	in_parser = false;
	return result;
}
