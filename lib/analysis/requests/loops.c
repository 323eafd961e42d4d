/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/requests/loops.h"

struct wr_loop {
	const struct wr_thread *thread;
	uint64_t polls;
	/** When its latest poll returned, and the one before; 0 if no turn began then. */
	uint64_t returned, returned_before;
	/** Where it last slept. */
	uint32_t chain;
	bool is_epoll, is_shared, has_several;
	/** It has been seen with other sockets than one client's. */
	bool has_other_sockets;
};

struct wr_loop_runner {
	/** The loop that the thread runs, and that of its polls and selects; or 0. */
	uint32_t main, of_lists;
	/** The latest of its loops that has been seen with one client as its only socket. */
	uint32_t with_one_client;
	/** The start of its latest select that slept on several descriptors. */
	uint64_t selected_several;
};

static uint32_t add_loop(struct wr_loops *loops, const struct wr_thread *thread, bool is_epoll)
{
	const size_t number = wr_max(loops->list.count, 1);

	*wr_vec_at(&loops->list, number) =
		(struct wr_loop){ thread, .is_epoll = is_epoll, .has_several = is_epoll };
	return (uint32_t)number;
}

static uint32_t number_of(struct wr_loops *loops, const struct wr_syscall *poll,
			  enum wr_descriptor_action action)
{
	struct wr_loop_runner *poller = wr_vec_at(&loops->pollers, poll->thread->id);
	const uint64_t key = wr_pair(poll->thread->process, (uint32_t)poll->args[0]);

	if (action != WR_ACTION_EPOLL_WAIT) {
		if (!poller->of_lists)
			poller->of_lists = add_loop(loops, poll->thread, false);
		return poller->of_lists;
	}
	if (!wr_map_get(&loops->by_descriptor, key))
		wr_map_set(&loops->by_descriptor, key, add_loop(loops, poll->thread, true));
	return wr_map_get(&loops->by_descriptor, key);
}

void wr_loops_sleep(struct wr_loops *loops, struct wr_exchanges *exchanges,
		    const struct wr_syscall *poll, enum wr_descriptor_action action,
		    struct wr_file *polled)
{
	if (!poll->has_args)
		return;

	const uint32_t number = number_of(loops, poll, action);
	struct wr_loop *loop = &loops->list.data[number];
	struct wr_loop_runner *poller = &loops->pollers.data[poll->thread->id];
	size_t clients = 0, others = polled->crowded || polled->members.count > WR_MOST_MEMBERS;

	if (polled->is_list && poll->args[0] &&
	    (polled->members.count > 1 || polled->crowded || polled->incomplete))
		poller->selected_several = poll->start;
	if (loop->has_other_sockets)
		return;
	for (size_t i = 0; !others && i < polled->members.count; i++) {
		struct wr_file *file = polled->members.data[i].file;

		if (file->kind == WR_FILE_SOCKET && file->descriptors)
			*(wr_exchanges_side(exchanges, file) == WR_SIDE_ANSWERS ? &clients
										: &others) += 1;
	}
	loop->has_other_sockets = others || clients > 1;
	if (clients == 1)
		poller->with_one_client = number;
}

static bool outranks(const struct wr_loop *a, const struct wr_loop *b)
{
	return a->is_epoll != b->is_epoll ? a->is_epoll : a->polls > b->polls;
}

/** A poll of one descriptor is a handler's, unless it is where the loop itself sleeps. */
static bool is_of_loop(struct wr_loop *loop, const struct wr_loop_runner *poller,
		       const struct wr_syscall *poll, enum wr_descriptor_action action)
{
	const bool has_several = action == WR_ACTION_POLL ? (uint32_t)poll->args[1] > 1
							  : poller->selected_several == poll->start;

	if (loop->is_epoll)
		return true;
	loop->has_several |= has_several;
	if (has_several && poll->chain)
		loop->chain = poll->chain;
	// A select that did not sleep does not show how many it had.
	return has_several || (loop->has_several &&
			       (poll->chain == loop->chain || !loop->chain ||
				(action == WR_ACTION_SELECT && poll->args[0] && !poll->chain)));
}

