# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The start of a benchmark: it goes on in an empty folder, and ends at the first failure.
set -euo pipefail

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd -P)
BUILD=${BUILD:-$TOP/build}
PATH=$BUILD:$BUILD/selftests/bench:$BUILD/selftests/programs:$PATH

# shellcheck source=selftests/brtype/harness/workloads.sh
. "$TOP/selftests/brtype/harness/workloads.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# summarise FORMAT: the numbers on standard input as "MEDIAN (FIRST QUARTILE to THIRD)".
summarise() {
	sort -g | awk -v f="$1" '{ v[NR] = $1 } END {
		q = int((NR + 3) / 4)
		printf f " (" f " to " f ")", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[q], v[NR + 1 - q]
	}'
}

# quietly COMMAND...: show its output only if it fails.
quietly() {
	"$@" >quietly.log 2>&1 || { cat quietly.log >&2 && false; }
}

# build_baseline: set "baseline" to the brtype to compare with. BASELINE is a commit or a build's folder.
# shellcheck disable=SC2034
build_baseline() {
	baseline=${BASELINE:=0cfef30}/brtype
	[ ! -x "$baseline" ] || return 0
	mkdir "$scratch/baseline"
	git -C "$TOP" archive "$BASELINE" | tar -x -C "$scratch/baseline"
	quietly env -u MAKEFLAGS make -C "$scratch/baseline" -j "$(nproc)" O=build tools
	baseline=$scratch/baseline/build/brtype
}

# shellcheck disable=SC2034
LAST_CPU=$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)

# entries_of FILE: from the closing line of brtype record
entries_of() {
	sed -n 's/.* samples, \([0-9]*\) entries,.*/\1/p' "$1"
}
