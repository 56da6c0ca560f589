#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a sample by ptrace costs in a process with many threads or mappings.
# Documentation/reference/performance.md has the method.
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"

FAST=400

# The busy thread's CPU time and stops, the observer's CPU time, and the clock
counters() {
	local observer

	observer=$(pgrep -P $! brt-observer)
	awk -v now="${EPOCHREALTIME/[.,]/}" 'FILENAME ~ /task/ { recorder += $1; next }
		FILENAME ~ /schedstat/ || /^voluntary/ { printf "%s ", /^voluntary/ ? $2 : $1 }
		END { printf "%.0f %s ", recorder, now }' \
		"/proc/$1/schedstat" "/proc/$1/status" "/proc/$observer"/task/*/schedstat
}

# crowd LABEL THREADS MAPPINGS [WRAPPER]...
crowd() {
	local round pid

	rm -f out 'done'
	"${@:4}" brtype record -q --source ptrace -F $FAST recorded crowd 0 "$2" "$3" >out &
	until [ -s out ]; do
		sleep 0.1
	done
	sleep 1
	pid=$(cat out)
	for ((round = 0; round < 5; round++)); do
		counters "$pid"
		sleep 0.4
		counters "$pid"
		echo
	done >readings
	touch 'done'
	wait $!
	printf '%-28s %7d %8d  %-20s %s\n' "$1" "$2" "$3" \
		"$(awk '{ print ($8 - $4 - ($5 - $1) / 1000) / ($6 - $2) }' readings | summarise %.0f)" \
		"$(awk '{ print ($7 - $3) / 1000 / ($6 - $2) }' readings | summarise %.0f)"
}

printf '%-28s %7s %8s  %-20s %s\n' 'Cost of a sample, us' threads mappings 'thread stopped' \
	"recorder's CPU time"
crowd 'this kernel' 0 0
crowd 'this kernel' 200 0
crowd 'this kernel' 2000 0
crowd 'this kernel' 0 30000
crowd 'without perf events' 0 0 deny perf
crowd 'without PROCMAP_QUERY' 0 0 deny map-query
crowd 'without PROCMAP_QUERY' 0 30000 deny map-query
echo
