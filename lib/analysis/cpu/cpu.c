/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/cpu/cpu.h"

enum {
	FEWEST_TURNS_BETWEEN_DROPS = 1 << 14,
	/** A thread that is moved more often than this without a span is not being followed. */
	MOST_MOVES = 256,
};

struct move {
	uint64_t time;
	int32_t from, to;
};

struct wr_victim {
	/** From sched_migrate_task, which tells when a thread changed run queues. */
	WR_VEC(struct move) moves;
	/** How long it has been off the CPU since it last ran, and whether that is only a bound. */
	uint64_t away;
	bool is_away, is_bound;
	/** Whether that absence began in the window. */
	bool left_in_window;
};

/** A stretch of a wait, for which someone is to be charged. */
struct wr_charge {
	const struct wr_thread *victim;
	uint64_t start, end;
	enum wr_victim_state state;
	int32_t cpu;
	/** All that a per-task recording shows: the first task to get the CPU, and its name. */
	const struct wr_thread *successor;
	uint32_t successor_comm;
};

static struct wr_thief *thief_of(struct wr_cpu_use *use, struct wr_thief_key key)
{
	struct wr_thief *thief =
		wr_vec_at(&use->thieves, wr_intern(&use->keys, &key, sizeof(key)) - 1);

	thief->key = key;
	return thief;
}

static struct wr_thief *task_of(struct wr_cpu_use *use, const struct wr_thread *thread,
				uint32_t comm, enum wr_victim_state state)
{
	return thief_of(use, (struct wr_thief_key){
				     WR_THIEF_TASK, (uint16_t)state,
				     wr_scope_group(use->scope, thread, comm, use->grouping) });
}

static void take_turn(void *arg, const struct wr_turn *turn, enum wr_victim_state state,
		      uint64_t victims, uint64_t time)
{
	struct wr_cpu_use *use = arg;
	struct wr_stats turns = { victims, victims * time, time, time };

	if (!victims)
		wr_stats_carry(&turns, time);
	if (!turn->thread) {
		use->idle_time += state == WR_VICTIM_ASLEEP ? 0 : turns.total;
		return;
	}

	const bool moved = state == WR_VICTIM_MOVED;
	struct wr_thief *thief =
		task_of(use, turn->thread, turn->comm, moved ? WR_VICTIM_RUNNABLE : state);

	wr_stats_merge(&thief->stats, &turns);
	if (moved)
		wr_stats_merge(&thief->moved, &turns);
}

static struct wr_turn_taker taker(struct wr_cpu_use *use)
{
	return (struct wr_turn_taker){ take_turn, use };
}

/** Keep only the turns that a span still to come can overlap. */
static void drop_turns(struct wr_cpu_use *use)
{
	const struct wr_scope *scope = use->scope;
	uint64_t needed = wr_min(wr_timeline_horizon(scope->timeline), use->postponed_since);

	for (uint32_t id = 1; id <= scope->facts->threads; id++) {
		const struct wr_thread *thread = wr_timeline_thread(scope->timeline, id);

		if (thread->recorded && !thread->end &&
		    (use->asleep || !wr_timeline_is_asleep(thread)) &&
		    wr_scope_shows_thread(scope, thread, thread->comm))
			needed = wr_min(needed, wr_timeline_reached(thread));
	}
	use->turns_until_drop =
		FEWEST_TURNS_BETWEEN_DROPS + scope->facts->threads + use->cpus.count;
	wr_vec_each(turns, &use->cpus) {
		wr_turns_drop(turns, needed, taker(use));
		use->turns_until_drop += turns->log.count;
	}
}

static void add_turn(void *arg, int32_t cpu, uint64_t time, const struct wr_thread *thread)
{
	struct wr_cpu_use *use = arg;

	if (!use->scope->facts->system_wide)
		return;
	wr_turns_add(wr_vec_at(&use->cpus, (size_t)cpu), time, thread);
	if (!use->turns_until_drop--)
		drop_turns(use);
}

