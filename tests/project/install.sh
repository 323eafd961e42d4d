#!/bin/bash
# Install into a scratch folder, and use what is there as a stranger would:
# install.sh MESON BUILD_ROOT SOURCE_ROOT COMPILER...
set -euo pipefail
meson=$1 build=$2 source=$3 compiler=("${@:4}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

installed() {
	find "$scratch/root" -path "$1" | grep . || {
		echo "$1 was not installed" >&2
		exit 1
	}
}

"$meson" install -C "$build" --no-rebuild --quiet --destdir "$scratch/root"
command=$(installed '*/bin/waitreport')
library=$(installed '*/libwaitreport.so')
description=$(installed '*/pkgconfig/waitreport.pc')
installed '*/include/waitreport/waitreport.h' >/dev/null

export LD_LIBRARY_PATH=${library%/*}
export PKG_CONFIG_PATH=${description%/*} PKG_CONFIG_SYSROOT_DIR=$scratch/root
export PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1
diff <("$command" --version) <(echo "waitreport $(pkg-config --modversion waitreport)")

read -ra flags < <(pkg-config --cflags --libs waitreport)
"${compiler[@]}" -std=c99 -pedantic-errors -Wall -Wextra -Werror -o "$scratch/client" \
	"$source/tests/project/client.c" "${flags[@]}"
cd "$source/tests/fixtures/demo"
diff <("$scratch/client" naps.data symfs kallsyms) - <<-END
	sleep_1s 1000320808
	sleep_100ms 100293089
	sleep_10ms 10246803
END
