/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/faults.h"

#include "base/name_list.h"

/** The processor raised it. Syscalls such as mlock() ask for pages without that. */
static bool takes_trap(const char *function)
{
	return wr_name_in(function, "do_user_addr_fault do_page_fault exc_page_fault "
				    "asm_exc_page_fault do_dat_exception");
}

bool wr_handles_fault(const char *function)
{
	return takes_trap(function) || wr_name_in(function, "handle_mm_fault");
}

struct wr_fault_clue wr_fault_clue_of(struct wr_frames kernel_frames)
{
	struct wr_fault_clue clue = { 0 };
	bool trapped = false;

	for (size_t i = 0; i < kernel_frames.count; i++) {
		const char *function = kernel_frames.frames[i]->function;

		trapped |= takes_trap(function);
		clue.fetches_instruction |=
			wr_name_in(function, "el0_ia instruction_access_common*");
		// A page that is being moved looks like one in swap until this function finds out.
		if (wr_name_in(function, "migration_entry_wait*"))
			return (struct wr_fault_clue){ 0 };
		if (!trapped || clue.page)
			continue;
		if (wr_name_in(function, "filemap_fault shmem_fault"))
			clue.page = WR_PAGE_FILE_READ;
		else if (wr_name_in(function, "do_page_mkwrite fault_dirty_shared_page"))
			clue.page = WR_PAGE_FILE_WRITE;
		else if (wr_name_in(function, "do_swap_page"))
			clue.page = WR_PAGE_SWAP_IN;
	}
	return clue;
}