static void add_move(void *arg, const struct wr_event *event, const struct wr_thread *thread)
{
	struct wr_cpu_use *use = arg;
	struct wr_victim *victim = thread ? wr_vec_at(&use->victims, thread->id) : NULL;

	if (victim && victim->moves.count < MOST_MOVES)
		wr_vec_push(&victim->moves, (struct move){ event->time, event->migrate.from_cpu,
							   event->migrate.to_cpu });
}

/** Add the part of a stretch that is in the window. It is counted where it begins. */
static void add_shown(const struct wr_cpu_use *use, struct wr_stats *stats, uint64_t start,
		      struct wr_interval shown)
{
	if (wr_scope_shows_moment(use->scope, start))
		wr_stats_tally(stats, shown.end - shown.start);
	else
		wr_stats_carry(stats, shown.end - shown.start);
}

/**
 * Charge whoever had the CPU for a part of a stretch. A per-task recording shows only the first
 * task to get it. Others may have had it afterwards, so that time is an upper bound.
 */
static void charge_tasks(struct wr_cpu_use *use, const struct wr_charge *charge, uint64_t start,
			 uint64_t end)
{
	struct wr_interval shown = { start, end };

	if (!wr_scope_clip(use->scope, &shown))
		return;
	if (charge->successor) {
		struct wr_thief *thief =
			task_of(use, charge->successor, charge->successor_comm, charge->state);

		add_shown(use, &thief->stats, start, shown);
		thief->bounds |= wr_bounds_of(WR_BOUND_AT_MOST);
	} else if (charge->cpu >= 0 && (size_t)charge->cpu < use->cpus.count && start < end) {
		wr_turns_charge(&use->cpus.data[charge->cpu], charge->victim, charge->state,
				shown.start, shown.end, shown.start > start, taker(use));
	}
}

static void charge_quota(struct wr_cpu_use *use, const struct wr_throttled_part *part,
			 struct wr_interval shown)
{
	const struct wr_thief_key key = { WR_THIEF_QUOTA,
					  WR_VICTIM_RUNNABLE,
					  { wr_quota_text(&use->throttling, part->quota), -1,
					    -1 } };
	const uint64_t start = shown.start;

	if (wr_scope_clip(use->scope, &shown))
		add_shown(use, &thief_of(use, key)->stats, start, shown);
}

/** The throttled parts of a stretch go to the quota, and the rest to the tasks. */
static void charge_postponed(struct wr_cpu_use *use, const struct wr_charge *charge)
{
	const struct wr_throttled_range range =
		wr_throttled_parts_in(&use->throttling, charge->victim, charge->start, charge->end);
	uint64_t reached = charge->start;

	wr_vec_each(part, &range) {
		const struct wr_interval throttled = { wr_max(part->start, reached),
						       wr_min(part->end, charge->end) };

		if (reached < throttled.start)
			charge_tasks(use, charge, reached, throttled.start);
		charge_quota(use, part, throttled);
		reached = throttled.end;
	}
	if (reached < charge->end)
		charge_tasks(use, charge, reached, charge->end);
}

/** Charge for keeping the span's thread from a CPU between two times. */
static void charge(struct wr_cpu_use *use, const struct wr_span *span, enum wr_victim_state state,
		   int32_t cpu, uint64_t start, uint64_t end)
{
	const struct wr_charge charge = { span->thread,
					  start,
					  end,
					  state,
					  cpu,
					  use->scope->facts->system_wide ? NULL : span->successor,
					  span->successor_comm };

	if (!wr_may_be_throttled(&use->throttling, span)) {
		charge_tasks(use, &charge, start, end);
		return;
	}
	wr_vec_push(&use->postponed, charge);
	use->postponed_since = wr_min(use->postponed_since, start);
}

/**
 * A runnable thread may be moved from one run queue to another. A preempted thread's own CPU is the
 * one that it lost, whether or not moves were recorded; a woken one has none until it is queued.
 */
