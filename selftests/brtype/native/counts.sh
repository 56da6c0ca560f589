#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Counts follow how often code runs. Stock perf does the counting, without weights.
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"

build_shadows() {
	gcc -O1 -g -o shadows "$TOP/selftests/brtype/workloads/shadows.c"
}

# expect_even FUNCTION...: the calls of each in ./perf.data are within 25% of the others'.
expect_even() {
	perf script -F brstacksym | tr ' ' '\n' | awk -F / -v names="$*" '{ calls[$2]++ } END {
		for (i = split(names, name, " "); i; i--) {
			n = calls[name[i] "+0x0"]
			print name[i], n
			most = n > most ? n : most
			least = !least || n < least ? n + 0.1 : least
		}
		exit !(least > 50 && most <= 1.25 * least)
	}' >calls || fail "$(xargs <calls)"
}

code_after_a_clock_or_a_call_is_seen() {
	local source mode

	build_shadows
	for source in preload ptrace; do
		for mode in clock call; do
			brtype record -q -F 100 --source $source ./shadows $mode 1500
			expect_even first second third last
			brtype report --json >json
			expect_no_match 'time bias' json
		done
	done
	expect_checked perf.data
}

only_ticks_count_as_time() {
	local ticks

	build_shadows
	expect_status 0 brtype record -F 100 ./shadows call 1500
	ticks=$(perf script -F period | grep -cw 10000000)
	expect_match "^brtype: $(perf script -F period | wc -l) samples" stderr
	expect_match "^brtype: $ticks of the samples are ticks" stderr
	brtype report --json >json
	expect_match "\"samples\": $(perf script -F period | wc -l)," json
	expect_match "\"ticks\": $ticks," json
	expect_eq periods "0 10000000" "$(perf script -F period | sort -nu | xargs)"
	[ "$ticks" -le 160 ]
	expect_match "[0-9]+% of the program's CPU time was in the kernel" stderr
}

# It has 1% of the branches, and most of the time.
a_slow_loop_gets_its_share() {
	build_shadows
	brtype record -q ./shadows phases 5000
	perf script -F brstacksym | tr ' ' '\n' | awk '/^slow/ { slow++ } /^fast/ { fast++ }
		END { print share = 100 * slow / (slow + fast); exit !(share > 0.25 && share < 4) }' >share ||
		fail "it has $(cat share)%"
}

a_program_does_not_see_its_tracer() {
	build_shadows
	brtype record -q -F 200 ./shadows status 2000
}

# load REQUESTS
load() {
	until redis-cli -s socket ping >/dev/null 2>&1; do
		sleep 0.1
	done
	redis-benchmark -s socket -n "$1" -t set -q >/dev/null
}

each_step_of_a_redis_command_is_seen() {
	local server=(redis-server --port 0 --unixsocket "$PWD/socket" --save '' --logfile log)
	local steps=(processCommand setCommand setGenericCommand setKey) pid

	end_jobs_on_exit
	brtype record -q "${server[@]}" &
	load 1500000
	redis-cli -s socket shutdown
	wait $!
	expect_even "${steps[@]}"

	"${server[@]}" &
	pid=$!
	load 20000
	brtype record -q -p $pid &
	load 1500000
	redis-cli -s socket shutdown
	wait $!
	expect_even "${steps[@]}"
}

a_bias_that_remains_is_told() {
	local command

	build_shadows
	brtype record -q --depth 32 -o short.data ./shadows clock 500
	deny ptrace brtype record -q -o uncarried.data ./shadows call 1500
	for command in 'report -i' 'report --json -i' 'report --view loops -i' 'diff short.data' \
		'diff --json short.data' 'export --format bolt -o profile ./shadows -i'; do
		# shellcheck disable=SC2086
		brtype $command short.data >short 2>&1 && brtype $command uncarried.data >uncarried 2>&1
		expect_match 'short.data has a time bias: --depth 32' short
		expect_match 'uncarried.data has a time bias: [0-9]+% of its' uncarried
	done
	expect_match 'has a time bias: its stacks reach a fixed' \
		<(brtype report --json -i "$TOP/selftests/brtype/fixtures/x86_64/odds.data")
}

ktap_run code_after_a_clock_or_a_call_is_seen only_ticks_count_as_time a_slow_loop_gets_its_share \
	a_program_does_not_see_its_tracer each_step_of_a_redis_command_is_seen a_bias_that_remains_is_told