static struct wr_request turn_of(const struct wr_loops *loops, uint32_t number, uint64_t start,
				 uint64_t end)
{
	const struct wr_thread *thread = loops->list.data[number].thread;

	return (struct wr_request){ start,          end,          thread->id,
				    thread->id,     thread->comm, .source = number,
				    .kind = WR_TURN };
}

bool wr_loops_poll(struct wr_loops *loops, const struct wr_syscall *poll,
		   enum wr_descriptor_action action, struct wr_request *ret)
{
	const struct wr_thread *thread = poll->thread;
	struct wr_loop_runner *poller = wr_vec_at(&loops->pollers, thread->id);
	const bool is_first = !poller->main && !poller->of_lists;

	if (!poll->has_args) {
		if (poller->main)
			loops->list.data[poller->main].returned = 0;
		return false;
	}

	const uint32_t number = number_of(loops, poll, action);
	struct wr_loop *loop = &loops->list.data[number];

	if (!is_of_loop(loop, poller, poll, action))
		return false;
	if (loop->thread != thread) {
		loop->is_shared |= !loop->thread->exited;
		loop->thread = thread;
		loop->returned = 0;
	}
	loop->polls++;
	if (poller->main != number) {
		if (poller->main && !outranks(loop, &loops->list.data[poller->main]))
			return false;
		poller->main = number;
		loop->returned = 0;
	}

	// A thread that was there before the recording was in a turn as that began.
	const bool is_cut = is_first && !thread->forked && !thread->in_command &&
			    loops->scope->description->snapshot;
	const uint64_t start =
		is_cut ? wr_max(thread->start, loops->scope->facts->start) : loop->returned;

	loop->returned_before = loop->returned;
	loop->returned = poll->has_result ? poll->end : 0;
	*ret = turn_of(loops, number, start, poll->start);
	ret->is_cut = is_cut;
	return start && start < poll->start && !loop->is_shared;
}

void wr_loops_close(struct wr_loops *loops, const struct wr_syscall *close)
{
	const uint64_t key = wr_pair(close->thread->process, (uint32_t)close->args[0]);
	const uint32_t number = wr_map_get(&loops->by_descriptor, key);

	if (!number)
		return;

	struct wr_loop_runner *poller = &loops->pollers.data[loops->list.data[number].thread->id];

	wr_map_set(&loops->by_descriptor, key, 0);
	if (poller->main == number)
		poller->main = 0;
}

static const struct wr_loop *main_loop_of(const struct wr_loops *loops, uint32_t thread)
{
	const uint32_t number =
		thread < loops->pollers.count ? loops->pollers.data[thread].main : 0;

	return number && loops->list.data[number].thread->id == thread ? &loops->list.data[number]
								       : NULL;
}

bool wr_loops_open_turn(const struct wr_loops *loops, uint32_t thread, struct wr_request *ret)
{
	const struct wr_loop *loop = main_loop_of(loops, thread);

	// One poll does not make a loop.
	if (!loop || !loop->returned || loop->polls < 2 || loop->is_shared || loop->thread->exited)
		return false;
	*ret = turn_of(loops, loops->pollers.data[thread].main, loop->returned,
		       wr_max(loop->returned, loops->scope->facts->end));
	ret->is_cut = true;
	return true;
}

uint64_t wr_loops_turn_before(const struct wr_loops *loops, uint32_t thread)
{
	const struct wr_loop *loop = main_loop_of(loops, thread);

	return loop ? loop->returned_before : 0;
}

bool wr_loops_counts(const struct wr_loops *loops, uint32_t number)
{
	const struct wr_loop *loop = &loops->list.data[number];
	const uint32_t with_one_client = loops->pollers.data[loop->thread->id].with_one_client;

	return !loop->is_shared &&
	       (!with_one_client || loops->list.data[with_one_client].has_other_sockets);
}

void wr_loops_free(struct wr_loops *loops)
{
	wr_vec_free(&loops->list);
	wr_vec_free(&loops->pollers);
	wr_map_free(&loops->by_descriptor);
}
