/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a sidecar: a keyword and its values on each line. The text may be anything at all. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "sources/sidecar/sidecar.h"
#include "sources/sidecar/words.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
/** The kernel allows a quota no longer one. */
#define LONGEST_PERIOD WR_SECOND

enum {
	DEEPEST_CHAIN = 128,
};

struct parser {
	struct wr_snapshot *sidecar;
	/** What is left of the line. */
	char *rest;
	/** What is wrong with it, once something is. */
	const char *problem;
	bool has_key, ended;
};

static void fail(struct parser *parser, const char *problem)
{
	parser->problem = parser->problem ? parser->problem : problem;
}

static bool has_more(struct parser *parser)
{
	parser->rest += strspn(parser->rest, BLANKS);
	return *parser->rest && !parser->problem;
}

static char *take_word(struct parser *parser)
{
	if (!has_more(parser)) {
		fail(parser, "a value is missing");
		return strchr(parser->rest, '\0');
	}

	char *word = parser->rest;

	parser->rest += strcspn(word, BLANKS);
	if (*parser->rest)
		*parser->rest++ = '\0';
	return word;
}

static uint64_t take_number(struct parser *parser, int base, uint64_t most)
{
	const char *word = take_word(parser);

	errno = 0;

	const uint64_t number = strtoull(word, NULL, base);

	if (word[strspn(word, base == 16 ? "0123456789abcdefABCDEF" : "0123456789")])
		fail(parser, "a value is not a number");
	else if (errno || number > most)
		fail(parser, "a number is too large");
	return number;
}

static int32_t take_id(struct parser *parser)
{
	return (int32_t)take_number(parser, 10, INT32_MAX);
}

static uint64_t take_time(struct parser *parser)
{
	return take_number(parser, 10, INT64_MAX);
}

static uint64_t take_hex(struct parser *parser)
{
	return take_number(parser, 16, UINT64_MAX);
}

/** The byte that two hex digits stand for, or -1. */
static int byte_at(const char *digits)
{
	if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
		return -1;
	return (int)strtol((const char[]){ digits[0], digits[1], '\0' }, NULL, 16);
}

static const char *take_text(struct parser *parser)
{
	char *word = take_word(parser);
	size_t size = 0;

	if (wr_equal(word, "%"))
		return "";
	for (const char *at = word; *at; at += *at == '%' ? 3 : 1) {
		const int byte = *at == '%' ? byte_at(at + 1) : (uint8_t)*at;

		if (byte <= 0) {
			fail(parser, "a % is not followed by a character's two hex digits");
			break;
		}
		size++;
	}
	for (size_t from = 0, to = 0; to < size; to++) {
		const bool escaped = word[from] == '%';

		word[to] = (char)(escaped ? byte_at(word + from + 1) : word[from]);
		from += escaped ? 3 : 1;
	}
	return wr_snapshot_keep(parser->sidecar, word, size);
}

static void read_key(struct parser *parser)
{
	parser->sidecar->key = take_hex(parser);
	parser->has_key = true;
}

static void read_start(struct parser *parser)
{
	parser->sidecar->start = take_time(parser);
}

static void read_stop(struct parser *parser)
{
	parser->sidecar->stop = take_time(parser);
}

static void read_command(struct parser *parser)
{
	struct wr_snapshot *sidecar = parser->sidecar;

	sidecar->command_pid = take_id(parser);
	sidecar->command.count = 0;
	do
		wr_vec_push(&sidecar->command, take_text(parser));
	while (has_more(parser));
}

static void read_thread(struct parser *parser)
{
	struct wr_snapshot_thread *thread = wr_vec_add(&parser->sidecar->threads);

	thread->pid = take_id(parser);
	thread->tid = take_id(parser);
	thread->time = take_time(parser);

	const char *word = take_word(parser);
	size_t i = 0;

	while (i < WR_COUNT(states) && !wr_equal(word, states[i].word))
		i++;
	if (i < WR_COUNT(states))
		thread->state = states[i].state;
	else
		fail(parser, "the state is none of running, sleep, blocked, stopped and idle");
}

