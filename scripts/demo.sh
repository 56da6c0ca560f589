#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: demo.sh BUILD
#
# Record Python, show its branches, check the method against the CPU, and write the page.
# Then find a planted regression. It needs no privilege.
set -euo pipefail

top=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
PATH=$build:$PATH

show() {
	printf '\n# %s\n$ %s\n' "$1" "${*:2}"
	"${@:2}"
}

mkdir -p "$build/demo"
cd "$build/demo"
cp "$top/selftests/brtype/workloads/library.py" .

show "Record a real program" brtype record -F 500 -- /usr/bin/python3 library.py 100
show "Its branches, by type" brtype report --top 4
show "Its hottest loops, and how often they go round" brtype report --view loops --top 4
show "The same look-ahead, compared with the single-stepped CPU" \
	brtype-check --verify --entries 10000 -- /usr/bin/python3 library.py 20
show "Every view and the hot functions' graphs, in one page" brtype report --html report.html

cp "$top/selftests/brtype/workloads/handler.c" .
cc -O2 -g -o handler handler.c
show "Record a request handler" brtype record -q -F 250 -o before.data -- ./handler 2000
cc -O2 -g -o handler -DSLOW_PARSE handler.c
show "Record it with one more line in its parser" brtype record -q -F 250 -o after.data -- ./handler 2000
status=0
show "The gate for CI finds that line" \
	brtype diff --per handle_request --limit 1 before.data after.data || status=$?
echo "Its exit status is $status."
[ $status = 3 ]
printf '\nPython'\''s recording is %s. Stock perf reads it too: perf report -b -i FILE\n' "$PWD/perf.data"
printf 'The page is file://%s\n' "$PWD/report.html"
