/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The wr_query functions. Whatever allocates runs under a guard, and so takes one struct. */
#include "api/query.h"

#include "analysis/views.h"
#include "api/options.h"
#include "api/settings.h"
#include "session/log.h"

struct wr_query {
	struct wr_named_settings settings;
	struct wr_session session;
	struct wr_log log;
	/** It has been run; or memory ran out while it was set up, so that it cannot be. */
	bool is_spent;
	const struct wr_view *view, *variant;
	void *state;
	bool has_result;
};

/** The arguments of any one call. */
struct query_call {
	struct wr_query *query;
	const char *name, *value;
	int fd;
	const struct wr_options *options;
	const struct wr_table *table;
	wr_row_fn *fn;
	void *arg;
};

const char *wr_view_name(size_t index)
{
	for (size_t i = 0; wr_views[i]; i++)
		if (i == index)
			return wr_views[i]->name;
	return NULL;
}

static struct wr_error *create(void *arg)
{
	struct query_call *call = arg;
	const struct wr_options *options = call->options;
	const char *const paths[][2] = { { "symfs", options->symfs },
					 { "kallsyms", options->kallsyms },
					 { "vmlinux", options->vmlinux } };
	struct wr_query *query = call->query = wr_new(struct wr_query);
	struct wr_error *error = NULL;

	wr_session_init(&query->session, &query->settings.values);
	query->log = (struct wr_log){ options->log, options->log_arg };
	for (size_t i = 0; i < WR_COUNT(paths) && !error; i++)
		if (paths[i][1])
			error = wr_settings_set(&query->settings, paths[i][0], paths[i][1]);
	return error;
}

struct wr_error *wr_query_create(const struct wr_options *options, struct wr_query **ret)
{
	struct wr_options known;
	struct query_call call = { .options = &known };
	struct wr_error *error = wr_options_read(options, &known);

	if (!error)
		error = wr_guard(create, &call);
	if (error)
		wr_query_free(call.query);
	*ret = error ? NULL : call.query;
	return error;
}

void wr_query_free(struct wr_query *query)
{
	if (!query)
		return;
	wr_view_free(query->variant, query->state);
	wr_session_free(&query->session);
	wr_settings_free(&query->settings);
	free(query);
}

/** Take one of the steps that are possible only until the query has been run. */
static struct wr_error *take_step(struct wr_error *(*step)(void *arg), struct query_call call)
{
	if (call.query->is_spent)
		return wr_error_create("the query has been used up; create another");

	struct wr_error *error = wr_guard(step, &call);

	call.query->is_spent |= error == &wr_error_no_memory;
	wr_log_flush(&call.query->log, &call.query->session.reading.diag);
	return error;
}

static struct wr_error *set(void *arg)
{
	const struct query_call *call = arg;
	struct wr_named_settings *settings = &call->query->settings;
	const size_t runs = settings->values.runs.count;
	struct wr_error *error = wr_settings_set(settings, call->name, call->value);

	// "before" and "after" name an input.
	if (settings->values.runs.count > runs)
		wr_session_add_path(&call->query->session, call->value);
	return error;
}

struct wr_error *wr_query_set(struct wr_query *query, const char *name, const char *value)
{
	return take_step(set, (struct query_call){ query, name, value });
}

static struct wr_error *add_input(void *arg)
{
	const struct query_call *call = arg;

	if (call->name)
		wr_session_add_path(&call->query->session, call->name);
	else if (call->fd >= 0)
		wr_session_add_fd(&call->query->session, call->fd);
	else
		return wr_error_create("an input needs a path or an open descriptor");
	return NULL;
}

struct wr_error *wr_query_add_path(struct wr_query *query, const char *path)
{
	return take_step(add_input, (struct query_call){ query, path, .fd = -1 });
}

struct wr_error *wr_query_add_fd(struct wr_query *query, int fd)
{
	return take_step(add_input, (struct query_call){ query, .fd = fd });
}

/** Repeated runs take the place of all other inputs, and each side needs one. */
static struct wr_error *check_runs(const struct wr_query *query)
{
	const struct wr_settings *settings = &query->settings.values;
	size_t before = 0;

	if (query->session.inputs.count != settings->runs.count)
		return wr_error_create("with --before or --after, every recording needs a side; "
				       "put each right after one of the two");
	wr_vec_each(run, &settings->runs)
		before += run->side == WR_BEFORE;
	if (!before || before == settings->runs.count)
		return wr_error_create("there is nothing to compare with; give --%s too",
				       before ? "after" : "before");
	return NULL;
}

struct wr_error *wr_query_check(const struct wr_query *query, const struct wr_view *view)
{
	const struct wr_session *session = &query->session;
	const bool has_runs = query->settings.values.runs.count;
	struct wr_error *error = wr_settings_check(&query->settings, view);

