#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Costs for each call and each unit of work, and the gate of brtype diff. Callgrind is the judge.
# shellcheck source=selftests/brtype/harness/views.sh
. "$(dirname "$0")/../harness/views.sh"

HANDLER=$TOP/selftests/brtype/workloads/handler.c

# version NAME [OPTION]...: build ./NAME, and record it into NAME.data.
version() {
	gcc -O2 -g -o "$1" "$HANDLER" "${@:2}"
	brtype record -q -N -F 250 -o "$1.data" "./$1" 1200
}

# holds EXPRESSION: of the JSON in ./stdout, which is d
holds() {
	/usr/bin/python3 -c "import json, sys; d = json.load(open('stdout')); sys.exit(not ($1))" ||
		fail "not so: $1, in $(head -c 3000 stdout)"
}

# exact PROGRAM FUNCTION: its instructions for each request, with those of its callees
exact() {
	valgrind -q --tool=callgrind --callgrind-out-file=counts --toggle-collect="$2" "./$1" 0
	awk '$1 == "summary:" { print $2 / 65535 }' counts
}

costs_agree_with_callgrind() {
	version base
	expect_status 0 brtype report --json --view functions --per handle_request -i base.data
	holds "d['per']['symbol'] == 'handle_request' and 0 < d['per']['margin'] < 20"
	holds "abs(d['per']['instructions'] / $(exact base main) - 1) < 0.02"
	holds "abs({r['symbol']: r for r in d['functions']}['parse']['instructions_per_call'] / $(exact base parse) - 1) < 0.02"
	holds "{r['symbol']: r for r in d['functions']}['main']['instructions_per_call'] is None"
	holds "abs(d['per']['calls'] - 4) < 0.02"
	expect_status 0 brtype report --json --view loops -S look_up -i base.data
	holds "abs(100 * d['loops'][0]['instructions_per_iteration'] / $(exact base look_up) - 1) < 0.02"
	expect_status 1 brtype report --per handle -i base.data
	expect_match "no function 'handle'" stderr
}

a_slower_function_is_found() {
	local change

	version base
	version slow -DSLOW_PARSE
	change="$(exact slow main) / $(exact base main) - 1"
	expect_status 3 brtype diff --json --limit 1 --per handle_request base.data slow.data
	holds "d['verdict'] == 'slower' and abs(d['change'] - ($change)) < 0.005"
	holds "[r['symbol'] for r in d['costs']] == ['parse'] == [r['symbol'] for r in d['loop_costs']]"
	holds "d['line_costs'][0]['line'] == $(grep -n 'key >> 15' "$HANDLER" | cut -d : -f 1)"
	expect_status 3 brtype diff --json --limit 1 base.data slow.data
	holds "abs(d['costs'][0]['after'] / $(exact slow parse) - 1) < 0.02"
	expect_status 0 brtype diff --limit 50% base.data slow.data
	expect_match '^Slower: .* within the limit of 50%' <(head -n 1 stdout)
	expect_status 0 brtype diff --json --limit 1 slow.data base.data
	holds "d['verdict'] == 'faster'"
	expect_status 0 brtype diff --markdown base.data slow.data
	expect_match '^\*\*Slower: ' stdout
	expect_match '^\| \+[0-9.]+% \|.* \| .parse. \|' stdout
	expect_status 3 brtype diff --limit 1 --html page.html base.data slow.data
	expect_match '"verdict":"Slower: ' page.html
}

more_calls_are_found() {
	local per

	version base
	version twice -DCHECK_TWICE
	for per in --per=handle_request --top=20; do
		expect_status 3 brtype diff --json --limit 1 $per base.data twice.data
		holds "d['costs'][0]['symbol'] == 'check' and abs(d['costs'][0]['calls_change'] - 1) < 0.1"
	done
}

the_same_work_passes() {
	version base
	version again
	version inlined -DLOOKUP_INLINING=always_inline -Wno-attributes
	cp base.data a,b.data
	expect_status 0 brtype diff --json --limit 1 --per handle_request a,b.data again.data
	holds "d['verdict'] == 'same' and d['costs'] == []"
	expect_status 0 brtype diff --json --limit 2 --per handle_request base.data,again.data inlined.data
	holds "abs(d['change']) < 0.02 and d['before']['samples'] > 1.5 * d['after']['samples']"
}

thin_recordings_say_so() {
	version base
	mkdir empty
	brtype record -q -N -F 90 -o thin.data ./base 60
	brtype record -q -N -D 9000 -o empty.data ./base 0
	expect_status 4 brtype diff --json --limit 1 --per handle_request base.data thin.data
	holds "d['verdict'] == 'unknown' and d['record_longer'] > 2"
	expect_status 4 brtype diff --limit 1 base.data empty.data
	expect_match '^Unknown: .* Record at least [0-9]+ times as long' stdout
	expect_status 4 brtype diff --limit 0.001 base.data base.data
	expect_status 0 brtype report --view branches --per handle_request -i thin.data
	expect_match '^# Note: the stacks hold [0-9]+ calls of handle_request' stdout
	expect_status 0 brtype diff base.data thin.data
	expect_status 4 brtype diff --limit 1 --symfs empty base.data base.data
	expect_match '^Unknown: the instructions cannot be counted' stdout
	expect_status 2 brtype diff --limit many base.data base.data
	expect_status 1 brtype diff --limit 1 base.data,gone.data base.data
}

scripts_get_a_summary() {
	gcc -O2 -o base "$HANDLER"
	brtype record -N --summary stdout --min-entries 100 ./base 500 2>log
	holds "d['file'] == 'perf.data' and d['bytes'] == $(stat -c %s perf.data) and d['source'] == 'preload'"
	holds "f\"{d['samples']} samples, {d['entries']} entries\" in open('log').read() and d['thin']"
	expect_status 1 brtype record -q -N -F 90 --summary summary --min-entries 99999999 ./base 100
	expect_match 'asks for 99999999' stderr
	expect_match '"entries": [1-9]' summary
	expect_checked perf.data
	expect_status 7 brtype record -q --min-entries 99999999 sh -c 'exit 7'
	expect_status 1 brtype record --summary no/such/folder touch ran
	[ ! -e ran ]
	expect_status 2 brtype record --summary ./perf.data true
}

ktap_run costs_agree_with_callgrind a_slower_function_is_found more_calls_are_found \
	the_same_work_passes thin_recordings_say_so scripts_get_a_summary