static struct wr_snapshot_thread *last_thread(struct parser *parser)
{
	if (parser->sidecar->threads.count)
		return wr_vec_last(&parser->sidecar->threads);
	fail(parser, "no thread comes before it");
	return NULL;
}

static void read_syscall(struct parser *parser)
{
	struct wr_snapshot_thread *thread = last_thread(parser);

	if (!thread)
		return;
	thread->in_syscall = true;
	thread->syscall = take_id(parser);
	for (size_t i = 0; i < WR_SYSCALL_ARGS; i++)
		thread->args[i] = take_hex(parser);
}

static void read_kernel(struct parser *parser)
{
	struct wr_snapshot_thread *thread = last_thread(parser);

	while (thread && has_more(parser) && thread->kernel.count < DEEPEST_CHAIN)
		wr_vec_push(&thread->kernel, take_text(parser));
}

static void read_user(struct parser *parser)
{
	struct wr_snapshot_thread *thread = last_thread(parser);

	if (!thread)
		return;
	thread->sp = take_hex(parser);
	thread->pc = take_hex(parser);
	if (!has_more(parser))
		return;

	char *digits = take_word(parser);
	size_t size = 0;

	for (int byte; (byte = byte_at(digits + 2 * size)) >= 0;)
		digits[size++] = (char)byte;
	if (digits[2 * size])
		fail(parser, "the stack is not pairs of hex digits");
	thread->stack = (const uint8_t *)wr_snapshot_keep(parser->sidecar, digits, size);
	thread->stack_size = size;
}

static void read_chain(struct parser *parser)
{
	struct wr_snapshot_thread *thread = last_thread(parser);

	if (!thread)
		return;
	thread->unwound = (uint8_t)take_number(parser, 10, WR_CHAIN_END_COUNT);
	while (has_more(parser))
		wr_vec_push(&thread->addresses, take_hex(parser));
}

static void read_polled(struct parser *parser)
{
	struct wr_snapshot_thread *thread = last_thread(parser);

	if (!thread)
		return;
	thread->has_polled = true;
	while (has_more(parser))
		wr_vec_push(&thread->polled, take_id(parser));
}

static void read_process(struct parser *parser)
{
	struct wr_snapshot_process *process = wr_vec_add(&parser->sidecar->processes);

	process->pid = take_id(parser);
	process->time = take_time(parser);
}

static void read_descriptor(struct parser *parser)
{
	if (!parser->sidecar->processes.count) {
		fail(parser, "no process comes before it");
		return;
	}

	struct wr_snapshot_descriptor *descriptor =
		wr_vec_add(&wr_vec_last(&parser->sidecar->processes)->descriptors);

	descriptor->fd = take_id(parser);
	descriptor->closes_on_exec = take_number(parser, 10, 1);
	descriptor->kind = take_text(parser);
	descriptor->name = take_text(parser);
	descriptor->peer = take_text(parser);
	while (has_more(parser))
		wr_vec_push(&descriptor->watched, take_id(parser));
}

static void read_member(struct parser *parser)
{
	struct wr_snapshot_member *member = wr_vec_add(&parser->sidecar->members);

	member->pid = take_id(parser);
	member->from = take_time(parser);
	member->to = take_time(parser);
	member->cgroup = take_text(parser);
}

static void read_quota(struct parser *parser)
{
	struct wr_snapshot_quota *quota = wr_vec_add(&parser->sidecar->quotas);

	quota->cgroup = take_text(parser);
	quota->allowance = take_time(parser);
	quota->period = take_number(parser, 10, LONGEST_PERIOD);
	if (!quota->allowance || !quota->period)
		fail(parser, "a quota or its period is 0");
}

static void read_rise(struct parser *parser)
{
	if (!parser->sidecar->quotas.count) {
		fail(parser, "no quota comes before it");
		return;
	}

	struct wr_snapshot_quota *quota = wr_vec_last(&parser->sidecar->quotas);
	struct wr_quota_rise *rise = wr_vec_add(&quota->rises);

	rise->from = take_time(parser);
	rise->to = take_time(parser);
	rise->periods = take_time(parser);
	rise->time = take_time(parser);
	if (rise->to < rise->from ||
	    (quota->rises.count > 1 && (rise->from < rise[-1].from || rise->to < rise[-1].to)))
		fail(parser, "its times are out of order");
}

