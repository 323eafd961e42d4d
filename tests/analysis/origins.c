/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which frames a short chain shows, in each language. */
#include "analysis/common/short_chains.h"
#include "linux/locks/kinds.h"
#include "support/suite.h"

/** Outermost first, with ';' between. "NAME@BINARY" is in that binary, and so are those after it.
 */
static struct wr_frames frames_of(const char *chain)
{
	const struct wr_frame **frames = keep(wr_alloc(64, sizeof(*frames)));
	const char *binary = "/srv/app";
	size_t count = 0;

	for (char *rest = text("%s", chain), *name; (name = strsep(&rest, ";"));) {
		struct wr_frame *frame = keep(wr_new(struct wr_frame));
		char *at = strchr(name, '@');

		if (at) {
			*at = '\0';
			binary = at + 1;
		}
		*frame = (struct wr_frame){ name, binary, "",
					    .named = *name != '[' || name[1] == 'J' };
		frames[count++] = frame;
	}
	return (struct wr_frames){ frames, count };
}

static const struct {
	const char *chain, *brief;
} chains[] = {
	{ "_start;__libc_start_main;main;back_off;usleep;nanosleep;clock_nanosleep",
	  "back_off <- main" },
	{ "main;load;fgets;_IO_getline_info;_IO_file_underflow;read", "load <- main" },
	{ "runtime.goexit;net/http.(*conn).serve;main.handle;shop/db.Save;os.(*File).Sync;internal/poll.(*FD).Fsync;syscall.Fsync",
	  "shop/db.Save <- main.handle" },
	{ "runtime.mstart;runtime.mstart1;runtime.sysmon;runtime.usleep",
	  "runtime.usleep <- runtime.sysmon <- runtime.mstart1" },
	{ "JavaCalls::call@libjvm.so;[Java stub]@[java];java.lang.Thread.run;Shop$$Lambda$1.run;Shop.refresh;Shop.audit;java.lang.Thread.sleep;JVM_Sleep@libjvm.so;pthread_cond_timedwait@libc.so.6",
	  "Shop.audit <- Shop.refresh" },
	{ "java.lang.ref.Finalizer.run@[java];java.lang.Object.wait;JVM_MonitorWait@libjvm.so",
	  "java.lang.Object.wait <- java.lang.ref.Finalizer.run" },
	{ "Interpreter@/tmp/perf-1.map;void shop.Cart.load(int, java.lang.String);void java.lang.Thread.sleep(long)",
	  "shop.Cart.load" },
	{ "uv_run@/usr/bin/node;JS:*emit node:events:1:2@/tmp/perf-1.map;JS:^ /srv/my app.js:3:9;JS:~render /srv/my app.js:12:3;JS:*query /srv/node_modules/db/index.js:1:1;Builtins_Call@/usr/bin/node",
	  "render (my app.js:12) <- [anonymous] (my app.js:3)" },
	{ "py::main:/srv/shop.py@/tmp/perf-1.map;_PyEval_Vector@/usr/bin/python3.12;py::get:/v/lib/python3.12/site-packages/requests/api.py@/tmp/perf-1.map;py::SocketIO.readinto:/usr/lib/python3.12/socket.py;sock_recv@/usr/bin/python3.12",
	  "main (shop.py)" },
	{ "py::_run_code:<frozen runpy>@/tmp/perf-1.map;py::serve:/v/lib/python3.12/site-packages/shop/web.py;py::Event.wait:/usr/lib/python3.12/threading.py",
	  "serve (web.py)" },
	{ "main;std::function<void (int)>::operator();wait_for(a.b)", "wait_for(a.b) <- main" },
};

TEST_EACH(a_short_chain_has_the_most_telling_frames, chains)
{
	struct wr_name_table names = { 0 };
	struct wr_short_chains shortener = { &names };
	struct wr_map known = { 0 };

	ck_assert_str_eq(
		wr_name_table_text(
			&names,
			wr_short_chain(&shortener, wr_name_table_add_frames(
							   &names, frames_of(row->chain), &known))),
		row->brief);
	wr_map_free(&known);
	wr_name_table_free(&names);
}

#define PARKS                                                                                      \
	";java.util.concurrent.locks.LockSupport.park;jdk.internal.misc.Unsafe.park;Unsafe_Park;Parker::park;pthread_cond_wait;__futex_abstimed_wait_common"
#define ACQUIRES                                                                                   \
	";java.util.concurrent.locks.AbstractQueuedSynchronizer.acquire;java.util.concurrent.locks.AbstractQueuedSynchronizer.acquire" PARKS

static const struct {
	const char *chain;
	enum wr_lock_kind parked_for;
	bool rests;
} parkings[] = {
	{ "Shop.reserve;java.util.concurrent.locks.ReentrantLock.lock;java.util.concurrent.locks.ReentrantLock$Sync.lock" ACQUIRES,
	  WR_LOCK_MUTEX },
	{ "Shop.read;java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock.lock" ACQUIRES,
	  WR_LOCK_RWLOCK },
	{ "Shop.refresh;InterpreterRuntime::monitorenter;ObjectMonitor::enter;ObjectMonitor::EnterI;os::PlatformEvent::park;pthread_cond_wait",
	  WR_LOCK_MUTEX },
	{ "java.util.concurrent.ThreadPoolExecutor.getTask;java.util.concurrent.LinkedBlockingQueue.take" PARKS,
	  .rests = true },
	{ "java.util.concurrent.ThreadPoolExecutor.getTask;java.util.concurrent.locks.ReentrantLock.lockInterruptibly" ACQUIRES,
	  WR_LOCK_MUTEX },
	{ "Shop.call;java.util.concurrent.FutureTask.get" PARKS },
	{ "runtime.findRunnable;runtime.stopm;runtime.notesleep;runtime.futexsleep;runtime.futex",
	  .rests = true },
};

TEST_EACH(only_the_frames_tell_a_held_lock_from_an_idle_pool, parkings)
{
	const struct wr_lock_clues clues = wr_lock_clues_of(frames_of(row->chain));

	ck_assert_int_eq(clues.parked_for, row->parked_for);
	ck_assert_int_eq(clues.is_runtimes_rest, row->rests);
}
