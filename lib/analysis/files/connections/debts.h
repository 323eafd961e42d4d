/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The answers that each process owes its clients, oldest first. A connection is given by the id of
 * its file, and has at most one debt. All zeroes is a list without any.
 */
#pragma once

#include "base/vec.h"
#include "model/span.h"

struct wr_debts {
	WR_VEC(struct wr_debt) by_connection;
	WR_VEC(struct wr_debtor) by_process;
};

/** Debts must be incurred in the order of time. One that is open already stays as old as it is. */
void wr_debts_incur(struct wr_debts *debts, uint32_t connection, const struct wr_thread *debtor,
		    uint64_t time);
void wr_debts_clear(struct wr_debts *debts, uint32_t connection);
bool wr_debts_is_owed(const struct wr_debts *debts, uint32_t connection);
/** Whether a thread's process has owed some client an answer ever since `time`. */
bool wr_debts_owes_since(const struct wr_debts *debts, const struct wr_thread *debtor,
			 uint64_t time);
void wr_debts_free(struct wr_debts *debts);
