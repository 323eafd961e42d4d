/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/files/connections/debts.h"

/** `process` is 0 while nothing is owed. The debts of a process are a list, linked by connection.
 */
struct wr_debt {
	uint64_t since;
	uint32_t process, older, newer;
};

struct wr_debtor {
	uint32_t oldest, newest;
};

void wr_debts_incur(struct wr_debts *debts, uint32_t connection, const struct wr_thread *debtor,
		    uint64_t time)
{
	struct wr_debt *debt = wr_vec_at(&debts->by_connection, connection);
	struct wr_debtor *list = wr_vec_at(&debts->by_process, debtor->process);

	if (debt->process)
		return;
	*debt = (struct wr_debt){ time, debtor->process, list->newest };
	*(list->newest ? &debts->by_connection.data[list->newest].newer : &list->oldest) =
		connection;
	list->newest = connection;
}

bool wr_debts_is_owed(const struct wr_debts *debts, uint32_t connection)
{
	return connection < debts->by_connection.count &&
	       debts->by_connection.data[connection].process;
}

void wr_debts_clear(struct wr_debts *debts, uint32_t connection)
{
	if (!wr_debts_is_owed(debts, connection))
		return;

	struct wr_debt *all = debts->by_connection.data, *debt = &all[connection];
	struct wr_debtor *list = &debts->by_process.data[debt->process];

	*(debt->older ? &all[debt->older].newer : &list->oldest) = debt->newer;
	*(debt->newer ? &all[debt->newer].older : &list->newest) = debt->older;
	debt->process = 0;
}

bool wr_debts_owes_since(const struct wr_debts *debts, const struct wr_thread *debtor,
			 uint64_t time)
{
	const uint32_t oldest = debtor->process < debts->by_process.count
					? debts->by_process.data[debtor->process].oldest
					: 0;

	return oldest && debts->by_connection.data[oldest].since <= time;
}

void wr_debts_free(struct wr_debts *debts)
{
	wr_vec_free(&debts->by_connection);
	wr_vec_free(&debts->by_process);
}
