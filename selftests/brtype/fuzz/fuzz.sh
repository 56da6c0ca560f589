#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: fuzz.sh SECONDS [TARGET]...
#
# Run each target, by default all of them, for so long. The corpus is kept for the next run.
set -euo pipefail
# shellcheck source=selftests/brtype/fuzz/common/targets.sh
. "$(dirname "$0")/common/targets.sh"

seconds=$1 targets=("${@:2}") status=0
[ $# -gt 1 ] || mapfile -t targets < <(find "$TARGETS" -type f -printf '%P\n' | sort)

mkdir -p "$BUILD/fuzz/work"
cd "$BUILD/fuzz/work"
make_seeds

TIMEFORMAT='  %0R s, with %0U s of user and %0S s of system time'
for target in "${targets[@]}"; do
	log=$PWD/${target//\//-}.log
	echo "$target"
	if time run_target "$target" -max_total_time="$seconds" >"$log" 2>&1; then
		awk '$2 == "DONE" { print "  no fault in", substr($1, 2), "inputs, which reached", $4, "edges" }' "$log"
	else
		tail -n 40 "$log"
		echo "  FAILED: see $log"
		status=1
	fi
done
exit $status
