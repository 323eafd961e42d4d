/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/conveyor.h"

#include "base/thread.h"

/** With the lock held. Waking a thread costs as much as a slot's work, so it is done seldom. */
static void wait_for_room(struct wr_conveyor *conveyor, uint64_t most_out)
{
	conveyor->filler_waits = true;
	while (!conveyor->stopping && conveyor->filled - conveyor->returned > most_out)
		pthread_cond_wait(&conveyor->changed, &conveyor->lock);
	conveyor->filler_waits = false;
}

static void *fill_ahead(void *arg)
{
	struct wr_conveyor *conveyor = arg;

	pthread_mutex_lock(&conveyor->lock);
	for (bool more = true; more;) {
		if (conveyor->filled - conveyor->returned == conveyor->slots)
			wait_for_room(conveyor, conveyor->slots * 3 / 4);
		if (conveyor->stopping)
			break;
		pthread_mutex_unlock(&conveyor->lock);
		more = conveyor->fill(conveyor->arg, conveyor->filled % conveyor->slots);
		pthread_mutex_lock(&conveyor->lock);
		conveyor->filled++;
		pthread_cond_signal(&conveyor->changed);
	}
	pthread_mutex_unlock(&conveyor->lock);
	return NULL;
}

void wr_conveyor_start(struct wr_conveyor *conveyor)
{
	conveyor->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	conveyor->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	conveyor->has_thread = true;
	if (!wr_thread_start(&conveyor->thread, fill_ahead, conveyor))
		conveyor->has_thread = false;
}

size_t wr_conveyor_next(struct wr_conveyor *conveyor)
{
	if (!conveyor->has_thread) {
		conveyor->fill(conveyor->arg, 0);
		conveyor->filled = conveyor->taken = 1;
		return 0;
	}
	pthread_mutex_lock(&conveyor->lock);
	conveyor->returned = conveyor->taken;

	const uint64_t out = conveyor->filled - conveyor->returned;

	if (conveyor->filler_waits && (out == conveyor->slots * 3 / 4 || !out))
		pthread_cond_signal(&conveyor->changed);
	while (conveyor->filled == conveyor->taken)
		pthread_cond_wait(&conveyor->changed, &conveyor->lock);
	pthread_mutex_unlock(&conveyor->lock);
	return conveyor->taken++ % conveyor->slots;
}

void wr_conveyor_drain(struct wr_conveyor *conveyor)
{
	if (!conveyor->has_thread)
		return;
	pthread_mutex_lock(&conveyor->lock);
	wait_for_room(conveyor, 0);
	pthread_mutex_unlock(&conveyor->lock);
}

void wr_conveyor_stop(struct wr_conveyor *conveyor)
{
	if (!conveyor->has_thread)
		return;
	pthread_mutex_lock(&conveyor->lock);
	conveyor->stopping = true;
	pthread_cond_signal(&conveyor->changed);
	pthread_mutex_unlock(&conveyor->lock);
	pthread_join(conveyor->thread, NULL);
	conveyor->has_thread = false;
}
