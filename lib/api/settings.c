/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "api/settings.h"

#include "base/name_list.h"
#include "base/parse.h"

/** Whether a text starts with a bracket that is closed again, which that of `operator<` is not. */
static bool opens_bracket(const char *text)
{
	return (*text == '<' && strchr(text, '>')) || (*text == '(' && strchr(text, ')'));
}

/** The next item of a list, or NULL. A comma in brackets or after a backslash is kept. */
static const char *next_spaced_item(struct wr_named_settings *settings, const char **list)
{
	const char *at = *list;
	size_t size = 0, depth = 0;

	if (!at)
		return NULL;

	WR_AUTO_FREE char *item = wr_strdup(at);

	for (; *at && (*at != ',' || depth); at++) {
		depth += opens_bracket(at);
		depth -= depth && (*at == '>' || *at == ')');
		at += at[0] == '\\' && at[1] == ',';
		item[size++] = *at;
	}
	*list = *at ? at + 1 : NULL;
	return wr_pool_text(&settings->texts, wr_intern(&settings->texts, item, size));
}

static const char *trim(struct wr_named_settings *settings, const char *item)
{
	static const char spaces[] = " \t\r\n";
	const char *start = item + strspn(item, spaces);
	size_t size = strlen(start);

	while (size && strchr(spaces, start[size - 1]))
		size--;
	return wr_pool_text(&settings->texts, wr_intern(&settings->texts, start, size));
}

/** The same without the spaces around it. */
static const char *next_item(struct wr_named_settings *settings, const char **list)
{
	const char *item = next_spaced_item(settings, list);

	return item ? trim(settings, item) : NULL;
}

static const char *add_ids(struct wr_named_settings *settings, const char *list,
			   __typeof__(settings->values.filter.pids) *ids)
{
	uint64_t id;

	for (const char *item; (item = next_item(settings, &list));) {
		if (!wr_parse_count(item, INT32_MAX, &id))
			return "numbers with commas between, such as 1234,1240";
		wr_vec_push(ids, (int32_t)id);
	}
	return NULL;
}

static const char *add_pids(struct wr_named_settings *settings, const char *value)
{
	return add_ids(settings, value, &settings->values.filter.pids);
}

static const char *add_tids(struct wr_named_settings *settings, const char *value)
{
	return add_ids(settings, value, &settings->values.filter.tids);
}

static const char *add_names(struct wr_named_settings *settings, const char *list,
			     wr_wanted_names *names)
{
	const size_t before = names->count;

	for (const char *rest = list, *item; (item = next_spaced_item(settings, &rest));) {
		const char *text = trim(settings, item);

		if (*text)
			wr_vec_push(names, (struct wr_wanted_name){ text, item, list });
	}
	// A name may be nothing but spaces and commas.
	if (names->count == before)
		wr_vec_push(names, (struct wr_wanted_name){ list, list, list });
	return *list ? NULL : "a name";
}

static const char *add_comms(struct wr_named_settings *settings, const char *value)
{
	return add_names(settings, value, &settings->values.filter.comms);
}

static const char *add_focus(struct wr_named_settings *settings, const char *value)
{
	return add_names(settings, value, &settings->values.filter.focus);
}

static const char *add_ignore(struct wr_named_settings *settings, const char *value)
{
	return add_names(settings, value, &settings->values.filter.ignore);
}

static const char *add_states(struct wr_named_settings *settings, const char *list)
{
	for (const char *item; (item = next_item(settings, &list));) {
		unsigned int state = 0;

		while (state < WR_STATE_COUNT && !wr_equal(item, wr_state_name(state)))
			state++;
		if (state == WR_STATE_COUNT)
			return "some of running, sleep, blocked, iowait, stopped, idle, waiting, "
			       "runqueue, preempted and unknown";
		settings->values.filter.states |= 1U << state;
	}
	return NULL;
}

/** Seconds in the recording's clock; after a +, time since its start. "" is no moment. */
static bool parse_moment(const char *text, struct wr_moment *ret)
{
	*ret = (struct wr_moment){ .given = *text, .relative = *text == '+' };
	text += ret->relative;
	return !ret->given || wr_parse_seconds(text, &ret->ns) ||
	       (ret->relative && wr_parse_duration(text, &ret->ns));
}

