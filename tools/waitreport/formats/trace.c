/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/trace.h"

#include "formats/line.h"
#include "formats/text.h"

/** Above the kernel's highest pid, and easy to read past. */
#define IDS_OF_A_RECORDING UINT64_C(10000000)

void trace_begin(struct trace *trace, FILE *file, struct wr_name_table *names)
{
	*trace = (struct trace){ { file, 2 }, names };
}

static void start(struct trace *trace)
{
	if (trace->json.depth)
		return;
	json_open(&trace->json, '{');
	json_string(json_key(&trace->json, "displayTimeUnit"), "ns");
	json_open(json_key(&trace->json, "traceEvents"), '[');
}

static uint64_t id_of(const struct trace *trace, int32_t id)
{
	return trace->recording * IDS_OF_A_RECORDING + (uint64_t)(id < 0 ? 0 : id);
}

/** A process that is not known stands apart, so that its thread does not pass for the idle task. */
static int32_t pid_of(struct wr_who who)
{
	return who.pid < 0 ? who.tid : who.pid;
}

static struct json *begin_event(struct trace *trace, const char *phase, const char *category,
				const char *name, struct wr_who who, uint64_t time)
{
	struct json *json = &trace->json;

	start(trace);
	json_open(json, '{');
	json_string(json_key(json, "ph"), phase);
	json_string(json_key(json, "cat"), category);
	json_string(json_key(json, "name"), name);
	json_number(json_key(json, "pid"), id_of(trace, pid_of(who)));
	json_number(json_key(json, "tid"), id_of(trace, who.tid));
	json_thousandths(json_key(json, "ts"), time);
	return json;
}

static uint64_t track_key(int32_t pid, int32_t tid)
{
	return wr_pair((uint32_t)pid, (uint32_t)tid);
}

/** A wake-up is written when the woken thread runs, so the waker's name then may be an old one. */
static void note_track(struct trace *trace, struct wr_who who, bool is_current)
{
	const uint32_t place = wr_map_get(&trace->places, track_key(pid_of(who), who.tid));

	if (!place) {
		wr_vec_push(&trace->tracks, who);
		wr_map_set(&trace->places, track_key(pid_of(who), who.tid),
			   (uint32_t)trace->tracks.count);
	} else if (is_current) {
		trace->tracks.data[place - 1] = who;
	}
}

/** Leaves the slice's arguments open. */
static struct json *begin_slice(struct trace *trace, const char *category, const char *name,
				struct wr_who who, struct wr_interval time)
{
	struct json *json = begin_event(trace, "X", category, name, who, time.start);

	json_thousandths(json_key(json, "dur"), time.end - time.start);
	json_open(json_key(json, "args"), '{');
	return json;
}

static void end_with_arguments(struct json *json)
{
	json_close(json, '}');
	json_close(json, '}');
}

static void put_text(struct trace *trace, const char *key, uint32_t text)
{
	if (text)
		json_string(json_key(&trace->json, key), wr_name_table_text(trace->names, text));
}

static void put_waker(struct trace *trace, const char *key, struct wr_named_waker waker)
{
	waker.named_chain = 0;

	uint32_t *text =
		wr_vec_at(&trace->waker_texts, wr_intern(&trace->causes, &waker, sizeof(waker)));

	if (!*text)
		*text = wr_named_waker_text(trace->names, &waker);
	put_text(trace, key, *text);
}

static void put_bound(struct trace *trace, enum wr_bound bound)
{
	if (bound != WR_BOUND_EXACT)
		json_string(json_key(&trace->json, "bound"), wr_bound_name(bound));
}

static char *joined_chain(const struct wr_name_table *names, uint32_t named_chain)
{
	const struct wr_named_chain chain = wr_name_table_chain(names, named_chain);
	line_buffer joined = { 0 };

	for (size_t i = 0; i < chain.count; i++)
		line_add_frame(&joined,
			       wr_name_table_text(
				       names, wr_name_table_frame(names, chain.frames[i])->label),
			       i);
	wr_vec_push(&joined, '\0');
	return joined.data;
}

static void put_chain(struct trace *trace, uint32_t named_chain)
{
	if (!named_chain)
		return;

	char **chain = wr_vec_at(&trace->chains, named_chain);

	if (!*chain)
		*chain = joined_chain(trace->names, named_chain);
	json_string(json_key(&trace->json, "callchain"), *chain);
}