static void charge_queues(struct wr_cpu_use *use, const struct wr_victim *victim,
			  const struct wr_span *span)
{
	enum wr_victim_state state = WR_VICTIM_RUNNABLE;
	uint64_t start = span->start;
	int32_t cpu = span->cpu;

	wr_vec_each(move, &victim->moves) {
		if (move->time < span->start || move->time > span->end)
			continue;
		charge(use, span, state, move->from, start, move->time);
		start = wr_max(start, move->time);
		cpu = move->to;
		if (span->state == WR_STATE_PREEMPTED)
			state = cpu == span->cpu ? WR_VICTIM_RUNNABLE : WR_VICTIM_MOVED;
	}
	charge(use, span, state, cpu, start, span->end);
}

static void count_time(struct wr_histogram *histogram, uint64_t time, bool is_bound)
{
	struct wr_bucket *bucket = &histogram->buckets[63 - __builtin_clzll(time | 1)];

	if (is_bound) {
		histogram->left_out++;
		return;
	}
	bucket->count++;
	bucket->total += time;
}

/** An absence is a wait with the spans that follow it: from a switch-out to the next switch-in. */
static void end_absence(struct wr_cpu_use *use, struct wr_victim *victim)
{
	if (victim->is_away && victim->left_in_window)
		count_time(&use->histograms[WR_OFF_CPU_TIMES], victim->away, victim->is_bound);
	victim->is_away = victim->is_bound = false;
	victim->away = 0;
}

/** The histograms are of whole lengths, so a span is in those of the window where it begins. */
static void count_span(struct wr_cpu_use *use, struct wr_victim *victim, const struct wr_span *span)
{
	const uint64_t time = wr_span_length(span);
	const bool begins = wr_scope_shows_moment(use->scope, span->start);

	if (begins && span->state == WR_STATE_RUNNING)
		count_time(&use->histograms[WR_ON_CPU_TIMES], time,
			   wr_scope_bound(use->scope, span->state, span->bound) != WR_BOUND_EXACT);
	if (!wr_is_wait(span->state))
		return;
	if (!victim->is_away)
		victim->left_in_window = begins;
	victim->is_away = true;
	victim->is_bound |= span->bound != WR_BOUND_EXACT;
	victim->away += time;
	if (begins && wr_is_runnable(span->state))
		count_time(&use->histograms[WR_RUN_QUEUE_TIMES], time,
			   span->bound != WR_BOUND_EXACT);
}

static void charge_wait(struct wr_cpu_use *use, const struct wr_victim *victim,
			const struct wr_span *span)
{
	const bool is_runnable = wr_is_runnable(span->state);

	if (!is_runnable && !use->asleep)
		return;
	if (!use->scope->facts->system_wide) {
		use->first_only = true;
		charge(use, span, is_runnable ? WR_VICTIM_RUNNABLE : WR_VICTIM_ASLEEP, -1,
		       span->start, span->end);
	} else if (is_runnable) {
		charge_queues(use, victim, span);
	} else {
		charge(use, span, WR_VICTIM_ASLEEP, span->cpu, span->start, span->end);
	}
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_cpu_use *use = arg;
	struct wr_victim *victim = wr_vec_at(&use->victims, span->thread->id);
	struct wr_interval shown = { span->start, span->end };

	if (span->summed)
		return;
	if (!span->follows)
		end_absence(use, victim);
	if (wr_scope_picks_span(use->scope, span)) {
		count_span(use, victim, span);
		if (wr_is_wait(span->state) && wr_scope_clip(use->scope, &shown))
			charge_wait(use, victim, span);
	}
	if (victim->moves.count && wr_vec_last(&victim->moves)->time < span->end)
		victim->moves.count = 0;
}

