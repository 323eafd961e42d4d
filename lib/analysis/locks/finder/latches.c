/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/latches.h"

#include "analysis/locks/finder/kinds.h"
#include "linux/syscall_classes.h"

/** The end of a wait whose length the kernel measured may lie so far from its wake-up. */
#define CLOCK_SKEW (20 * WR_US)

enum {
	/** An eventfd takes eight bytes. */
	LARGEST_POKE = 8,
	/** A waiter may get a CPU only after its waker has poked several others. */
	POKES_KEPT = 8,
	PLACES_KEPT = 8,
	/** At a latch, so many more waits are ended by pokes than by anything else. */
	LEAST_MAJORITY = 2,
};

struct wr_poll_place {
	bool is_known;
	/** A poke has ended a wait here. */
	bool is_poked;
	/** The lock's name, if a function in the chain says that it is one. */
	uint32_t parker;
	/** What the waits that were given a lock were last known to be on. */
	uint32_t target;
	/** The waits that pokes from the waiter's kind ended, and that anything else did. */
	uint64_t handed_over, others;
};

/** How one thread's waits at a place were ended. */
struct own_place {
	uint32_t chain;
	uint64_t poked, others;
};

struct wr_poller {
	/** A ring of its latest pokes. */
	struct wr_interval pokes[POKES_KEPT];
	uint32_t poke_count;
	/** The first chains in which it polled, up to a 0. */
	struct own_place places[PLACES_KEPT];
	/** The chain among whose `others` its current syscall has been counted, or 0. */
	uint32_t counted_at;
};

struct poke {
	uint32_t chain, waiter, waker;
};

static bool is_poke(const struct wr_syscall *syscall)
{
	return syscall->classes & WR_SYSCALL_SENDS_SIGNAL ||
	       (syscall->classes & WR_SYSCALL_WRITE && syscall->has_args &&
		syscall->args[2] <= LARGEST_POKE);
}

/** A chain's entry, or else the first free one; NULL if there is neither. */
static struct own_place *own_place(struct wr_poller *poller, uint32_t chain)
{
	for (size_t i = 0; i < PLACES_KEPT; i++)
		if (!poller->places[i].chain || poller->places[i].chain == chain)
			return &poller->places[i];
	return NULL;
}

void wr_latches_add_syscall(struct wr_latches *latches, const struct wr_syscall *syscall)
{
	if (!(syscall->classes & WR_SYSCALL_POLLS) && !is_poke(syscall))
		return;

	struct wr_poller *poller = wr_vec_at(&latches->pollers, syscall->thread->id);

	if (is_poke(syscall)) {
		poller->pokes[poller->poke_count++ % POKES_KEPT] =
			(struct wr_interval){ syscall->start, syscall->end };
		return;
	}
	// The waiter's own alarm clock says nothing of what it waits for.
	if (poller->counted_at && syscall->has_result &&
	    (syscall->result == -WR_EINTR || wr_result_is_interruption(syscall->result))) {
		struct own_place *own = own_place(poller, poller->counted_at);

		latches->places.data[poller->counted_at].others--;
		if (own)
			own->others--;
	}
	poller->counted_at = 0;
}

static bool was_poked(struct wr_latches *latches, const struct wr_span *span)
{
	const struct wr_thread *waker = span->waker.thread;

	if (!waker || span->waker.inferred || waker->process == span->thread->process)
		return false;

	const struct wr_syscall *current = wr_timeline_syscall(waker);
	const struct wr_poller *poller = wr_vec_at(&latches->pollers, waker->id);

	if (current && current->start <= span->end)
		return is_poke(current);
	for (size_t i = 0; i < wr_min(poller->poke_count, POKES_KEPT); i++)
		if (poller->pokes[i].start <= span->end &&
		    span->end <= poller->pokes[i].end + CLOCK_SKEW)
			return true;
	return false;
}

