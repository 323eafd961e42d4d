/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/own/kernel/rings.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "record/own/kernel/events.h"

enum {
	/** With WR_COMMON_FIELDS: from the start of a sample, and from the end of any other record.
	 */
	TIME_IN_SAMPLE = 32,
	TIME_FROM_END = 16,
	/** The kernel wakes us each time that this part of a ring has been written. */
	WAKING_PART = 16,
	/** Room is given back in parts of this size, so that a long pass does not hold it all. */
	RELEASED_PART = 64,
	/** For fetching ahead: how far; how much of a stack is likely to be unwound, with what
	 * comes before it in its sample; and how much the small records between two of those take.
	 */
	LEAD = 32768,
	USED_OF_LARGE = 1280,
	RUN_OF_SMALL = 512,
	CACHE_LINE = 64,
	/** Asking for many lines at once stalls the CPU, so each record asks for this much. */
	INSTALMENT = 6 * CACHE_LINE,
};

static int open_ring(struct wr_rings *rings, int32_t cpu)
{
	const size_t page = (size_t)getpagesize();
	struct perf_event_attr attr = wr_blank_attr();

	attr.watermark = true;
	attr.wakeup_watermark = (uint32_t)(rings->size / WAKING_PART);

	// It is ours and not a recorded thread's, so that it does not hang up when one of those
	// ends.
	const int fd = wr_open_event(&attr, 0, cpu);

	if (fd < 0)
		return errno;

	uint8_t *memory = mmap(NULL, page + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED) {
		close(fd);
		return ENOBUFS;
	}
	wr_vec_push(&rings->all, (struct wr_cpu_ring){ cpu, fd, (void *)memory, memory + page });
	return 0;
}

/** A CPU that cannot be switched off has no such file. */
static bool is_online(int32_t cpu)
{
	WR_AUTO_FREE char *path = wr_format("/sys/devices/system/cpu/cpu%d/online", (int)cpu);
	WR_AUTO_FREE char *text = wr_read_file(path, 16, NULL);

	return !text || *text != '0';
}

int wr_rings_open(struct wr_rings *rings, size_t size, size_t largest_record)
{
	const int32_t cpus = (int32_t)sysconf(_SC_NPROCESSORS_CONF);
	int problem = 0;

	rings->size = size;
	rings->largest_record = largest_record;
	rings->whole = wr_alloc(UINT16_MAX + 1, 1);
	wr_vec_reserve(&rings->all, (size_t)cpus);
	for (int32_t cpu = 0; cpu < cpus && !problem; cpu++) {
		problem = is_online(cpu) ? open_ring(rings, cpu) : 0;
		problem = problem == ENODEV && rings->all.count ? 0 : problem;
	}
	return problem;
}

void wr_rings_close(struct wr_rings *rings)
{
	wr_vec_each(ring, &rings->all) {
		munmap(ring->control, (size_t)getpagesize() + rings->size);
		close(ring->fd);
	}
	wr_vec_free(&rings->all);
	free(rings->whole);
	*rings = (struct wr_rings){ 0 };
}

/** Records are made of whole words, so neither a header nor a time wraps around. */
static const void *at(const struct wr_rings *rings, const struct wr_cpu_ring *ring,
		      uint64_t position)
{
	return ring->data + (position & (rings->size - 1));
}

static void peek(const struct wr_rings *rings, struct wr_cpu_ring *ring)
{
	ring->next_time = UINT64_MAX;
	if (ring->tail == ring->head)
		return;

	const struct perf_event_header *header = at(rings, ring, ring->tail);
	const size_t offset = header->type == PERF_RECORD_SAMPLE
				      ? TIME_IN_SAMPLE
				      : (size_t)header->size - TIME_FROM_END;

	ring->next_time = *(const uint64_t *)at(rings, ring, ring->tail + offset);
}

static void fetch(const struct wr_rings *rings, const struct wr_cpu_ring *ring, uint64_t position,
		  size_t size)
{
	for (size_t offset = 0; offset < size; offset += CACHE_LINE)
		__builtin_prefetch(at(rings, ring, position + offset));
}

