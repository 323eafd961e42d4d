/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the recorder notes of cgroups and their quotas, on a made-up machine. */
#include <unistd.h>

#include "record/cgroups/watcher.h"
#include "record/machine.h"

#define V2_MOUNT "30 25 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw\n"
#define CGROUPS "root/sys/fs/cgroup"

static char *const no_words[] = { NULL };
static struct wr_system machine;
static struct wr_recorder_request request;
static struct wr_snapshot snapshot;
static struct wr_cgroup_watcher watcher;

static void put_process(int pid, int parent, char state, const char *cgroups)
{
	put(text("root/proc/%d/task/%d/stat", pid, pid),
	    text("%d (a) %c %d 1 1 0 -1 0 0 0 0 0 5 5 0 0 20 0 1 0\n", pid, state, parent));
	put(text("root/proc/%d/cgroup", pid), cgroups);
}

static void put_counters(const char *cgroup, int periods, int microseconds)
{
	put(text(CGROUPS "%s/cpu.stat", cgroup),
	    text("usage_usec 9\nnr_periods 9999\nnr_throttled %d\nthrottled_usec %d\n", periods,
		 microseconds));
}

/** Version 2, in which /web may use half a CPU. APP is the command. */
static void put_web(const char *cgroup_of_app)
{
	put("root/proc/self/mountinfo", V2_MOUNT);
	put(CGROUPS "/web/cpu.max", "50000 100000\n");
	put_counters("/web", 7, 1000);
	put_process(APP, 1, 'S', text("0::%s\n", cgroup_of_app));
	snapshot.command_pid = APP;
	request.command = no_words;
}

static void start(void)
{
	wr_system_init(&machine, "root");
	wr_cgroup_watcher_start(&watcher, &machine, &request, &snapshot);
}

/** Long enough for every process to be looked at again. */
static void watch_twice(void)
{
	for (int surveys = 0; surveys < 2;) {
		const uint64_t before = watcher.last_survey;

		usleep((useconds_t)(wr_cgroup_watcher_poll(&watcher) / WR_US));
		surveys += watcher.last_survey != before;
	}
}

/** The members, and each quota with its rises, in microseconds. */
static const char *noted(void)
{
	const char *all = "";

	wr_cgroup_watcher_finish(&watcher);
	wr_vec_each(member, &snapshot.members)
		all = text("%s%d in %s; ", all, member->pid, member->cgroup);
	wr_vec_each(quota, &snapshot.quotas) {
		all = text("%s%s has %" PRIu64 "/%" PRIu64, all, quota->cgroup,
			   quota->allowance / WR_US, quota->period / WR_US);
		wr_vec_each(rise, &quota->rises)
			all = text("%s +%" PRIu64 ":%" PRIu64, all, rise->periods,
				   rise->time / WR_US);
		all = text("%s; ", all);
	}
	wr_cgroup_watcher_free(&watcher);
	wr_snapshot_free(&snapshot);
	return all;
}

static void assert_noted(const char *wanted)
{
	const char *found = noted();

	ck_assert_str_eq(found, wanted);
}

TEST(the_limit_may_be_on_an_ancestor_and_only_rises_are_kept)
{
	put_web("/web/a/b");
	put(CGROUPS "/web/a/cpu.max", "max 100000\n");
	start();
	wr_cgroup_watcher_read(&watcher);
	put_counters("/web", 8, 1500);
	wr_cgroup_watcher_read(&watcher);
	wr_cgroup_watcher_read(&watcher);
	put_counters("/web", 10, 1600);
	assert_noted("100 in /web/a/b; /web has 50000/100000 +1:500 +2:100; ");
}

TEST(without_a_quota_over_the_command_nothing_is_noted)
{
	put_web("/other");
	put_process(OTHER, 1, 'S', "0::/web\n");
	start();
	watch_twice();
	assert_noted("");
}

TEST(the_whole_machine_has_every_process)
{
	put_web("/other");
	put_process(OTHER, 1, 'S', "0::/web\n");
	request.wish.system_wide = true;
	start();
	assert_noted("100 in /other; 200 in /web; /web has 50000/100000; ");
}

TEST(a_command_may_move_into_an_old_cgroup_whose_past_does_not_count)
{
	put_web("/");
	start();
	put_process(APP, 1, 'S', "0::/web\n");
	watch_twice();
	assert_noted("100 in /; 100 in /web; /web has 50000/100000; ");
}

TEST(a_new_cgroup_may_have_been_throttled_before_it_is_found)
{
	put_web("/");
	start();
	put(CGROUPS "/web/cpu.stat", "nr_periods 2\nnr_throttled 1\nthrottled_usec 700\n");
	put_process(APP, 1, 'S', "0::/web\n");
	watch_twice();
	assert_noted("100 in /; 100 in /web; /web has 50000/100000 +1:700; ");
}

