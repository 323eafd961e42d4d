/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/command.h"

#include <ctype.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/suite.h"

/* The kept result of the format and arguments of the function that it stands in. */
#define FORMATTED(format)                                                                          \
	__extension__({                                                                            \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		char *formatted = keep(wr_vformat(format, args));                                  \
		va_end(args);                                                                      \
		formatted;                                                                         \
	})

static int run_script(char *script)
{
	char *const argv[] = { text("sh"), text("-c"), script, NULL };
	const int create = O_WRONLY | O_CREAT | O_TRUNC;
	posix_spawn_file_actions_t files;
	pid_t child;
	int status;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, ".stdout", create, 0600);
	posix_spawn_file_actions_addopen(&files, STDERR_FILENO, ".stderr", create, 0600);
	ck_assert(posix_spawn(&child, "/bin/sh", &files, NULL, argv, environ) == 0);
	posix_spawn_file_actions_destroy(&files);
	ck_assert(waitpid(child, &status, 0) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct run shell(const char *format, ...)
{
	const char *line = FORMATTED(format);
	const int status = run_script(text("PATH='%s':$PATH; %s", COMMAND_FOLDER, line));
	const struct run run = { status, read_file(".stdout", NULL), read_file(".stderr", NULL) };

	/* A sanitizer exits with 1, which a test may well expect. */
	if (strstr(run.err, "Sanitizer") || strstr(run.err, "runtime error:"))
		fail_at(__FILE__, __LINE__, "%s: %s", line, run.err);
	return run;
}

struct run waitreport(const char *format, ...)
{
	const char *arguments = FORMATTED(format);
	const struct run run = shell("waitreport %s", arguments);

	if (run.status != 0)
		fail_at(__FILE__, __LINE__, "waitreport %s: exit %d: %s", arguments, run.status,
			run.err);
	return run;
}

struct table csv(const char *format, ...)
{
	return parse_csv(waitreport("%s --csv", FORMATTED(format)).out);
}

void skip_all_unless(const char *line, const char *why)
{
	enum {
		SKIPPED = 77
	};

	// NOLINTNEXTLINE(cert-env33-c): the line is the test's own
	if (system(text("{ %s; } >/dev/null 2>&1", line)) == 0)
		return;
	printf("Skipped: %s\n", why);
	exit(SKIPPED);
}

const char *fixture_path(const char *name)
{
	return text("%s/%s", FIXTURES_FOLDER, name);
}

const char *fixture(const char *name)
{
	const char *folder = fixture_path(text("%.*s", (int)strcspn(name, "/"), name));

	return text("--symfs '%s/symfs' --kallsyms '%s/kallsyms' '%s'", folder, folder,
		    fixture_path(name));
}

uint64_t json_number(const char *json, const char *key)
{
	const char *quoted = text("\"%s\":", key);

	assert_contains(json, quoted);
	const char *value = strstr(json, quoted) + strlen(quoted);
	value += strspn(value, " ");
	ck_assert_msg(isdigit((unsigned char)*value), "%s is not a number", key);
	return strtoull(value, NULL, 10);
}

void assert_refused(struct run run, int status, const char *words)
{
	ck_assert_msg(run.status == status, "exit %d: %.999s", run.status, run.err);
	ck_assert_str_eq(run.out, "");
	assert_contains(run.err, words);
}

void save_again(void)
{
	ck_assert_int_eq(shell("cp perf.data again.data && echo >>again.data").status, 0);
}