static void fetch_owed(const struct wr_rings *rings, struct wr_cpu_ring *ring, size_t most)
{
	const size_t size = wr_min(ring->owed, most);

	fetch(rings, ring, ring->owed_from, size);
	ring->owed_from += size;
	ring->owed -= size;
}

/**
 * Most of a ring is stack that is never read, so the CPU cannot guess which parts will be, and
 * would wait for each. This has them fetched while earlier records are being worked on.
 */
static void scout(const struct wr_rings *rings, struct wr_cpu_ring *ring)
{
	while (ring->scouted < wr_min(ring->head, ring->tail + LEAD)) {
		const size_t size =
			((const struct perf_event_header *)at(rings, ring, ring->scouted))->size;

		ring->scouted += size;
		if (size > USED_OF_LARGE) {
			fetch(rings, ring, ring->scouted - sizeof(uint64_t),
			      RUN_OF_SMALL + CACHE_LINE);
			fetch_owed(rings, ring, USED_OF_LARGE);
			ring->owed_from = ring->scouted - size;
			ring->owed = USED_OF_LARGE;
			return;
		}
	}
}

static uint64_t head_of(const struct wr_cpu_ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

/** Give the kernel back what has been read, and see how full the ring has become. */
static void release(struct wr_rings *rings, struct wr_cpu_ring *ring)
{
	const uint64_t head = head_of(ring);

	if (head - ring->released + rings->largest_record > rings->size)
		ring->full_at = head;
	rings->backlog = wr_max(rings->backlog, (size_t)(head - ring->tail));
	ring->released = ring->tail;
	__atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

void wr_rings_begin(struct wr_rings *rings, uint64_t until)
{
	rings->until = until;
	rings->current = NULL;
	rings->backlog = 0;
	wr_vec_each(ring, &rings->all) {
		release(rings, ring);
		ring->head = head_of(ring);
		peek(rings, ring);
	}
}

/** Go on with the ring that has the earliest record. False if none has one in this pass. */
static bool choose(struct wr_rings *rings)
{
	struct wr_cpu_ring *first = rings->all.data;

	rings->others = rings->until;
	for (struct wr_cpu_ring *ring = first + 1; ring < rings->all.data + rings->all.count;
	     ring++) {
		rings->others = wr_min(rings->others, wr_max(ring->next_time, first->next_time));
		first = ring->next_time < first->next_time ? ring : first;
	}
	rings->current = first;
	return first->next_time <= rings->until;
}

const struct perf_event_header *wr_rings_next(struct wr_rings *rings)
{
	struct wr_cpu_ring *ring = rings->current;

	if (ring && wr_unlikely(ring->tail - ring->released > rings->size / RELEASED_PART))
		release(rings, ring);
	if ((!ring || ring->next_time > rings->others) && !choose(rings)) {
		wr_vec_each(each, &rings->all)
			release(rings, each);
		return NULL;
	}
	ring = rings->current;

	const struct perf_event_header *header = at(rings, ring, ring->tail);
	const size_t size = header->size,
		     before_end = rings->size - (ring->tail & (rings->size - 1));

	if (wr_unlikely(size > before_end)) {
		memcpy(mempcpy(rings->whole, header, before_end), ring->data, size - before_end);
		header = (const void *)rings->whole;
	}
	ring->last_time = ring->next_time;
	ring->tail += size;
	if (size > USED_OF_LARGE || ring->scouted <= ring->tail + RUN_OF_SMALL)
		scout(rings, ring);
	else
		fetch_owed(rings, ring, INSTALMENT);
	peek(rings, ring);
	return header;
}

uint64_t wr_rings_whole_until(const struct wr_rings *rings)
{
	uint64_t time = UINT64_MAX;

	wr_vec_each(ring, &rings->all)
		if (ring->full_at && ring->tail <= ring->full_at)
			time = wr_min(time, ring->last_time);
	return time;
}