static void count_wait(struct wr_latches *latches, const struct wr_span *span)
{
	const bool is_poked = was_poked(latches, span);
	struct wr_poll_place *place = &latches->places.data[span->chain];
	struct wr_poller *poller = wr_vec_at(&latches->pollers, span->thread->id);
	struct own_place *own = own_place(poller, span->chain);

	if (own)
		own->chain = span->chain;
	if (is_poked) {
		const struct poke poke = { span->chain, span->thread->id, span->waker.thread->id };

		++*wr_vec_at(&latches->poke_counts,
			     wr_intern(&latches->pokes, &poke, sizeof(poke)));
		place->is_poked = true;
		if (own)
			own->poked++;
	} else if (span->ended_by != WR_ENDED_BY_END) {
		place->others++;
		poller->counted_at = span->chain;
		if (own)
			own->others++;
	}
}

uint32_t wr_latch_of(struct wr_latches *latches, struct wr_lock_table *table,
		     struct wr_wait_targets *targets, const struct wr_span *span)
{
	struct wr_scope *scope = table->scope;
	struct wr_poll_place *place = wr_vec_at(&latches->places, span->chain);

	if (!span->chain)
		return 0;
	if (!place->is_known) {
		const struct wr_lock_clues clues =
			wr_lock_clues_of(wr_stacks_frames(scope->stacks, span->chain));

		place->is_known = true;
		if (clues.parked_for == WR_LOCK_LATCH)
			place->parker = wr_lock_name_in(scope->names, clues.parker);
	}
	// The chain of a wait from before the recording may be cut short, and so be everybody's.
	if (span->switched_out)
		count_wait(latches, span);
	if (!place->is_poked && !place->parker)
		return 0;

	const uint32_t target = wr_wait_target_of(targets, span);
	const uint32_t lock = wr_lock_table_add(
		table, (struct wr_lock_identity){ { .kind = WR_LOCK_LATCH, .class = WR_CONTENTION },
						  span->thread->id,
						  span->chain });

	place->target = target ? target : place->target;
	wr_found_lock(table, lock)->chain = span->chain;
	wr_found_lock(table, lock)->parker = place->parker;
	return lock;
}

/** Two processes run the same code if they poll at some same place, such as for their clients. */
static bool are_of_a_kind(const struct wr_poller *a, const struct wr_poller *b)
{
	for (size_t i = 0; i < PLACES_KEPT && a->places[i].chain; i++)
		for (size_t j = 0; j < PLACES_KEPT; j++)
			if (a->places[i].chain == b->places[j].chain)
				return true;
	return false;
}

/**
 * Whether a poke can have passed a lock on. One that comes from a process which gets its own work
 * at that place is news for an idle peer, however many peers it goes to.
 */
static bool hands_over(struct wr_latches *latches, const struct poke *poke)
{
	struct wr_poller *waker = &latches->pollers.data[poke->waker];
	const struct own_place *own = own_place(waker, poke->chain);

	return are_of_a_kind(&latches->pollers.data[poke->waiter], waker) &&
	       (!own || own->poked >= LEAST_MAJORITY * own->others);
}

void wr_latches_settle(struct wr_latches *latches, struct wr_lock_table *table,
		       const struct wr_wait_targets *targets)
{
	for (uint32_t id = 1; id <= wr_pool_count(&latches->pokes); id++) {
		const struct poke *poke = wr_pool_bytes(&latches->pokes, id);
		struct wr_poll_place *place = &latches->places.data[poke->chain];

		if (hands_over(latches, poke))
			place->handed_over += latches->poke_counts.data[id];
		else
			place->others += latches->poke_counts.data[id];
	}
	for (uint32_t lock = 1; lock <= table->found.count; lock++) {
		struct wr_found_lock *found = wr_found_lock(table, lock);

		if (found->lock.kind != WR_LOCK_LATCH)
			continue;

		const struct wr_poll_place *place = &latches->places.data[found->chain];

		if (place->parker ||
		    (place->handed_over && place->handed_over >= LEAST_MAJORITY * place->others &&
		     wr_wait_target(targets, place->target).role == WR_ROLE_NONE))
			wr_lock_is_parking_spot(table, lock, WR_LOCK_LATCH);
		else
			found->lock =
				(struct wr_lock){ .kind = WR_LOCK_NONE, .class = WR_IDLENESS };
	}
}

void wr_latches_free(struct wr_latches *latches)
{
	wr_vec_free(&latches->places);
	wr_vec_free(&latches->pollers);
	wr_pool_free(&latches->pokes);
	wr_vec_free(&latches->poke_counts);
}
