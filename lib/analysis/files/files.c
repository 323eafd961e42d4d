/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/files.h"

#include "analysis/common/counting.h"
#include "analysis/files/faults.h"
#include "analysis/files/snapshot.h"
#include "analysis/files/targets.h"

/** All that tells syscalls on one file apart. It has no padding. */
struct context {
	uint32_t group;
	int32_t fd;
	uint32_t syscall_name;
	uint16_t doubtful, confirmed;
	struct wr_named_waker waker;
};

/** The sums of one open file in one context. A file's uses are a list, linked by `next`. */
struct wr_file_use {
	uint32_t context, next;
	struct wr_syscall_sums sums;
	uint64_t bytes, chain_length;
	uint32_t chain;
	/** Its item in the journal, once it has entries. */
	uint32_t item;
	bool has_bytes;
};

static void credit_waker(struct wr_files *files, uint32_t row, struct wr_named_waker waker,
			 uint64_t time)
{
	const struct {
		uint32_t row;
		struct wr_named_waker waker;
	} key = { row, waker };
	uint64_t *total =
		wr_vec_at(&files->waker_times, wr_intern(&files->waker_keys, &key, sizeof(key)));

	*total += time;
	if (*total > files->rows.data[row].waker_time) {
		files->rows.data[row].waker = waker;
		files->rows.data[row].waker_time = *total;
	}
}

static void add_use(struct wr_files *files, const struct wr_file *file,
		    const struct wr_file_use *use, struct wr_target_name name)
{
	const struct context *context = wr_pool_bytes(&files->contexts, use->context);
	const struct wr_file_key key = { context->group, context->fd, context->syscall_name,
					 name.target, file->kind };
	const uint32_t place = wr_intern(&files->keys, &key, sizeof(key)) - 1;
	struct wr_file_row *row = wr_vec_at(&files->rows, place);

	if (use->item)
		wr_journal_resolve(files->journal, use->item, place + 1);
	row->key = key;
	row->family = name.family;
	row->guessed = name.guessed;
	if (file->is_list && (file->crowded || !row->brief.members)) {
		const struct wr_census brief =
			wr_brief_target(files->waits.scope->names, file, name.target);

		if (brief.members > row->brief.members)
			row->brief = brief;
	}
	row->has_bytes |= use->has_bytes;
	row->bytes += use->bytes;
	wr_syscall_sums_merge(&row->sums, &use->sums);
	if (use->chain && use->chain_length >= row->named_chain_length) {
		row->named_chain = wr_scope_named_chain(files->waits.scope, use->chain);
		row->named_chain_length = use->chain_length;
	}
	if (context->waker.kind)
		credit_waker(files, place, context->waker, use->sums.waited);
}

/** A file is gone: name it, and move its sums into the rows. */
static void retire(void *arg, struct wr_file *file)
{
	struct wr_files *files = arg;
	const bool all_doubtful = !files->replay.sees_closes && !file->inherited;
	struct wr_target_name names[2] = { 0 };

	// Without syscall events, it may as well have been opened during the recording.
	file->inherited &= files->waits.scope->contents->syscalls;
	while (file->first_use) {
		const uint32_t number = file->first_use;
		struct wr_file_use *use = &files->uses.data[number];
		const struct context *context = wr_pool_bytes(&files->contexts, use->context);
		const bool doubtful = !context->confirmed &&
				      (context->doubtful || (all_doubtful && context->fd >= 0));

		if (!names[doubtful].target)
			names[doubtful] = wr_name_target(files->waits.scope->names, file, doubtful);
		add_use(files, file, use, names[doubtful]);
		wr_map_set(&files->places, wr_pair(file->id, use->context), 0);
		file->first_use = use->next;
		use->next = files->spare_use;
		files->spare_use = number;
	}
	files->lacks_paths |= file->kind == WR_FILE_REGULAR && !file->name && !file->inherited;
	files->lacks_addresses |= file->socket.protocol && wr_equal(file->socket.protocol, "tcp") &&
				  !file->name && !file->socket.local && !file->socket.remote;
}

static struct wr_file_use *use_of(struct wr_files *files, struct wr_file *file, uint32_t context)
{
	uint32_t number = wr_map_get(&files->places, wr_pair(file->id, context));

	if (wr_likely(number))
		return &files->uses.data[number];
	number = files->spare_use ? files->spare_use : (uint32_t)wr_max(files->uses.count, 1);

	struct wr_file_use *use = wr_vec_at(&files->uses, number);

	files->spare_use = use->next;
	*use = (struct wr_file_use){ context, file->first_use };
	file->first_use = number;
	wr_map_set(&files->places, wr_pair(file->id, context), number);
	return use;
}