static const char *set_time(struct wr_named_settings *settings, const char *list)
{
	struct wr_moment *from = &settings->values.filter.from, *to = &settings->values.filter.to;
	const char *start = next_item(settings, &list), *stop = next_item(settings, &list);

	if (list || !parse_moment(start, from) || !parse_moment(stop ? stop : "", to))
		return "START,STOP in seconds of the recording's clock (52.5,53), or since its "
		       "start (+0.5,+750ms); either may be empty";
	if (from->given && to->given && from->relative == to->relative && to->ns < from->ns)
		return "a start that is before the stop";
	return NULL;
}

static const char a_duration[] = "a time with its unit, such as 500us, 1ms or 2.5s";

static const char *set_min_wait(struct wr_named_settings *settings, const char *value)
{
	return wr_parse_duration(value, &settings->values.filter.min_wait) ? NULL : a_duration;
}

static const char *set_max_wait(struct wr_named_settings *settings, const char *value)
{
	settings->values.filter.has_max_wait = true;
	return wr_parse_duration(value, &settings->values.filter.max_wait) ? NULL : a_duration;
}

static const char *set_grouping(struct wr_named_settings *settings, const char *value)
{
	static const char *const words[] = { "thread", "process", "name" };

	settings->values.grouping =
		(enum wr_grouping)wr_parse_choice(value, words, WR_COUNT(words));
	settings->values.grouping_given = true;
	return settings->values.grouping < WR_COUNT(words) ? NULL : "thread, process or name";
}

static const char *set_slowest(struct wr_named_settings *settings, const char *value)
{
	return wr_parse_count(value, INT32_MAX, &settings->values.slowest) &&
			       settings->values.slowest
		       ? NULL
		       : "a number from 1 up";
}

static bool parse_limit(const char *text, bool (*parse_amount)(const char *text, uint64_t *ret),
			struct wr_limit *limit)
{
	const bool is_percent = wr_ends_with(text, "%");

	limit->has_percent |= is_percent;
	limit->has_amount |= !is_percent;
	return is_percent ? wr_parse_percent(text, &limit->percent)
			  : parse_amount(text, &limit->amount);
}

static const char *set_fail_over(struct wr_named_settings *settings, const char *value)
{
	return parse_limit(value, wr_parse_duration, &settings->values.time_limit)
		       ? NULL
		       : "a percentage such as 10%, or a time such as 50ms";
}

static bool parse_waits(const char *text, uint64_t *ret)
{
	return wr_parse_count(text, INT64_MAX, ret);
}

static const char *set_fail_over_count(struct wr_named_settings *settings, const char *value)
{
	return parse_limit(value, parse_waits, &settings->values.count_limit)
		       ? NULL
		       : "a percentage such as 10%, or a number of waits such as 20";
}

static const char *add_run(struct wr_named_settings *settings, enum wr_side side, const char *path)
{
	wr_vec_push(&settings->values.runs, (struct wr_given_run){ side, path });
	// Without this, a forgotten file would make the next option the name of one.
	return *path && !wr_starts_with(path, "--") ? NULL : "a recording";
}

static const char *add_before(struct wr_named_settings *settings, const char *value)
{
	return add_run(settings, WR_BEFORE, value);
}

static const char *add_after(struct wr_named_settings *settings, const char *value)
{
	return add_run(settings, WR_AFTER, value);
}

