#!/bin/bash
# Data flows one way: layers.sh SOURCE_ROOT
set -euo pipefail
cd "$1"

layers=(base perfdata events stacks timeline analysis api)
status=0

# forbid WHY PATTERN PATH...
forbid() {
	if grep -rnE --include='*.[ch]' "^#\\s*include\\s*[\"<]($2)" "${@:3}"; then
		echo "^ $1"
		status=1
	fi
}

for folder in lib/*/; do
	name=$(basename "$folder")
	if [[ " ${layers[*]} include " != *" $name "* ]]; then
		echo "$folder has no place in the list of layers in $0"
		status=1
	fi
done

for i in "${!layers[@]}"; do
	later=$(printf '%s/|' "${layers[@]:i+1}" tools)
	forbid "a layer includes only those before it" "$later\\.\\./" "lib/${layers[i]}"
	[[ ${layers[i]} == stacks ]] ||
		forbid "only lib/stacks uses elfutils" 'elfutils/|libelf|gelf' "lib/${layers[i]}"
done
forbid "the public header stands alone" '[a-z]+/' lib/include
forbid "the command knows nothing of perf.data" 'perfdata/' tools
exit "$status"
