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
example=$(installed '*/doc/waitreport/example.c')
installed '*/include/waitreport/waitreport.h' >/dev/null
installed '*/libwaitreport.so.0' >/dev/null
installed '*/bash-completion/completions/waitreport' >/dev/null

export LD_LIBRARY_PATH=${library%/*}
export PKG_CONFIG_PATH=${description%/*} PKG_CONFIG_SYSROOT_DIR=$scratch/root
export PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1
diff <("$command" --version) <(echo "waitreport $(pkg-config --modversion waitreport)")

read -ra flags < <(pkg-config --cflags --libs waitreport)
"${compiler[@]}" -std=c99 -pedantic-errors -Wall -Wextra -Werror -o "$scratch/example" \
	"$example" "${flags[@]}"
cd "$source/tests/fixtures/demo"
diff <("$scratch/example" naps.data symfs kallsyms | grep -E '(: |^)naps ') - <<-END
	1000320808 ns (exact): naps in nanosleep at _start main sleep_1s nap
	100293089 ns (exact): naps in nanosleep at _start main sleep_100ms nap
	10246803 ns (exact): naps in nanosleep at _start main sleep_10ms nap
	naps spent 1000320808 ns in nanosleep
	naps spent 100293089 ns in nanosleep
	naps spent 10246803 ns in nanosleep
END