static void add_interrupt(void *arg, const struct wr_interrupt *interrupt)
{
	struct wr_cpu_use *use = arg;
	struct wr_scope *scope = use->scope;
	const struct wr_thread *thread = interrupt->thread;

	if (!thread || !thread->recorded || !wr_scope_shows_thread(scope, thread, thread->comm) ||
	    !wr_scope_shows_state(scope, WR_STATE_RUNNING) ||
	    !wr_scope_shows_moment(scope, interrupt->start))
		return;

	const struct wr_thief_key key = { (uint16_t)interrupt->kind,
					  WR_VICTIM_RUNNING,
					  { wr_scope_text(scope, interrupt->name), -1,
					    interrupt->number } };

	wr_stats_tally(&thief_of(use, key)->stats, interrupt->own_time);
}

static void add_migration(void *arg, const struct wr_thread *thread, uint64_t time,
			  int32_t from_cpu, int32_t to_cpu)
{
	struct wr_cpu_use *use = arg;
	const uint64_t key = wr_pair((uint32_t)from_cpu, (uint32_t)to_cpu);

	if (!wr_scope_shows_thread(use->scope, thread, thread->comm) ||
	    !wr_scope_shows_moment(use->scope, time))
		return;
	if (!wr_map_get(&use->migration_numbers, key)) {
		wr_vec_push(&use->migrations, (struct wr_migration_count){ from_cpu, to_cpu });
		wr_map_set(&use->migration_numbers, key, (uint32_t)use->migrations.count);
	}
	use->migrations.data[wr_map_get(&use->migration_numbers, key) - 1].count++;
}

void wr_cpu_use_attach(struct wr_cpu_use *use, struct wr_scope *scope)
{
	use->scope = scope;
	use->turns_until_drop = FEWEST_TURNS_BETWEEN_DROPS;
	use->postponed_since = UINT64_MAX;
	wr_throttling_free(&use->throttling);
	wr_throttling_attach(&use->throttling, scope);
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ use, wr_scope_wants(scope), .span = add_span,
					       .interrupt = add_interrupt, .turn = add_turn,
					       .migration = add_migration, .event = add_move,
					       .events.has[WR_EVENT_MIGRATE] = true });
}

static void forget_recording(struct wr_cpu_use *use)
{
	wr_vec_each(turns, &use->cpus)
		wr_vec_free(&turns->log);
	wr_vec_free(&use->cpus);
	wr_vec_each(victim, &use->victims)
		wr_vec_free(&victim->moves);
	wr_vec_free(&use->victims);
	wr_vec_free(&use->postponed);
}

void wr_cpu_use_collect(struct wr_cpu_use *use)
{
	wr_throttling_close(&use->throttling);
	wr_vec_each(postponed, &use->postponed)
		charge_postponed(use, postponed);
	wr_vec_each(turns, &use->cpus)
		wr_turns_drop(turns, UINT64_MAX, taker(use));
	wr_vec_each(victim, &use->victims)
		end_absence(use, victim);
	forget_recording(use);
}

static int largest_first(const void *left, const void *right)
{
	const struct wr_thief *a = left, *b = right;

	if (a->key.victim_state != b->key.victim_state)
		return wr_compare(a->key.victim_state, b->key.victim_state);
	if (a->stats.total != b->stats.total)
		return wr_compare(b->stats.total, a->stats.total);
	if (a->moved.total != b->moved.total)
		return wr_compare(b->moved.total, a->moved.total);
	return memcmp(&a->key, &b->key, sizeof(a->key));
}

static int most_frequent_first(const void *left, const void *right)
{
	const struct wr_migration_count *a = left, *b = right;

	return a->count != b->count ? wr_compare(b->count, a->count)
				    : wr_compare(wr_pair((uint32_t)a->from, (uint32_t)a->to),
						 wr_pair((uint32_t)b->from, (uint32_t)b->to));
}

void wr_cpu_use_sort(struct wr_cpu_use *use)
{
	wr_vec_sort(&use->thieves, largest_first);
	wr_vec_sort(&use->migrations, most_frequent_first);
}

void wr_cpu_use_free(struct wr_cpu_use *use)
{
	forget_recording(use);
	wr_throttling_free(&use->throttling);
	wr_vec_free(&use->thieves);
	wr_vec_free(&use->migrations);
	wr_pool_free(&use->keys);
	wr_map_free(&use->migration_numbers);
}
