/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Names from a binary's own ELF file.
 *
 * Its full symbol table has every name. A stripped file keeps only the names that it exports. They
 * have a provider of their own, so that a separate debug file can be asked in between.
 */
#include <errno.h>
#include <sys/stat.h>

#include "stacks/symbols/elf_symbols.h"
#include "stacks/symbols/provider.h"
#include "stacks/symbols/short_list.h"

static struct wr_symbol_reading read_symtab(struct wr_symbol_query *query, struct wr_symbols *table)
{
	const struct wr_image *image = wr_binary_image(query->context->binaries, query->binary);

	if (!image)
		return (struct wr_symbol_reading){ query->binary->file.problem };
	if (!wr_image_has_symtab(image))
		return (struct wr_symbol_reading){ WR_PROBLEM_NO_SYMBOLS };
	wr_elf_symbols_read(image, query->kind, table);
	return (struct wr_symbol_reading){ .complete = true };
}

static struct wr_symbol_reading read_exports(struct wr_symbol_query *query,
					     struct wr_symbols *table)
{
	const struct wr_image *image = wr_binary_image(query->context->binaries, query->binary);

	if (image)
		wr_elf_symbols_read(image, query->kind, table);
	return (struct wr_symbol_reading){ query->binary->file.problem };
}

/* Warn, and return false, if there is a --symfs and it is not a folder. */
static bool check_symfs(const struct wr_provider_context *context)
{
	const char *symfs = context->options->symfs;
	struct stat status;

	if (!symfs)
		return true;

	const int problem = stat(symfs, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;

	if (problem)
		wr_warn(context->diag,
			"--symfs %s cannot be used (%s); give a folder that has the binaries under their recorded paths",
			symfs, strerror(problem));
	return !problem;
}

static bool found_any_under_symfs(const struct wr_binaries *binaries)
{
	wr_vec_each(binary, &binaries->all)
		if ((*binary)->file.under_symfs)
			return true;
	return false;
}

static void explain(const struct wr_provider_context *context,
		    const struct wr_provider_failures *failures)
{
	WR_AUTO_SHORT_LIST refused = { 0 }, changed = { 0 }, missing = { 0 };
	// Whoever fills a --symfs chooses what to leave out, so that deserves a note at most.
	bool by_choice = found_any_under_symfs(context->binaries);

	wr_vec_each(failure, &failures->all) {
		const struct wr_wanted_file *wanted = &failure->binary->wanted;

		if (failure->covered || failure->binary->kind != WR_BINARY_FILE ||
		    failure->problem == WR_PROBLEM_NO_SYMBOLS)
			continue;
		if (failure->problem == WR_PROBLEM_WRONG_BUILD_ID) {
			WR_AUTO_FREE char *remark = wr_format(
				"recorded as %s", wr_build_id_text(&wanted->build_id).hex);

			wr_short_list_add(&refused, wanted->path, remark);
		} else if (failure->problem == WR_PROBLEM_CHANGED) {
			wr_short_list_add(&changed, wanted->path, NULL);
		} else {
			wr_short_list_add(&missing, wanted->path,
					  wr_problem_text(failure->problem));
			by_choice &= failure->problem == WR_PROBLEM_NOT_FOUND;
		}
	}
	if (wr_short_list_finish(&refused))
		wr_warn(context->diag,
			"not used, because the build id is not the recorded one: %s; put the recorded files under a folder and pass it as --symfs, or record again",
			refused.text);
	if (wr_short_list_finish(&changed))
		wr_warn(context->diag,
			"not used, because the file has changed or been replaced since it was recorded: %s; put copies of the recorded files under a folder and pass it as --symfs, or record again with --buildid-mmap",
			changed.text);
	if (check_symfs(context) && wr_short_list_finish(&missing))
		(by_choice ? wr_note : wr_warn)(
			context->diag,
			"call chains have no names, and may end early, in %s; put the recorded files under a folder and pass it as --symfs",
			missing.text);
}

const struct wr_provider wr_elf_symtab_provider = {
	.serves = WR_SERVES_ELF,
	.has_variables = true,
	.read = read_symtab,
	.explain = explain,
};

const struct wr_provider wr_elf_exports_provider = {
	.serves = WR_SERVES_ELF,
	.has_variables = true,
	.read = read_exports,
};