/** `use` may be NULL. */
static void add_entry(struct wr_files *files, struct wr_file_use *use,
		      const struct wr_syscall *syscall, const struct wr_syscall_time *time,
		      uint64_t bytes)
{
	const bool is_event = syscall->name && !syscall->glimpsed;
	const uint64_t name = is_event ? wr_scope_text(files->waits.scope, syscall->resumes) : 0;
	const uint64_t wait_bounds =
		time->wait_bounds | (time->has_wait ? 0 : wr_bounds_of(WR_BOUND_AT_LEAST));
	const uint64_t flags =
		(time->counts ? WR_CALL_COUNTS : 0) |
		(time->begins && wr_syscall_outcome(syscall) == WR_FAILED ? WR_CALL_FAILED : 0) |
		(uint64_t)wr_bounds_of(syscall->bound) << WR_CALL_BOUNDS_SHIFT |
		wait_bounds << WR_CALL_WAIT_BOUNDS_SHIFT | name << WR_CALL_NAME_SHIFT;

	if (use && !use->item && wr_journal_is_whole(files->journal)) {
		use->item = wr_journal_next_item(files->journal);
		wr_journal_resolve(files->journal, use->item, 0);
	}
	wr_journal_add(
		files->journal, syscall->thread->id,
		(struct wr_entry){ time->start,
				   time->end,
				   use ? use->item : 0,
				   { flags,
				     time->waited ? time->end - time->start - time->waited + 1 : 0,
				     bytes } });
}

/** Add a call, or the part of it that is shown, to the sums of what it was about. */
static struct wr_file_use *add_call(struct wr_files *files, const struct wr_syscall *syscall,
				    uint32_t syscall_name, struct wr_subject subject,
				    struct wr_syscall_time time)
{
	struct context context = { wr_syscall_waits_group(&files->waits, syscall), subject.fd,
				   syscall_name, subject.doubtful, subject.confirmed };

	time.waker.chain = 0;
	if (time.waker.kind)
		context.waker = wr_scope_waker(files->waits.scope, &time.waker);

	struct wr_file_use *use =
		use_of(files, subject.file, wr_intern(&files->contexts, &context, sizeof(context)));
	const enum wr_outcome outcome = wr_syscall_outcome(syscall);
	const uint64_t bytes = time.begins && subject.returns_bytes && outcome == WR_SUCCEEDED &&
					       syscall->result > 0
				       ? (uint64_t)syscall->result
				       : 0;

	wr_syscall_sums_add(&use->sums, syscall, outcome, &time, false);
	use->has_bytes |= subject.returns_bytes && syscall->has_result;
	use->bytes += bytes;
	if (files->journal)
		add_entry(files, use, syscall, &time, bytes);
	if (syscall->chain && time.end - time.start >= use->chain_length) {
		use->chain = syscall->chain;
		use->chain_length = time.end - time.start;
	}
	return use;
}

static void add_syscall(void *arg, const struct wr_syscall *syscall)
{
	struct wr_files *files = arg;
	const struct wr_subject subject = wr_replay_syscall(&files->replay, syscall);
	struct wr_syscall_time time;

	if (!wr_syscall_waits_take(&files->waits, syscall, &time))
		return;
	if (!subject.file) {
		if (files->journal)
			add_entry(files, NULL, syscall, &time, 0);
		return;
	}
	files->glimpses += syscall->glimpsed;
	add_call(files, syscall, wr_scope_text(files->waits.scope, syscall->resumes), subject,
		 time);
}

/** The one file that stands for a fault's target. It lasts until the recording is collected. */
static struct wr_file *faulted_file(struct wr_files *files, struct wr_fault_target target)
{
	struct wr_open_files *open = &files->replay.files;
	const uint32_t id = wr_map_get(&files->faulted, target.text);

	if (id)
		return open->all.data[id - 1];

	struct wr_file *file = wr_file_create(open, target.kind);

	file->name = target.text;
	wr_map_set(&files->faulted, target.text, file->id);
	return file;
}

/** A sleep in a page fault counts as a call, together with its time in the run queue. */
static void add_fault(struct wr_files *files, const struct wr_span *span,
		      struct wr_fault_target target)
{
	struct wr_scope *scope = files->waits.scope;
	const bool joins = wr_span_joins_wait(span);
	struct wr_interval shown;

	if (!joins)
		files->fault_length = 0;
	if (!wr_scope_shows_span(scope, span, &shown))
		return;

	const uint64_t length = shown.end - shown.start;
	const struct wr_syscall call = { span->thread, .bound = span->bound, .comm = span->comm,
					 .chain = span->chain };
	const struct wr_syscall_time time = {
		shown.start,
		shown.end,
		length,
		.queued = wr_is_runnable(span->state) ? length : 0,
		.wait_bounds = wr_bounds_of(span->bound),
		.has_wait = true,
		.begins = true,
		.counts = !files->fault_length,
		.waker = span->waker,
	};
	struct wr_file_use *use =
		add_call(files, &call, wr_name_table_add_text(scope->names, "page fault"),
			 (struct wr_subject){ faulted_file(files, target), -1 }, time);

	files->fault_length += length;
	use->sums.stats.max = wr_max(use->sums.stats.max, files->fault_length);
	files->lacks_faulted_files |= target.is_unknown;
}

