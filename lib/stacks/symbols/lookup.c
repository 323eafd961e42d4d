/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stacks/symbols/lookup.h"

#include "stacks/symbols/short_list.h"

/* One provider's dealings with one binary. */
struct attempt {
	/** The provider's place in the list. */
	size_t provider;
	struct wr_symbol_query query;
	enum wr_problem problem;
	/** The problem is among the provider's failures already. */
	bool reported;
};

/* The functions, or the variables, of one binary. */
struct wr_binary_symbols {
	struct wr_symbols table;
	/** One for each provider that was asked, in their order. */
	WR_VEC(struct attempt) attempts;
	/** A provider had all its names. */
	bool complete;
	/** An address in it got no name. */
	bool has_nameless;
};

static const struct wr_provider *provider_of(const struct wr_lookup *lookup,
					     const struct attempt *attempt)
{
	return lookup->providers.all[attempt->provider];
}

static void destroy_symbols(const struct wr_lookup *lookup, struct wr_binary_symbols *symbols)
{
	if (!symbols)
		return;
	wr_vec_each(attempt, &symbols->attempts)
		if (attempt->query.kept && provider_of(lookup, attempt)->release)
			provider_of(lookup, attempt)->release(attempt->query.kept);
	wr_vec_free(&symbols->attempts);
	wr_symbols_free(&symbols->table);
	free(symbols);
}

void wr_lookup_deinit(struct wr_lookup *lookup)
{
	for (size_t kind = 0; kind < WR_SYMBOL_KIND_COUNT; kind++) {
		wr_vec_each(symbols, &lookup->by_binary[kind])
			destroy_symbols(lookup, *symbols);
		wr_vec_free(&lookup->by_binary[kind]);
	}
	wr_vec_each(failures, &lookup->failures)
		wr_vec_free(&failures->all);
	wr_vec_free(&lookup->failures);
}

static void read_symbols(struct wr_lookup *lookup, struct wr_binary *binary,
			 enum wr_symbol_kind kind, struct wr_binary_symbols *symbols)
{
	for (size_t i = 0; i < lookup->providers.count && !symbols->complete; i++) {
		const struct wr_provider *provider = lookup->providers.all[i];

		if (!(provider->serves & WR_SERVES(binary->kind)) ||
		    (kind == WR_VARIABLES && !provider->has_variables))
			continue;
		wr_vec_push(&symbols->attempts,
			    (struct attempt){ i, { &lookup->context, binary, kind } });
		if (!provider->read)
			continue;

		struct attempt *attempt = wr_vec_last(&symbols->attempts);
		const size_t before = symbols->table.all.count;
		const struct wr_symbol_reading reading =
			provider->read(&attempt->query, &symbols->table);

		symbols->complete = reading.complete;
		attempt->problem = reading.problem;
		// It found its table, and that was empty.
		if (!reading.problem && !provider->find && symbols->table.all.count == before)
			attempt->problem = WR_PROBLEM_NO_SYMBOLS;
	}
	wr_symbols_finish(&symbols->table);
}

static struct wr_binary_symbols *symbols_of(struct wr_lookup *lookup, struct wr_binary *binary,
					    enum wr_symbol_kind kind)
{
	struct wr_binary_symbols **place = wr_vec_at(&lookup->by_binary[kind], binary->number);

	if (!*place) {
		*place = wr_new(struct wr_binary_symbols);
		read_symbols(lookup, binary, kind, *place);
	}
	return *place;
}

void wr_lookup_prepare(struct wr_lookup *lookup, struct wr_binary *binary)
{
	symbols_of(lookup, binary, WR_FUNCTIONS);
}

/* Look in the table, and then ask the providers that name one address at a time. */
static struct wr_symbol_name find(const struct wr_lookup *lookup, struct wr_binary_symbols *symbols,
				  uint64_t address)
{
	const struct wr_symbol *symbol = wr_symbols_find(&symbols->table, address);

	if (symbol)
		return (struct wr_symbol_name){ symbol->name, address - symbol->address,
						.verbatim =
							symbol->binding == WR_BINDING_VERBATIM };
	wr_vec_each(attempt, &symbols->attempts) {
		const struct wr_provider *provider = provider_of(lookup, attempt);

		if (!provider->find)
			continue;

		const struct wr_symbol_name name = provider->find(&attempt->query, address);

		if (name.text)
			return name;
		if (!attempt->problem)
			attempt->problem = name.problem;
	}
	return (struct wr_symbol_name){ 0 };
}

struct wr_symbol_name wr_lookup_function(struct wr_lookup *lookup, struct wr_binary *binary,
					 uint64_t offset)
{
	struct wr_binary_symbols *symbols = symbols_of(lookup, binary, WR_FUNCTIONS);
	struct wr_symbol_name name = { 0 };
	uint64_t address;

	if (wr_binary_address(lookup->context.binaries, binary, offset, &address))
		name = find(lookup, symbols, address);
	symbols->has_nameless |= !name.text;

	const bool covered = name.text || symbols->table.all.count;

	wr_vec_each(attempt, &symbols->attempts) {
		if (!covered && !name.problem)
			name.problem = attempt->problem;
		if (attempt->problem && !attempt->reported) {
			struct wr_provider_failures *failures =
				wr_vec_at(&lookup->failures, attempt->provider);

			wr_vec_push(&failures->all, (struct wr_provider_failure){
							    binary, attempt->problem, covered });
			attempt->reported = true;
		}
	}
	return name;
}

struct wr_symbol_name wr_lookup_variable(struct wr_lookup *lookup, struct wr_binary *binary,
					 uint64_t address)
{
	return find(lookup, symbols_of(lookup, binary, WR_VARIABLES), address);
}

/* Files that were found and used, but that may have given too few names. */
static void explain_doubtful_files(struct wr_lookup *lookup)
{
	WR_AUTO_SHORT_LIST stripped = { 0 }, mismatched = { 0 };

	wr_vec_each(entry, &lookup->context.binaries->all) {
		const struct wr_binary *binary = *entry;
		const struct wr_binary_symbols *symbols =
			*wr_vec_at(&lookup->by_binary[WR_FUNCTIONS], binary->number);

		if (!symbols || binary->kind != WR_BINARY_FILE || !binary->file.image)
			continue;
		if (!symbols->complete && symbols->has_nameless)
			wr_short_list_add(&stripped, wr_basename(binary->wanted.path), NULL);
		if (binary->has_wrong_debug && !symbols->complete)
			wr_short_list_add(&mismatched, binary->wanted.path, NULL);
	}
	if (wr_short_list_finish(&stripped))
		wr_note(lookup->context.diag,
			"some frames have no names because symbols were stripped from %s; install the debug symbols",
			stripped.text);
	if (wr_short_list_finish(&mismatched))
		wr_warn(lookup->context.diag,
			"the debug file of %s is not used, because it is of another build; install the one that was made with the binary",
			mismatched.text);
}

void wr_lookup_explain(struct wr_lookup *lookup)
{
	for (size_t i = 0; i < lookup->providers.count; i++)
		if (lookup->providers.all[i]->explain)
			lookup->providers.all[i]->explain(&lookup->context,
							  wr_vec_at(&lookup->failures, i));
	explain_doubtful_files(lookup);
}
