#!/bin/bash
# The code keeps to its layers and limits: layers.sh SOURCE_ROOT
# The rules are in layers.awk. Each breach is printed on a line that starts with its rule's name.
set -euo pipefail
export LC_ALL=C
rules=$(realpath "$(dirname "$0")/layers.awk")
cd "$1"

mapfile -t files < <(find lib tools tests -name '*.[ch]' -not -path 'tests/fixtures/*' | sort)
awk -f "$rules" "${files[@]}"