TEST(descendants_are_followed_whatever_their_ids)
{
	put_web("/");
	start();
	put_process(300, APP, 'S', "0::/\n");
	put_process(50, 300, 'S', "0::/web\n");
	put_process(OTHER, 1, 'S', "0::/web\n");
	watch_twice();
	assert_noted("100 in /; 50 in /web; 300 in /; /web has 50000/100000; ");
}

TEST(a_zombie_stays_where_it_was)
{
	put_web("/web");
	start();
	put_process(APP, 1, 'Z', "0::/web (deleted)\n");
	watch_twice();
	assert_noted("100 in /web; /web has 50000/100000; ");
}

TEST(a_process_that_is_exiting_has_not_moved_to_the_root)
{
	put_web("/web");
	start();
	put("root/proc/100/task/100/stat",
	    "100 (a) R 1 1 1 0 -1 4194308 0 0 0 0 5 5 0 0 20 0 1 0\n");
	put("root/proc/100/cgroup", "0::/\n");
	watch_twice();
	assert_noted("100 in /web; /web has 50000/100000; ");
}

TEST(what_was_read_outlives_the_cgroup)
{
	put_web("/web");
	start();
	put_counters("/web", 8, 1500);
	wr_cgroup_watcher_read(&watcher);
	shell("rm -r " CGROUPS "/web");
	watch_twice();
	assert_noted("100 in /web; /web has 50000/100000 +1:500; ");
}

TEST(counters_that_start_again_are_no_rise)
{
	put_web("/web");
	start();
	put_counters("/web", 1, 20);
	wr_cgroup_watcher_read(&watcher);
	put_counters("/web", 2, 50);
	assert_noted("100 in /web; /web has 50000/100000 +1:30; ");
}

TEST(a_changed_limit_is_another_quota)
{
	put_web("/web");
	start();
	put(CGROUPS "/web/cpu.max", "10000 20000\n");
	watch_twice();
	put_counters("/web", 8, 1500);
	assert_noted("100 in /web; /web has 50000/100000; /web has 10000/20000 +1:500; ");
}

static const struct {
	const char *cgroup, *noted;
} namespaced[] = {
	{ "/", "100 in /; / has 20000/100000; " },
	{ "/../web", "" },
};

TEST_EACH(in_a_cgroup_namespace_the_root_has_the_limit_of_those_inside, namespaced)
{
	put_web(row->cgroup);
	put(CGROUPS "/cpu.max", "20000 100000\n");
	put_counters("", 0, 0);
	start();
	assert_noted(row->noted);
}

TEST(version_1_wins_and_may_be_mounted_from_the_containers_cgroup)
{
	put_web("/");
	put("root/proc/self/mountinfo",
	    V2_MOUNT "31 25 0:27 /docker/1f /cpu\\040time rw - cgroup none rw,cpu,cpuacct\n"
		     "32 25 0:28 / /sets rw - cgroup none rw,cpuset\n" V2_MOUNT);
	put_process(APP, 1, 'S', "5:cpuset:/set\n4:cpu,cpuacct:/docker/1f/a\n0::/web\n");
	put("root/cpu time/a/cpu.cfs_quota_us", "-1\n");
	put("root/cpu time/cpu.cfs_quota_us", "150000\n");
	put("root/cpu time/cpu.cfs_period_us", "100000\n");
	put("root/cpu time/cpu.stat", "nr_periods 5\nnr_throttled 1\nthrottled_time 1000\n");
	start();
	put("root/cpu time/cpu.stat", "nr_periods 6\nnr_throttled 2\nthrottled_time 9000\n");
	assert_noted("100 in /docker/1f/a; /docker/1f has 150000/100000 +1:8; ");
}

TEST(record_writes_it_in_the_sidecar)
{
	new_machine();
	put_web("/web");
	add_process();
	put("on-enable",
	    "echo ack >&$answers; read -r -u $orders _; "
	    "printf 'nr_periods 9999\\nnr_throttled 9\\nthrottled_usec 4000\\n' >counters; "
	    "mv counters " CGROUPS "/web/cpu.stat; echo ack >&$answers");
	shell("waitreport record -p 100 --duration 50ms");

	const char *sidecar = read_file("perf.data.waitreport", NULL);

	assert_contains(sidecar, "\ncgroup 100 0 ");
	assert_contains(sidecar, " /web\nquota /web 50000000 100000000\nthrottled ");
	assert_contains(sidecar, " 2 3000000\nend\n");
	assert_lacks(shell("waitreport info").err, "is ignored");
}
