/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The provider interface: made-up providers behind the real lookup and namer, and the real ones. */
#include "elf-writer.h"
#include "stacks/symbols/namer.h"
#include "stacks/symbols/providers/list.h"

static struct wr_diag diag;
static struct wr_binaries binaries;
static struct wr_lookup lookup;
static struct wr_namer namer;
/** What the made-up providers were asked, in order. */
static const char *asked = "";

static void note_asked(const char *what)
{
	asked = text("%s%s%s", asked, *asked ? " " : "", what);
}

static void use(struct wr_provider_list providers)
{
	wr_binaries_init(&binaries, &machine, &options);
	lookup = (struct wr_lookup){ { &options, &binaries, NULL, &diag }, providers };
	namer = (struct wr_namer){ &lookup };
}

#define USE(...)                                                                                   \
	static const struct wr_provider *const chosen[] = { __VA_ARGS__ };                         \
	use((struct wr_provider_list){ chosen, WR_COUNT(chosen) })

static void finish(void)
{
	wr_namer_deinit(&namer);
	wr_lookup_deinit(&lookup);
	wr_binaries_deinit(&binaries);
	wr_diag_free(&diag);
}

static struct wr_binary *binary_of(enum wr_binary_kind kind, const char *path)
{
	return wr_binaries_get(&binaries, kind, &(struct wr_mapping){ .path = path });
}

/* JIT code needs no file, because its offsets are its addresses. */
static struct wr_binary *jit(const char *path)
{
	return binary_of(WR_BINARY_JIT, path);
}

static const char *function_at(struct wr_binary *binary, uint64_t offset)
{
	return wr_name_site(&namer, wr_binaries_site(&binaries, binary, offset)).frames->function;
}

static void tell_failures(const struct wr_provider_context *context,
			  const struct wr_provider_failures *failures)
{
	wr_vec_each(failure, &failures->all)
		note_asked(text("<%s: %s%s>", failure->binary->wanted.path,
				wr_problem_text(failure->problem),
				failure->covered ? ", covered" : ""));
}

static struct wr_symbol_reading read_some(struct wr_symbol_query *query, struct wr_symbols *table)
{
	note_asked("some");
	wr_vec_push(&table->all,
		    (struct wr_symbol){ 0x300, "_Z5plainv@1", 16, .binding = WR_BINDING_VERBATIM });
	wr_vec_push(&table->all, (struct wr_symbol){ 0x200, "_Z4somev@V1", 16 });
	return (struct wr_symbol_reading){ 0 };
}

static struct wr_symbol_reading read_all(struct wr_symbol_query *query, struct wr_symbols *table)
{
	note_asked(query->kind == WR_FUNCTIONS ? "all" : "all-variables");
	wr_vec_push(&table->all, (struct wr_symbol){ 0x100, "all", 16 });
	return (struct wr_symbol_reading){ .complete = true };
}

static struct wr_symbol_reading read_nothing(struct wr_symbol_query *query,
					     struct wr_symbols *table)
{
	return (struct wr_symbol_reading){ 0 };
}

static struct wr_symbol_reading refuse(struct wr_symbol_query *query, struct wr_symbols *table)
{
	return (struct wr_symbol_reading){ WR_PROBLEM_UNREADABLE };
}

static struct wr_symbol_reading keep_name(struct wr_symbol_query *query, struct wr_symbols *table)
{
	query->kept = wr_format("in %s", query->binary->wanted.path);
	return (struct wr_symbol_reading){ 0 };
}

static struct wr_symbol_name find_kept(struct wr_symbol_query *query, uint64_t address)
{
	return (struct wr_symbol_name){ address < 0x1000 ? query->kept : NULL };
}

static void release_name(void *kept)
{
	note_asked("release");
	free(kept);
}

static struct wr_symbol_name find_nothing(struct wr_symbol_query *query, uint64_t address)
{
	return (struct wr_symbol_name){ .problem = WR_PROBLEM_HIDDEN };
}

#define JIT WR_SERVES(WR_BINARY_JIT)

static const struct wr_provider some = { JIT, .read = read_some };
static const struct wr_provider all = { JIT, .has_variables = true, .read = read_all };
static const struct wr_provider for_files = { WR_SERVES_ELF, .read = read_all };
static const struct wr_provider empty = { JIT, .read = read_nothing, .explain = tell_failures };
static const struct wr_provider refusing = { JIT, .read = refuse, .explain = tell_failures };
static const struct wr_provider blind = { JIT, .find = find_nothing, .explain = tell_failures };
static const struct wr_provider one_by_one = { JIT, .read = keep_name, .find = find_kept,
					       .release = release_name, .explain = tell_failures };

