# shellcheck shell=bash
# What the other scripts share. Source it. Everything that it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${BUILD_DIR:-$root/build}
build_packages=(
	meson pkg-config gcc g++ libtraceevent-dev libdw-dev libelf-dev check libzstd-dev zlib1g-dev
	libxxhash-dev libiberty-dev libseccomp-dev liblzma-dev xz-utils scdoc
)

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# need_packages PACKAGE...: install those Debian packages that are missing.
need_packages() {
	local package missing=() as_root=()

	if ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian, so you have to provide what it calls: $*" >&2
		return
	fi
	for package; do
		[[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0

	if ((EUID != 0)); then
		command -v sudo >/dev/null || die "ask root to run: apt-get install ${missing[*]}"
		as_root=(sudo)
	fi
	echo "Installing ${missing[*]}" >&2
	"${as_root[@]}" apt-get -qq update >&2
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq install -y --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# configure [MESON_OPTION...]: set up the build folder, unless it is there already.
configure() {
	need_packages "${build_packages[@]}"
	[[ -f $build_dir/build.ninja ]] || meson setup "$@" "$build_dir" "$root" >&2 </dev/null
}

# build [TARGET...]: bring these targets, or all, up to date.
build() {
	configure "-Dtests=true"
	ninja -C "$build_dir" -j "$(nproc)" "$@" >&2 </dev/null
}

# Bring the command up to date, and print its path.
built_command() {
	build tools/waitreport/waitreport && echo "$build_dir/tools/waitreport/waitreport"
}

# list_views COMMAND: print the views of its --help, one on each line. One that compares two
# recordings is followed by " @", which stands for the first of them.
list_views() {
	local view

	for view in $("$1" --help | sed -n '/^Views:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		if [[ $("$1" "$view" --help) == *"BEFORE AFTER"* ]]; then
			view+=" @"
		fi
		echo "$view"
	done
}
