/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "record/perf/program.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "record/perf/process.h"

/** The command that installs perf on this distribution. The caller frees it. */
static char *install_command(const struct wr_system *system)
{
	static const struct {
		const char *family, *command;
	} families[] = {
		{ "ubuntu", "apt install linux-tools-$(uname -r)" },
		{ "fedora", "dnf install perf" },
		{ "suse", "zypper install perf" },
		{ "arch", "pacman -S perf" },
		{ "alpine", "apk add perf" },
	};
	WR_AUTO_FREE char *release = wr_system_text(system, "/etc/os-release");
	const char *names[] = { wr_value_after(release, "ID="),
				wr_value_after(release, "ID_LIKE=") };

	for (size_t i = 0; i < WR_COUNT(names); i++)
		for (size_t j = 0; names[i] && j < WR_COUNT(families); j++)
			if (memmem(names[i], strcspn(names[i], "\n"), families[j].family,
				   strlen(families[j].family)))
				return wr_format("sudo %s", families[j].command);
	return wr_strdup("sudo apt install linux-perf");
}

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *find_program(const char *name)
{
	const char *folders = getenv("PATH");
	WR_AUTO_FREE char *list = wr_strdup(folders ? folders : "/usr/bin:/bin");

	if (strchr(name, '/'))
		return is_program(name) ? wr_strdup(name) : NULL;
	for (char *rest = list; rest;) {
		const char *folder = strsep(&rest, ":");
		char *path = wr_format("%s/%s", *folder ? folder : ".", name);

		if (is_program(path))
			return path;
		free(path);
	}
	return NULL;
}

/** What `perf record -h` prints, or why it could not be run. */
static char *usage_of(const char *path)
{
	struct wr_perf_process perf = { 0 };
	wr_words words = { 0 };

	wr_words_add(&words, "%s", path);
	wr_words_add(&words, "record");
	wr_words_add(&words, "-h");

	struct wr_error *error = wr_perf_spawn(&perf, &words, false);

	if (!error)
		waitpid(perf.pid, NULL, 0);

	char *text = error ? wr_strdup(error->message) : wr_perf_output(&perf);

	wr_error_free(error);
	wr_perf_close(&perf);
	wr_words_free(&words);
	return text;
}

static bool has_capabilities(const char *path)
{
	return getxattr(path, "security.capability", NULL, 0) > 0;
}

bool wr_perf_is_privileged(void)
{
	WR_AUTO_FREE char *path = find_program("perf");

	return path && has_capabilities(path);
}

struct wr_error *wr_perf_find(struct wr_perf_program *program, const struct wr_system *system,
			      const char *named)
{
	WR_AUTO_FREE char *install = install_command(system);

	program->path = find_program(named ? named : "perf");
	if (!program->path && named)
		return wr_error_create(
			"$PERF is %s, which is no program; correct it, or: unset PERF", named);
	if (!program->path)
		return wr_error_create("perf is not installed; install it with: %s", install);
	program->usage = usage_of(program->path);
	// Some distributions have a script in its place that looks for this kernel's own perf.
	if (!wr_perf_has(program, "--event"))
		return wr_error_create("%s does not work here (%.*s); install perf with: %s",
				       program->path, (int)strcspn(program->usage, "\n"),
				       program->usage, install);
	program->has_capabilities = has_capabilities(program->path);
	return NULL;
}

bool wr_perf_has(const struct wr_perf_program *program, const char *option)
{
	for (const char *at = program->usage; (at = strstr(at, option)); at++)
		if (strchr(" [\n", at[strlen(option)]))
			return true;
	return false;
}

void wr_perf_program_free(struct wr_perf_program *program)
{
	free(program->path);
	free(program->usage);
}
