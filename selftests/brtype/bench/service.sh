#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Attaching to servers without the module: what the samples stand for, and what they cost.
# Documentation/reference/performance.md has the method.
# shellcheck source=selftests/brtype/harness/bench.sh
. "$(dirname "$0")/../harness/bench.sh"
# shellcheck source=selftests/brtype/harness/server.sh
. "$TOP/selftests/brtype/harness/server.sh"

ROUNDS=${ROUNDS:-61}
POOL_SECONDS=${POOL_SECONDS:-15}

# At the default rate, chance alone would move a share by 3 points.
pools() {
	local wrapper workers

	printf '%-20s %8s %12s %16s %10s\n' '' workers 'covered, %' 'light kind, %' 'truly, %'
	for wrapper in env 'deny perf'; do
		for workers in 8 64 500; do
			# shellcheck disable=SC2046,SC2086
			printf '%-20s %8d %12s %16s %10s\n' "$wrapper" $workers \
				$(measure_server $workers "$POOL_SECONDS" $wrapper brtype record -q --source ptrace -F 150 --depth 32)
		done
	done
}

# load FILE: add the requests a second, and the 99th percentile and the longest of their times.
# The pause lets a recorder attach.
load() {
	sleep 0.1
	redis-benchmark -s "$PWD/socket" -c 20 -n 120000 -r 10000 --csv ZADD set __rand_int__ m__rand_int__ |
		awk -F '"' 'NR == 2 { print $4, $14, $16 }' >>"$1"
}

# column NAME FORMAT EXPRESSION
column() {
	paste plain "$1" | awk "{ print $3 }" | summarise "$2"
}

# attach NAME RECORDER: add a line each to NAME and to NAME.rate.
attach() {
	local start

	"$2" record -N --source ptrace -p "$server" 2>log &
	read -r start _ <"/proc/$server/schedstat"
	load "$1"
	kill $!
	wait $!
	awk -v start="$start" -v entries="$(entries_of log)" '{ print 1e9 * entries / ($1 - start) }' \
		"/proc/$server/schedstat" >>"$1.rate"
}

# shellcheck disable=SC2016
redis() {
	local round server name

	redis-server --port 0 --unixsocket "$PWD/socket" --save '' >/dev/null &
	server=$!
	sleep 0.5
	load warm-up
	for ((round = 0; round < ROUNDS; round++)); do
		attach recorded brtype
		load plain
		attach baseline "$baseline"
		load control
	done
	kill $server
	echo "Redis at the defaults: medians of $ROUNDS rounds, with quartiles"
	echo "two plain runs: p99 latency, as a ratio: $(column control %.3f '$5 / $2')"
	for name in recorded baseline; do
		echo "$name: throughput, as a ratio: $(column $name %.3f '$4 / $1')"
		echo "$name: p99 latency, as a ratio: $(column $name %.3f '$5 / $2')"
		echo "$name: longest request, in ms: $(column $name %.2f '$6'), and $(column $name %.2f '$3') alone"
		echo "$name: entries a CPU-second: $(summarise %.0f <$name.rate)"
	done
}

build_baseline
for part in ${PARTS:-pools redis}; do
	$part
	echo
done
