#!/bin/sh
# Runs as root in a throw-away guest, for QUOTAS=1 scripts/test-in-guests. It mounts and makes
# cgroups, records loops under their quotas, and leaves a table in /data/quotas.
[ "$(hostname)" = lab ] || { echo "This is only for a guest." >&2 && exit 1; }
out=/data/out
cgroups=/tmp/cgroups
spin='while :; do :; done'
mkdir -p $out $cgroups /tmp/work
cp -r /data/bin /tmp/bin
PATH=/tmp/bin:$PATH
cd /tmp/work || exit

# guest.sh says why the events are first turned on with one CPU.
events=$(waitreport record --dry-run --cpu true 2>/dev/null | grep -oE '[a-z_]+:[a-z0-9_]+' | tr '\n' ,)
echo 0 >/sys/devices/system/cpu/cpu1/online
perf stat -o /dev/null -e "${events}sched:sched_stat_sleep,sched:sched_stat_blocked,cs" \
	sh -c 'touch /tmp/held; exec sleep 1000' </dev/null &
until [ -f /tmp/held ]; do sleep 0.2; done
echo 1 >/sys/devices/system/cpu/cpu1/online

# loops CGROUP CPU...: for each CPU, a child moves into the cgroup and spins for three seconds.
cat >/tmp/bin/loops <<END
#!/bin/sh
cgroup=\$1
shift
for cpu; do
	taskset -c "\$cpu" sh -c "printf loop >/proc/self/comm; echo 0 >\$cgroup/cgroup.procs; $spin" &
	loops="\$loops \$!"
done
sleep 3
kill \$loops
wait
END
chmod +x /tmp/bin/loops

# limit NAME QUOTA PERIOD: make a cgroup with that limit in microseconds, and a child without any.
limit() {
	mkdir -p "$cgroups/$1/inner"
	if [ "$version" = v2 ]; then
		echo "$2 $3" >"$cgroups/$1/cpu.max"
	else
		echo "$3" >"$cgroups/$1/cpu.cfs_period_us"
		echo "$2" >"$cgroups/$1/cpu.cfs_quota_us"
	fi
}

# sum COLUMN KEY-COLUMN KEY: over the matching rows of CSV on standard input, in ms.
sum() {
	tr -d '\r' | awk -F, -v column="$1" -v by="$2" -v key="$3" '
		NR == 1 { for (i = 1; i <= NF; i++) place[$i] = i }
		$place[by] ~ key { sum += $place[column] }
		END { printf "%.1f", sum / 1e6 }'
}

# trial NAME QUOTA PERIOD CPUS [OPTION...]: a name that ends in "hog" gets a neighbour on CPU 1.
trial() {
	name=$version-$1 cpus=$4 hog=
	echo "recording $name"
	limit "$name" "$2" "$3"
	shift 4
	case $name in *hog)
		taskset -c 1 sh -c "printf hog >/proc/self/comm; $spin" &
		hog=$!
		;;
	esac
	# shellcheck disable=SC2086
	waitreport record -o "$name.data" "$@" -- loops "$cgroups/$name/inner" $cpus 2>"$out/$name.err"
	[ -z "$hog" ] || kill "$hog"
	printf '%-20s %10s %13s %13s %10s\n' "$name" \
		"$(awk '/^throttled_usec/ { printf "%.1f", $2 / 1e3 }
			/^throttled_time/ { printf "%.1f", $2 / 1e6 }' "$cgroups/$name/cpu.stat")" \
		"$(waitreport threads --csv "$name.data" 2>/dev/null | sum throttled_ns comm '^loop$')" \
		"$(waitreport threads --csv "$name.data" 2>/dev/null | sum running_ns comm '^loop$')" \
		"$(waitreport cpu --csv --comm loop "$name.data" 2>/dev/null | sum total_ns name '^hog$')" \
		>>/data/quotas
	cp "$name.data" "$name.data.waitreport" $out
	rmdir "$cgroups/$name/inner" "$cgroups/$name"
}

trials() {
	trial alone 20000 100000 1
	trial hog 20000 100000 1
	trial all-cpus-hog 20000 100000 1 -a
	trial two-cpus-hog 50000 100000 '0 1'
	trial short-hog 5000 20000 1
	trial unhit-hog 150000 100000 1
}

printf '%-20s %10s %13s %13s %10s\n' "$(uname -r | cut -d- -f1)" cpu.stat throttled running hog >/data/quotas
version=v2
mount -t cgroup2 none $cgroups
echo +cpu >$cgroups/cgroup.subtree_control
trials
# The controller is free for version 1 a little after version 2 has let go of it.
echo -cpu >$cgroups/cgroup.subtree_control
umount $cgroups
sleep 3
version=v1
mount -t cgroup -o cpu none $cgroups && trials
