/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What this machine has and allows: its kernel, its memory and our privileges. It changes nothing.
 */
#pragma once

#include "record/host/system.h"
#include "sources/perf/plan/plan.h"

struct wr_host {
	const struct wr_system *system;
	/** The kernel's events. How many of them we may see is left for the setup to decide. */
	struct wr_offer offer;
	/** The machine's name for its architecture. */
	char *arch;
	/** Where tracefs is mounted, or NULL. The offer has it only if we can read it. */
	char *tracefs;
	/** If not 0, the descriptor that keeps a mount of tracefs of our own alive. */
	int own_tracefs;
	/** We may add probes to the kernel. */
	bool has_kprobes;
	/** The sysctls kernel.perf_event_paranoid and kernel.kptr_restrict. */
	long paranoid, kptr_restrict;
	/** Whether the back end may see everything, lock any amount of memory, and run in real
	 * time. */
	bool privileged, locks_memory, sets_priority;
	/** We have CAP_SYS_ADMIN ourselves, which no level of paranoia stops. */
	bool is_admin;
	/** The back end has privileges of its own, and so may be able to read what we cannot. */
	bool backend_has_privileges;
	/** /proc/kallsyms shows us only zeroes. */
	bool hides_kernel_addresses;
	uint32_t cpus;
	/** In bytes: what is free to use, and what a user may lock for the events' buffers. */
	uint64_t memory, lockable;
};

/** Fill in a zeroed host. Free it either way. */
struct wr_error *wr_host_inspect(struct wr_host *host, const struct wr_system *system,
				 bool backend_has_privileges);
/** If tracefs is not mounted, and we may: mount it where no other process sees it. */
void wr_host_mount_tracefs(struct wr_host *host);
void wr_host_free(struct wr_host *host);