static void add_span(void *arg, const struct wr_span *span)
{
	struct wr_files *files = arg;
	const struct wr_fault_target fault = wr_fault_target_of(files->waits.scope, span);

	wr_syscall_waits_add(&files->waits, span);
	wr_replay_span(&files->replay, span);
	if (wr_unlikely(fault.text))
		add_fault(files, span, fault);
}

static void add_event(void *arg, const struct wr_event *event, const struct wr_thread *thread)
{
	wr_replay_event(&((struct wr_files *)arg)->replay, event, thread);
}

static void end_thread(void *arg, const struct wr_thread *thread)
{
	wr_replay_thread_end(&((struct wr_files *)arg)->replay, thread);
}

void wr_files_attach(struct wr_files *files, struct wr_scope *scope)
{
	const unsigned int wants = wr_syscall_waits_attach(&files->waits, scope) | WR_WANT_CHAINS |
				   WR_WANT_SYSCALL_CHAINS | WR_WANT_WAKERS | WR_WANT_FAULTS;

	files->waits.takes_glimpses = true;
	files->lacks_paths = files->lacks_addresses = files->lacks_faulted_files = false;
	files->glimpses = 0;
	files->replay.files.retire = retire;
	files->replay.files.arg = files;
	wr_replay_init(&files->replay, scope);
	if (scope->description->snapshot)
		wr_replay_seed_snapshot(&files->replay, scope->description->snapshot);
	wr_timeline_add_sink(scope->timeline,
			     (struct wr_sink){ files, wants, .span = add_span,
					       .syscall = add_syscall, .glimpse = add_syscall,
					       .thread_end = end_thread, .event = add_event,
					       .events = WR_REPLAY_EVENTS });
}

static void forget_recording(struct wr_files *files)
{
	wr_replay_free(&files->replay);
	wr_vec_free(&files->uses);
	wr_pool_free(&files->contexts);
	wr_map_free(&files->places);
	wr_map_free(&files->faulted);
	files->spare_use = 0;
}

void wr_files_collect(struct wr_files *files)
{
	wr_open_files_retire(&files->replay.files);
	wr_syscall_waits_collect(&files->waits);
	forget_recording(files);
}

static int largest_first(const void *left, const void *right)
{
	const struct wr_file_row *a = left, *b = right;
	const int order = wr_compare(b->sums.stats.total, a->sums.stats.total);

	return order ? order : memcmp(&a->key, &b->key, sizeof(a->key));
}

void wr_files_sort(struct wr_files *files)
{
	wr_vec_sort(&files->rows, largest_first);
}

void wr_files_free(struct wr_files *files)
{
	forget_recording(files);
	wr_syscall_waits_free(&files->waits);
	wr_vec_free(&files->rows);
	wr_vec_free(&files->waker_times);
	wr_pool_free(&files->keys);
	wr_pool_free(&files->waker_keys);
}

static void merge_row(struct wr_file_row *into, const struct wr_file_row *from)
{
	wr_syscall_sums_merge(&into->sums, &from->sums);
	into->bytes += from->bytes;
	into->has_bytes |= from->has_bytes;
	// Only each row's first waker is known, so this is the least that it can have ended.
	if (!memcmp(&into->waker, &from->waker, sizeof(from->waker)))
		into->waker_time += from->waker_time;
}

void wr_files_brief_rows(const struct wr_files *files, wr_file_rows *ret)
{
	struct wr_pool keys = { 0 };
	WR_VEC(size_t) places = { 0 };

	wr_vec_each(each, &files->rows) {
		struct wr_file_row row = *each;

		if (row.brief.text) {
			row.key.target = row.brief.text;

			const uint32_t number = wr_intern(&keys, &row.key, sizeof(row.key));

			if (number <= places.count) {
				merge_row(&ret->data[places.data[number - 1]], &row);
				continue;
			}
			wr_vec_push(&places, ret->count);
		}
		wr_vec_push(ret, row);
	}
	if (places.count)
		wr_vec_sort(ret, largest_first);
	wr_pool_free(&keys);
	wr_vec_free(&places);
}

static int largest_family_first(const void *left, const void *right)
{
	const struct wr_file_family *a = left, *b = right;
	const int order = wr_compare(b->sums.stats.total, a->sums.stats.total);

	return order ? order : memcmp(a, b, 3 * sizeof(uint32_t));
}

void wr_files_families(const struct wr_files *files, const wr_file_rows *rows, size_t first,
		       wr_file_families *ret)
{
	struct wr_pool keys = { 0 };

	for (size_t i = first; i < rows->count; i++) {
		const struct wr_file_row *row = &rows->data[i];
		const uint32_t key[] = { files->waits.groups.data[row->key.group].who.comm,
					 row->key.syscall_name, row->family };
		struct wr_file_family *family =
			wr_vec_at(ret, wr_intern(&keys, key, sizeof(key)) - 1);

		family->comm = key[0];
		family->syscall_name = key[1];
		family->family = key[2];
		family->rows++;
		family->bytes += row->bytes;
		family->has_bytes |= row->has_bytes;
		wr_syscall_sums_merge(&family->sums, &row->sums);
	}
	wr_pool_free(&keys);
	wr_vec_sort(ret, largest_family_first);
}