	if (!error && has_runs)
		error = check_runs(query);
	if (error)
		return error;
	if (!session->inputs.count)
		return wr_error_create("the query has no recording; add a path or a descriptor");
	if (view->inputs && !has_runs && session->inputs.count != view->inputs)
		return wr_error_create("%s takes %zu recordings, not %zu", view->name, view->inputs,
				       session->inputs.count);
	wr_vec_each(input, &session->inputs)
		for (const struct wr_session_input *other = session->inputs.data;
		     input->fd >= 0 && other < input; other++)
			if (other->fd == input->fd)
				return wr_error_create("%s can be read only once", input->name);
	return NULL;
}

/** With syscall events alone there are no waits for the default view to show. */
static const struct wr_view *default_view(struct wr_session *session)
{
	const struct wr_contents *contents = wr_session_peek(session);

	if (!contents || wr_has_waits(contents) || !contents->syscalls)
		return wr_views[0];
	wr_note(&session->reading.diag,
		"%s has syscalls but no waits, so this is the syscalls view",
		session->reading.name);
	return &wr_syscalls_view;
}

static struct wr_error *put_rows(void *arg)
{
	const struct query_call *call = arg;
	struct wr_query *query = call->query;

	wr_table_rows(call->table, query->state, &query->session.reading.names, call->fn,
		      call->arg);
	return NULL;
}

/** A run that is given twice would make the runs seem to agree better than they do. */
static void drop_twin_runs(struct wr_query *query)
{
	struct wr_settings *settings = &query->settings.values;
	size_t kept = 0;

	wr_session_group(&query->session, true);
	for (size_t i = 0; i < settings->runs.count; i++)
		if (!query->session.inputs.data[i].is_twin)
			settings->runs.data[kept++] = settings->runs.data[i];
	settings->runs.count = kept;
}

static struct wr_error *run(void *arg)
{
	struct query_call *call = arg;
	struct wr_query *query = call->query;
	struct wr_session *session = &query->session;
	const struct wr_view *view = call->name ? wr_view_named(call->name) : wr_views[0];
	struct wr_error *error =
		view ? wr_query_check(query, view)
		     : wr_error_create("there is no view called '%s'; wr_view_name() lists them",
				       call->name);

	if (error)
		return error;
	query->is_spent = true;
	if (query->settings.values.runs.count)
		drop_twin_runs(query);
	query->view = call->name ? view : default_view(session);
	query->variant = wr_view_variant(query->view, &query->settings.values);
	query->state = wr_view_start(query->variant, &query->settings.values);
	session->reading.stream.take = call->fn;
	session->reading.stream.arg = call->arg;
	error = wr_session_read(session, query->variant, query->state);
	query->has_result = !error && !session->stopped;
	call->table = &query->variant->tables[0];
	return query->has_result && call->table->put_rows && call->fn ? put_rows(call) : error;
}

struct wr_error *wr_query_run(struct wr_query *query, const char *view, wr_row_fn *fn, void *arg)
{
	return take_step(run, (struct query_call){ query, view, .fn = fn, .arg = arg });
}

struct wr_error *wr_query_run_own(struct wr_query *query, const struct wr_view *view, void *state)
{
	struct wr_error *error = wr_session_read(&query->session, view, state);

	query->is_spent = true;
	wr_log_flush(&query->log, &query->session.reading.diag);
	return error;
}

const struct wr_table *wr_query_table(const struct wr_query *query, const char *name)
{
	const struct wr_table *table =
		query->has_result ? wr_view_table(query->variant, name) : NULL;

	return table && !table->internal ? table : NULL;
}

struct wr_error *wr_query_rows(struct wr_query *query, const char *table, wr_row_fn *fn, void *arg)
{
	struct query_call call = { query, .table = wr_query_table(query, table), .fn = fn,
				   .arg = arg };

	if (!query->has_result)
		return wr_error_create("the query has no result; run it to its end first");
	if (!call.table)
		return wr_error_create("%s has no table called '%s'", query->view->name, table);
	if (!call.table->put_rows)
		return wr_error_create("the rows of %s are not kept; take them from wr_query_run()",
				       query->view->name);
	return wr_guard(put_rows, &call);
}

struct wr_settings *wr_query_settings(struct wr_query *query)
{
	return &query->settings.values;
}

struct wr_session *wr_query_session(struct wr_query *query)
{
	return &query->session;
}

const struct wr_view *wr_query_view(const struct wr_query *query)
{
	return query->view;
}

void *wr_query_result(const struct wr_query *query)
{
	return query->has_result ? query->state : NULL;
}