void trace_span(struct trace *trace, const struct wr_wait *span)
{
	struct json *json = begin_slice(trace, wr_is_wait(span->state) ? "wait" : "state",
					wr_state_name(span->state), span->who,
					(struct wr_interval){ span->start, span->end });

	note_track(trace, span->who, true);
	put_bound(trace, span->bound);
	if (span->cpu >= 0)
		json_signed(json_key(json, "cpu"), span->cpu);
	// A run-queue span would repeat all this from the wait before it.
	if (span->state != WR_STATE_RUNQUEUE) {
		put_text(trace, "syscall", span->syscall_name);
		put_waker(trace, "waker", span->waker);
		put_chain(trace, span->named_chain);
	}
	end_with_arguments(json);
}

void trace_call(struct trace *trace, const struct wr_syscall_slice *syscall)
{
	struct json *json =
		begin_slice(trace, "syscall", wr_name_table_text(trace->names, syscall->name),
			    syscall->who, syscall->time);

	note_track(trace, syscall->who, true);
	put_bound(trace, syscall->bound);
	put_text(trace, "path", syscall->path);
	if (syscall->has_result)
		json_signed(json_key(json, "result"), syscall->result);
	end_with_arguments(json);
}

static void put_arrow(struct trace *trace, const char *name, struct wr_who from, uint64_t start,
		      struct wr_who to, uint64_t end)
{
	struct json *json = begin_event(trace, "s", name, name, from, start);

	json_number(json_key(json, "id"), ++trace->arrows);
	json_close(json, '}');
	// A nanosecond later, it lies within the next slice, and not on the edge of two.
	begin_event(trace, "f", name, name, to, end + 1);
	json_number(json_key(json, "id"), trace->arrows);
	json_string(json_key(json, "bp"), "e");
	json_close(json, '}');
}

void trace_wakeup(struct trace *trace, uint64_t time, const struct wr_named_waker *waker,
		  struct wr_who woken)
{
	// Viewers draw an arrow from the end of a slice, so it needs one that ends at its time.
	struct json *json = begin_slice(trace, "wakeup", "wakeup", waker->who,
					(struct wr_interval){ time, time });

	note_track(trace, waker->who, false);
	put_waker(trace, "woken", (struct wr_named_waker){ WR_WAKER_THREAD, .who = woken });
	if (waker->inferred)
		json_bool(json_key(json, "inferred"), true);
	put_chain(trace, waker->named_chain);
	end_with_arguments(json);
	put_arrow(trace, "wakeup", waker->who, time, woken, time);
}

void trace_handover(struct trace *trace, uint64_t time, struct wr_who from, struct wr_who to)
{
	put_arrow(trace, "path", from, wr_minus(time, 1), to, time);
}

static void put_name(struct trace *trace, const char *kind, struct wr_who who)
{
	struct json *json = begin_event(trace, "M", "__metadata", kind, who, 0);

	json_open(json_key(json, "args"), '{');
	json_string(json_key(json, "name"),
		    wr_who_text(trace->names, (struct wr_who){ who.comm, -1, -1 }));
	end_with_arguments(json);
}

void trace_end_recording(struct trace *trace)
{
	struct wr_map named = { 0 };

	wr_vec_each(who, &trace->tracks) {
		const int32_t pid = pid_of(*who);
		const bool has_main = wr_map_get(&trace->places, track_key(pid, pid));

		put_name(trace, "thread_name", *who);
		if (has_main ? who->tid == pid : !wr_map_get(&named, (uint32_t)pid)) {
			put_name(trace, "process_name", *who);
			wr_map_set(&named, (uint32_t)pid, true);
		}
	}
	wr_map_free(&named);
	wr_map_free(&trace->places);
	trace->tracks.count = 0;
	trace->recording++;
}

void trace_end(struct trace *trace)
{
	start(trace);
	json_close(&trace->json, ']');
	json_close(&trace->json, '}');
}

void trace_free(struct trace *trace)
{
	wr_vec_each(chain, &trace->chains)
		free(*chain);
	wr_vec_free(&trace->chains);
	wr_pool_free(&trace->causes);
	wr_vec_free(&trace->waker_texts);
	wr_map_free(&trace->places);
	wr_vec_free(&trace->tracks);
}