static const struct setting {
	const char *name;
	/** Gives NULL, or what the value should have been. The value lives as long as the settings.
	 */
	const char *(*parse)(struct wr_named_settings *settings, const char *value);
	/** Without a parser, it sets this member of `struct wr_settings`: a flag, or a path. */
	size_t member;
	bool is_path;
	/** Only the views that name it take it. */
	bool is_particular;
} table[] = {
#define FLAG(name) .member = offsetof(struct wr_settings, name)
#define PATH(name) .member = offsetof(struct wr_settings, symbols.name), .is_path = true
	{ "by", set_grouping, .is_particular = true },
	{ "wakers", FLAG(wakers), .is_particular = true },
	{ "wall", FLAG(wall), .is_particular = true },
	{ "histogram", FLAG(histogram), .is_particular = true },
	{ "asleep", FLAG(asleep), .is_particular = true },
	{ "slowest", set_slowest, .is_particular = true },
	{ "each", FLAG(each), .is_particular = true },
	{ "subsystems", FLAG(subsystems), .is_particular = true },
	{ "fail-over", set_fail_over, .is_particular = true },
	{ "fail-over-count", set_fail_over_count, .is_particular = true },
	{ "before", add_before, .is_particular = true },
	{ "after", add_after, .is_particular = true },
	{ "ns", FLAG(exact_times) },
	{ "all", FLAG(filter.all) },
	{ "pid", add_pids },
	{ "tid", add_tids },
	{ "comm", add_comms },
	{ "state", add_states },
	{ "time", set_time },
	{ "min-wait", set_min_wait },
	{ "max-wait", set_max_wait },
	{ "focus", add_focus },
	{ "ignore", add_ignore },
	{ "symfs", PATH(symfs) },
	{ "kallsyms", PATH(kallsyms) },
	{ "vmlinux", PATH(vmlinux) },
	{ "buildid-dir", PATH(buildid_dir) },
	{ "inline", FLAG(symbols.inlines) },
	{ "lines", FLAG(symbols.lines) },
	{ "no-demangle", FLAG(symbols.mangled) },
};

/** A value that is refused leaves the settings as they were. */
static struct wr_error *parse(struct wr_named_settings *settings, const struct setting *setting,
			      const char *value)
{
	struct wr_named_settings trial = { 0 };
	const char *wanted = setting->parse(&trial, value);

	wr_settings_free(&trial);
	if (!wanted)
		wanted = setting->parse(settings, value);
	return wanted ? wr_error_create("--%s takes %s, not '%s'", setting->name, wanted, value)
		      : NULL;
}

struct wr_error *wr_settings_set(struct wr_named_settings *settings, const char *name,
				 const char *value)
{
	const struct setting *setting = table;
	struct wr_error *error = NULL;

	while (!wr_equal(setting->name, name))
		if (++setting == table + WR_COUNT(table))
			return wr_error_create("there is no setting called '%s'; they are the long "
					       "options of waitreport, without the dashes",
					       name);
	if ((setting->parse || setting->is_path) != (value != NULL))
		return wr_error_create("--%s %s value", name, value ? "takes no" : "needs a");

	void *member = (char *)&settings->values + setting->member;

	if (value)
		value = wr_pool_text(&settings->texts, wr_intern_text(&settings->texts, value));
	if (setting->parse)
		error = parse(settings, setting, value);
	else if (setting->is_path)
		*(const char **)member = value;
	else
		*(bool *)member = true;
	if (!error && setting->is_particular)
		wr_vec_push(&settings->particular, setting->name);
	return error;
}

struct wr_error *wr_settings_check(const struct wr_named_settings *settings,
				   const struct wr_view *view)
{
	const struct wr_settings *values = &settings->values;

	wr_vec_each(name, &settings->particular)
		if (!view->takes || !wr_name_in(*name, view->takes))
			return wr_error_create("--%s is not an option of %s; leave it out", *name,
					       view->name);
	if ((values->each || values->slowest) && (values->subsystems || values->grouping_given))
		return wr_error_create("--%s lists single calls and --%s sums them; give only one",
				       values->each ? "each" : "slowest",
				       values->subsystems ? "subsystems" : "by");
	if (values->filter.has_max_wait && values->filter.max_wait < values->filter.min_wait)
		return wr_error_create(
			"--max-wait is less than --min-wait, so nothing would be shown");
	return NULL;
}

void wr_settings_free(struct wr_named_settings *settings)
{
	struct wr_filter *filter = &settings->values.filter;

	wr_vec_free(&filter->pids);
	wr_vec_free(&filter->tids);
	wr_vec_free(&filter->comms);
	wr_vec_free(&filter->focus);
	wr_vec_free(&filter->ignore);
	wr_vec_free(&settings->values.runs);
	wr_pool_free(&settings->texts);
	wr_vec_free(&settings->particular);
}
