/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "linux/subsystems.h"

#include "base/name_list.h"
#include "linux/syscall_classes.h"

/*
 * Functions are listed without their leading underscores. Those that every subsystem sleeps in
 * (mutexes, completions, schedule_timeout, vfs_read) are left out, so that their caller decides.
 */
static const struct {
	const char *name, *functions;
	/** The syscalls that wait nowhere else: by name, and by class. */
	const char *syscalls;
	wr_syscall_classes classes;
} subsystems[WR_SUBSYSTEM_COUNT] = {
	// clang-format off
	[WR_SUBSYSTEM_UNKNOWN] = { "unknown", "", "" },
	[WR_SUBSYSTEM_FILE_SYSTEM] = { "file system",
		"ext2_* ext4_* jbd2_* kjournald2 xfs_* xlog_* btrfs_* f2fs_* zfs_* zil_* txg_* bch2_* "
		"nfs* fuse_* request_wait_answer cifs_* smb2_* ceph_* v9fs_* p9_* ovl_* fat_* ntfs_* "
		"squashfs_* erofs_* gfs2_* ocfs2_* iomap_* filemap_* generic_file_* "
		"generic_perform_write locks_* flock_* fcntl_setlk* do_lock_file_wait posix_lock_* "
		"break_lease path_openat path_lookupat filename_* lookup_slow walk_component "
		"d_alloc_parallel iterate_dir vfs_fsync* vfs_rename vfs_unlink vfs_statx do_unlinkat "
		"do_renameat2 do_rmdir do_mkdirat do_truncate sync_inodes_sb sync_filesystem ksys_sync "
		"wb_* inode_wait_* inotify_read fanotify_* fsnotify_* do_sys_open* do_mount path_umount",
		"flock fsync fdatasync sync syncfs getdents* rename* unlink* mkdir* rmdir" },
	[WR_SUBSYSTEM_BLOCK] = { "block I/O",
		"io_schedule* blk_* blkdev_* submit_bio* bio_* rq_qos_* wbt_* nvme_* scsi_* virtblk_* "
		"md_* raid* dm_* wait_on_buffer lock_buffer balance_dirty_pages* read_events",
		"io_getevents io_pgetevents*" },
	[WR_SUBSYSTEM_NETWORK] = { "network",
		"sk_* sock_* tcp_* udp_* udpv6_* inet_* inet6_* unix_* skb_* netlink_* packet_* sctp_* "
		"mptcp_* vsock_* tls_* lock_sock* rtnl_* tun_* sys_connect* sys_accept*",
		"accept* connect recv* send sendto sendmsg sendmmsg socketcall" },
	[WR_SUBSYSTEM_PIPE] = { "pipe",
		"pipe_* anon_pipe_* fifo_* wait_for_partner ipipe_prep opipe_prep splice_from_pipe_next",
		"tee vmsplice" },
	[WR_SUBSYSTEM_FUTEX] = { "futex", "futex_* do_futex", "",
		WR_SYSCALL_MAY_WAIT_ON_FUTEX },
	[WR_SUBSYSTEM_TIMER] = { "timer",
		"do_nanosleep hrtimer_nanosleep* do_cpu_nanosleep alarmtimer_* timerfd_read*",
		"", WR_SYSCALL_SLEEPS },
	[WR_SUBSYSTEM_MEMORY] = { "memory",
		"handle_mm_fault do_user_addr_fault do_page_fault exc_page_fault do_dat_exception "
		"lock_mm_and_find_vma do_swap_page swap_* migration_entry_wait* handle_userfault "
		"alloc_pages* alloc_frozen_pages* try_to_free_* reclaim_* shrink_* compact_* kswapd "
		"kcompactd khugepaged mem_cgroup_* lru_add_drain_all vm_mmap_pgoff vm_munmap "
		"do_mprotect_pkey do_madvise madvise_* mm_populate dup_mmap exit_mmap vma_* "
		"mmap_read_lock* mmap_write_lock* do_sys_brk do_sys_mremap",
		"mmap* munmap mremap mprotect madvise brk mlock*" },
	[WR_SUBSYSTEM_CHILD] = { "child process",
		"do_wait kernel_wait4 kernel_waitid wait_for_vfork_done kernel_clone do_fork",
		"vfork", WR_SYSCALL_WAITS_FOR_CHILD },
	[WR_SUBSYSTEM_TERMINAL] = { "terminal", "n_tty_* tty_* pty_* uart_* ldsem_* console_lock", "" },
	[WR_SUBSYSTEM_POLL] = { "poll",
		"ep_poll do_epoll_wait do_epoll_pwait do_poll do_sys_poll do_select core_sys_select "
		"poll_schedule_timeout eventfd_read eventfd_write io_cqring_wait*",
		"", WR_SYSCALL_POLLS },
	[WR_SUBSYSTEM_SIGNAL] = { "signal",
		"sigsuspend do_sigtimedwait do_signal_stop ptrace_stop signalfd_* get_signal "
		"do_sys_pause x64_sys_pause ia32_sys_pause sys_pause",
		"pause rt_sigsuspend sigsuspend rt_sigtimedwait*" },
	[WR_SUBSYSTEM_SCHEDULER] = { "scheduler",
		"do_sched_yield affine_move_task sched_exec stop_one_cpu", "sched_*" },
	[WR_SUBSYSTEM_OTHER] = { "other", "", "" },
	// clang-format on
};

const char *wr_subsystem_name(enum wr_subsystem subsystem)
{
	return subsystems[subsystem].name;
}

enum wr_subsystem wr_subsystem_of_frames(struct wr_frames kernel_frames)
{
	enum wr_subsystem fallback = WR_SUBSYSTEM_UNKNOWN;

	for (size_t i = kernel_frames.count; i--;) {
		const struct wr_frame *frame = kernel_frames.frames[i];
		const char *function = frame->function + strspn(frame->function, "_");

		if (!frame->named)
			continue;
		fallback = WR_SUBSYSTEM_OTHER;
		for (enum wr_subsystem each = 0; each < WR_SUBSYSTEM_COUNT; each++)
			if (wr_name_in(function, subsystems[each].functions))
				return each;
	}
	return fallback;
}

enum wr_subsystem wr_subsystem_of_syscall(const char *syscall)
{
	const wr_syscall_classes classes = wr_syscall_classes_of(syscall);

	for (enum wr_subsystem each = 0; each < WR_SUBSYSTEM_COUNT; each++)
		if (classes & subsystems[each].classes ||
		    wr_name_in(syscall, subsystems[each].syscalls))
			return each;
	return WR_SUBSYSTEM_UNKNOWN;
}