TEST(providers_are_read_once_and_in_order_until_one_is_complete)
{
	USE(&for_files, &some, &all, &some);
	ck_assert_str_eq(asked, "");
	ck_assert_str_eq(function_at(jit("a"), 0x100), "all");
	ck_assert_str_eq(function_at(jit("a"), 0x20f), "some");
	ck_assert_str_eq(function_at(jit("a"), 0x210), "[JIT]");
	ck_assert_str_eq(asked, "some all");
	ck_assert_uint_eq(namer.missing.count, 0);
	finish();
}

TEST(a_verbatim_name_is_neither_demangled_nor_cut)
{
	USE(&some);
	ck_assert_str_eq(function_at(jit("a"), 0x300), "_Z5plainv@1");
	finish();
}

TEST(only_providers_of_variables_are_asked_for_them)
{
	USE(&some, &all);

	const struct wr_symbol_name name = wr_lookup_variable(&lookup, jit("a"), 0x108);

	ck_assert_str_eq(name.text, "all");
	ck_assert_uint_eq(name.offset, 8);
	ck_assert_str_eq(asked, "all-variables");
	finish();
}

TEST(a_provider_may_name_single_addresses_from_what_it_kept)
{
	USE(&one_by_one, &some);
	ck_assert_str_eq(function_at(jit("a"), 0x200), "some");
	ck_assert_str_eq(function_at(jit("a"), 0x500), "in a");
	ck_assert_str_eq(function_at(jit("b"), 0x500), "in b");
	ck_assert_str_eq(function_at(jit("b"), 0x1000), "[JIT]");
	wr_lookup_explain(&lookup);
	finish();
	ck_assert_str_eq(asked, "some some release release");
}

TEST(each_provider_gets_its_own_failures_back_and_the_first_reason_is_shown)
{
	USE(&refusing, &empty, &blind);
	// Reading ahead depends on timing, so it must change neither the failures nor their order.
	wr_lookup_prepare(&lookup, jit("unused"));
	wr_lookup_prepare(&lookup, jit("b"));
	function_at(jit("a"), 1);
	function_at(jit("b"), 1);
	function_at(jit("a"), 2);
	ck_assert_uint_eq(namer.missing.count, 2);
	ck_assert_str_eq(namer.missing.data[0].path, "a");
	ck_assert_str_eq(namer.missing.data[0].reason, "cannot be read");
	wr_lookup_explain(&lookup);
	ck_assert_str_eq(asked, "<a: cannot be read> <b: cannot be read> "
				"<a: has no symbols> <b: has no symbols> "
				"<a: its addresses are hidden> <b: its addresses are hidden>");
	finish();
}

TEST(a_failure_that_another_provider_covers_is_told_as_such)
{
	USE(&refusing, &some);
	ck_assert_str_eq(function_at(jit("a"), 1), "[JIT]");
	ck_assert_uint_eq(namer.missing.count, 0);
	wr_lookup_explain(&lookup);
	ck_assert_str_eq(asked, "some <a: cannot be read, covered>");
	finish();
}

TEST(every_real_provider_says_why_it_read_nothing)
{
	size_t readings = 0;

	options.symfs = "nowhere";
	use(wr_all_providers);
	for (size_t i = 0; i < wr_all_providers.count; i++) {
		const struct wr_provider *provider = wr_all_providers.all[i];

		ck_assert(provider->serves && (provider->read || provider->find));
		for (unsigned kind = 0; provider->read && provider->serves >> kind; kind++) {
			if (!(provider->serves & WR_SERVES(kind)))
				continue;

			struct wr_symbol_query query = { &lookup.context,
							 binary_of(kind, "/gone") };
			struct wr_symbols table = { 0 };
			const struct wr_symbol_reading reading = provider->read(&query, &table);

			ck_assert_int_eq(reading.problem, WR_PROBLEM_NOT_FOUND);
			ck_assert(!reading.complete && !table.all.count);
			readings++;
		}
	}
	ck_assert_uint_gt(readings, 0);
	finish();
}

TEST(a_stripped_binary_has_its_exports_and_what_the_recording_carries)
{
	struct wr_embedded_symbol symbol = { ELF_BIAS + 0x1100, 16, text("carried") };
	struct wr_embedded_file file = { text("/app.so"), .symbols = { &symbol, 1 } };

	write_elf("root/app.so",
		  (struct elf_file){ SYMBOLS({ "exported", 0x1000, 16 }), .stripped = true });
	machine.embedded_files.data = &file;
	machine.embedded_files.count = 1;
	options.symfs = "root";
	use(wr_all_providers);
	ck_assert_str_eq(function_at(binary_of(WR_BINARY_FILE, "/app.so"), 0x1000), "exported");
	ck_assert_str_eq(function_at(binary_of(WR_BINARY_FILE, "/app.so"), 0x1100), "carried");
	finish();
}
