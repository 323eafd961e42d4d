/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/producer.h"

#include "base/thread.h"

/** With the lock held. Waking a thread costs as much as a slot's work, so it is done seldom. */
static void wait_for_room(struct wr_producer *producer, uint64_t most_out)
{
	producer->filler_waits = true;
	while (!producer->stopping && producer->filled - producer->returned > most_out)
		pthread_cond_wait(&producer->changed, &producer->lock);
	producer->filler_waits = false;
}

static void *fill_ahead(void *arg)
{
	struct wr_producer *producer = arg;

	pthread_mutex_lock(&producer->lock);
	for (bool more = true; more;) {
		if (producer->filled - producer->returned == producer->slots)
			wait_for_room(producer, producer->slots * 3 / 4);
		if (producer->stopping)
			break;
		pthread_mutex_unlock(&producer->lock);
		more = producer->fill(producer->arg, producer->filled % producer->slots);
		pthread_mutex_lock(&producer->lock);
		producer->filled++;
		pthread_cond_signal(&producer->changed);
	}
	pthread_mutex_unlock(&producer->lock);
	return NULL;
}

void wr_producer_start(struct wr_producer *producer)
{
	producer->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	producer->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	producer->has_thread = true;
	if (!wr_thread_start(&producer->thread, fill_ahead, producer))
		producer->has_thread = false;
}

size_t wr_producer_next(struct wr_producer *producer)
{
	if (!producer->has_thread) {
		producer->fill(producer->arg, 0);
		producer->filled = producer->taken = 1;
		return 0;
	}
	pthread_mutex_lock(&producer->lock);
	producer->returned = producer->taken;

	const uint64_t out = producer->filled - producer->returned;

	if (producer->filler_waits && (out == producer->slots * 3 / 4 || !out))
		pthread_cond_signal(&producer->changed);
	while (producer->filled == producer->taken)
		pthread_cond_wait(&producer->changed, &producer->lock);
	pthread_mutex_unlock(&producer->lock);
	return producer->taken++ % producer->slots;
}

void wr_producer_drain(struct wr_producer *producer)
{
	if (!producer->has_thread)
		return;
	pthread_mutex_lock(&producer->lock);
	wait_for_room(producer, 0);
	pthread_mutex_unlock(&producer->lock);
}

void wr_producer_stop(struct wr_producer *producer)
{
	if (!producer->has_thread)
		return;
	pthread_mutex_lock(&producer->lock);
	producer->stopping = true;
	pthread_cond_signal(&producer->changed);
	pthread_mutex_unlock(&producer->lock);
	pthread_join(producer->thread, NULL);
	producer->has_thread = false;
}