static void read_owner(struct parser *parser)
{
	struct wr_snapshot_owner *seen = wr_vec_add(&parser->sidecar->owners);

	seen->waiter = take_id(parser);
	seen->time = take_time(parser);
	seen->owner = take_id(parser);
}

static void read_end(struct parser *parser)
{
	parser->ended = true;
}

/** A later writer may add keywords without a new version, so those not known are passed over. */
static void read_line(struct parser *parser)
{
	static const struct {
		const char *keyword;
		void (*read)(struct parser *parser);
	} kinds[] = {
		{ "recording", read_key },   { "start", read_start },   { "stop", read_stop },
		{ "command", read_command }, { "thread", read_thread }, { "syscall", read_syscall },
		{ "kernel", read_kernel },   { "user", read_user },     { "process", read_process },
		{ "fd", read_descriptor },   { "cgroup", read_member }, { "quota", read_quota },
		{ "throttled", read_rise },  { "owner", read_owner },   { "chain", read_chain },
		{ "polls", read_polled },    { "end", read_end },
	};
	const char *keyword = take_word(parser);

	if (parser->ended)
		fail(parser, "it comes after the end");
	else if (keyword[strspn(keyword, "abcdefghijklmnopqrstuvwxyz-")])
		fail(parser, "it does not start with a keyword");
	for (size_t i = 0; i < WR_COUNT(kinds) && !parser->problem; i++) {
		if (!wr_equal(keyword, kinds[i].keyword))
			continue;
		kinds[i].read(parser);
		if (has_more(parser))
			fail(parser, "it has too many values");
	}
}

static char *without_mark(char *text)
{
	return wr_starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

/** Move to the next line that says anything. False if there is none. */
static bool next_line(struct parser *parser, char **text, size_t *number)
{
	while (**text) {
		char *end = *text + strcspn(*text, "\r\n");

		parser->rest = *text;
		*text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
		*end = '\0';
		++*number;
		if (has_more(parser) && *parser->rest != '#')
			return true;
	}
	return false;
}

struct wr_error *wr_sidecar_parse(struct wr_snapshot *sidecar, char *text, size_t size)
{
	static const char remedy[] = "copy it again as it was written, or remove it";
	struct parser parser = { sidecar };
	size_t line = 0;

	if (strlen(text) != size)
		return wr_error_create("it is not plain text; %s", remedy);
	text = without_mark(text);
	if (!next_line(&parser, &text, &line) || !wr_equal(take_word(&parser), MAGIC))
		return wr_error_create("it does not start with \"" MAGIC "\"; %s", remedy);

	const int32_t version = take_id(&parser);

	if (!parser.problem && version != VERSION)
		return wr_error_create("it has version %" PRId32 " of the format, not %d; use the "
				       "waitreport that wrote it",
				       version, VERSION);
	while (!parser.problem && next_line(&parser, &text, &line))
		read_line(&parser);
	if (parser.problem)
		return wr_error_create("line %zu: %s; %s", line, parser.problem, remedy);
	if (!parser.ended || !parser.has_key)
		return wr_error_create("it has no \"%s\" line; %s",
				       parser.ended ? "recording" : "end", remedy);
	if (sidecar->stop && (!sidecar->start || sidecar->stop < sidecar->start))
		return wr_error_create("it stops before it starts; %s", remedy);
	return NULL;
}

bool wr_is_sidecar(const char *path)
{
	char start[sizeof(BYTE_ORDER_MARK MAGIC)] = "";
	const int fd = wr_open_regular(path);

	if (fd < 0)
		return false;

	const bool was_read = read(fd, start, sizeof(start) - 1) > 0;

	close(fd);
	return was_read && wr_starts_with(without_mark(start), MAGIC);
}
