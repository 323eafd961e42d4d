/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/locks/finder/table.h"

uint32_t wr_lock_table_add(struct wr_lock_table *table, struct wr_lock_identity identity)
{
	const uint32_t lock = wr_intern(&table->identities, &identity, sizeof(identity));

	if (lock > table->found.count)
		wr_vec_add(&table->found)->lock = identity.lock;
	return lock;
}

void wr_lock_table_free(struct wr_lock_table *table)
{
	wr_pool_free(&table->identities);
	wr_vec_free(&table->found);
}

uint32_t wr_lock_name_in(struct wr_name_table *names, const char *function)
{
	WR_AUTO_FREE char *name = wr_format("[in %s]", function);

	return wr_name_table_add_text(names, name);
}

uint32_t wr_lock_name_by_caller(struct wr_scope *scope, uint32_t chain)
{
	const struct wr_named_frame *caller =
		wr_name_table_caller(scope->names, wr_scope_named_chain(scope, chain));

	return caller ? wr_lock_name_in(scope->names,
					wr_name_table_text(scope->names, caller->brief))
		      : wr_name_table_add_text(scope->names, "[unknown]");
}

static bool has_own_caller(struct wr_scope *scope, uint32_t chain)
{
	const struct wr_named_frame *caller =
		wr_name_table_caller(scope->names, wr_scope_named_chain(scope, chain));

	return caller && caller->origin == WR_ORIGIN_OWN;
}

void wr_lock_is_parking_spot(struct wr_lock_table *table, uint32_t lock, enum wr_lock_kind kind)
{
	struct wr_found_lock *found = wr_found_lock(table, lock);

	found->lock = (struct wr_lock){
		.pid = found->is_private ? found->lock.pid : -1,
		.kind = (uint8_t)kind,
		.class = WR_CONTENTION,
		.name = found->parker && !(found->has_common_parker &&
					   has_own_caller(table->scope, found->chain))
				? found->parker
				: wr_lock_name_by_caller(table->scope, found->chain),
	};
}
