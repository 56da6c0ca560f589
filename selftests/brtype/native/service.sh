#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Recording what is running already: targets, limits, rotation, containers and JIT code.
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"
# shellcheck source=selftests/brtype/harness/server.sh
. "$TOP/selftests/brtype/harness/server.sh"

FIB='function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
	while (process.cpuUsage().user < 6e5) fib(25); console.log(String(process.pid))'

# Sets $spinner.
start_spinner() {
	end_jobs_on_exit
	recorded spin-until-done >>out &
	spinner=$!
	await grep -qsx $spinner out
}

# series: the files, oldest first
series() {
	find . -regex './perf.data.[0-9]*' | sort
}

has_files() {
	[ "$(series | wc -l)" -ge "$1" ]
}

# Each has its event, mappings, names and build-ids, for stock perf.
expect_each_stands_alone() {
	local file

	for file in $(series); do
		expect_match '\.[0-9]{16}$' <(echo "$file")
		expect_match '^brtype-computed' <(perf evlist -i "$file")
		perf script -i "$file" -F comm,ip,sym >samples
		[ -s samples ] || continue
		expect_match '/recorded$' <(perf buildid-list -i "$file")
		expect_no_match 'unknown\]$|^ *:' samples
		cat samples >>all-samples
	done
	expect_match 'recorded .* busy_' all-samples
}

# The size is that of 800 samples, with which chance moves the light requests' share by 1.5 points.
a_pool_of_workers_gets_its_samples() {
	local covered light truth

	needs_perf_events
	end_jobs_on_exit
	# Other jobs would keep each worker waiting for far longer than its request takes.
	renice -n -9 -p $BASHPID >/dev/null || echo "so other jobs can disturb this test"
	measure_server 200 120 brtype record -q -F 200 --depth 8 --max-size 200K >result
	read -r covered light truth <result
	echo "$covered% of the time is covered; light requests have $light% of it, and truly $truth%"
	awk '{ exit $1 < 75 || $1 > 115 || ($2 - $3) ^ 2 > 64 }' result
}

without_perf_events_the_missed_bursts_are_told() {
	end_jobs_on_exit
	measure_server 200 2 deny perf brtype record -q -F 200 2>stderr
	expect_match 'stand for only .* skewed; allow perf events, or load the brtype module' stderr
}

several_processes_or_one_thread() {
	local first tid

	start_spinner
	first=$spinner
	start_spinner
	record -q -p $first -p $spinner,$first -- sleep 0.5
	expect_eq processes "$(sort -n out | xargs)" "$(perf script -F pid | sort -nu | xargs)"
	expect_status 1 record -p $first,"$(sh -c 'echo $$')"
	expect_match 'does not exist' stderr

	server 2 >ready &
	await test -s ready
	tid=$(find /proc/$!/task -mindepth 1 -maxdepth 1 -printf '%f\n' | sort -n | tail -n 1)
	record -q -t "$tid" --duration 1
	expect_eq threads "$tid" "$(perf script -F tid | sort -u | xargs)"
}

a_delay_and_a_duration() {
	local start

	start=$(python3 -c 'import time; print(time.monotonic())')
	expect_status 3 record -D 400 --duration 0.5 sh -c 'timeout 1.5 recorded spin-until-done; exit 3'
	expect_match 'the command runs on' stderr
	perf script -F time | awk -v start="$start" 'NR == 1 { first = $1 + 0 } { last = $1 + 0 }
		END { print first - start, last - first; exit first - start < 0.4 || last - first > 0.8 || NR < 10 }'
}

the_size_is_limited() {
	start_spinner
	record -q --depth 256 --max-size 300K -p $spinner
	expect_complete
	(($(stat -c %s perf.data) >= 300 * 1024 && $(stat -c %s perf.data) < 3000 * 1024))
}

compressed_files_and_pipes_are_whole() {
	expect_status 0 brtype record -z -F 200 recorded spin 300
	SOURCE=preload expect_complete
	expect_match "^brtype: $(wc -l <stacks) samples, $(wc -w <stacks) entries" stderr
	[ "$(stat -c %s perf.data)" -lt $((4 * $(wc -w <stacks))) ]
	expect_match "^# entries: $(wc -w <stacks)\$" <(brtype-check perf.data)
	record -z9 -o - recorded spin 100 2>stderr >pipe.data
	expect_match "^brtype: $(perf script -i - -F period <pipe.data | wc -l) samples" stderr
}

files_rotate_by_time_and_by_size() {
	brtype record -q -z -F 200 --switch-output=0.2s recorded spin 700
	has_files 3
	[ ! -e perf.data ]
	expect_each_stands_alone
	rm perf.data.*

	start_spinner
	expect_status 0 record --depth 64 --switch-output 50K --switch-max-files 3 --max-size 600K -p $spinner
	expect_eq "kept files" "$(sed -n 's/^brtype: wrote /.\//p' stderr | tail -n 2)" "$(series | head -n 2)"
	expect_eq "their number" 3 "$(series | wc -l)"
	expect_each_stands_alone
}

files_rotate_at_a_signal() {
	local recorder

	end_jobs_on_exit
	brtype record -q -F 200 --switch-output recorded spin-until-done >out &
	recorder=$!
	await test -s out
	sleep 0.2
	kill -USR2 $recorder
	await has_files 1
	sleep 0.2
	touch 'done'
	wait $recorder
	expect_eq files 2 "$(series | wc -l)"
	expect_each_stands_alone
}

a_killed_recorder_leaves_whole_files() {
	start_spinner
	brtype record -q -F 500 --switch-output=0.1s -p $spinner &
	await has_files 3
	pkill -KILL -P $! brt-observer
	wait $! && fail "the recorder did not notice"
	await has_status $spinner State R
	expect_empty "other files" "$(find . -type f ! -name 'perf.data.*' ! -name out)"
	expect_each_stands_alone
}

a_rebuild_loses_nothing() {
	cp "$(command -v recorded)" job
	brtype record -q -N -F 200 -o uncached.data ./job spin 100
	[ ! -e "$PERF_BUILDID_DIR" ]
	brtype record -q -F 200 ./job spin 100
	cp "$(command -v mapper)" job
	expect_match ' busy_[a-z]+\+0x' <(brtype report --top 1)
	expect_match ' busy_' <(perf --buildid-dir "$PERF_BUILDID_DIR" script -F ip,sym)
}

a_stopped_container_loses_nothing() {
	local unshare=(unshare --map-root-user --mount --pid --fork --kill-child)

	"${unshare[@]}" true || skip "no PID namespace can be made here"
	end_jobs_on_exit
	mkdir app
	"${unshare[@]}" sh -c "mount -t tmpfs none app && cp '$(command -v recorded)' app/job &&
		exec app/job spin-until-done" >out &
	await test -s out
	record -q -p "$(pgrep -P $!)" --duration 0.3
	touch 'done'
	wait $!
	expect_empty "the host's folder" "$(ls app)"
	expect_match ' busy_[a-z]+\+0x' <(brtype report --top 1)
}

debuginfod_is_asked_where_it_is_set_up() {
	local folder

	cp "$(command -v recorded)" job
	folder=server/buildid/$(readelf -n job | sed -n 's/.*Build ID: //p')
	mkdir -p "$folder"
	objcopy --only-keep-debug job "$folder/debuginfo"
	strip job
	brtype record -q -N -F 200 ./job spin 100
	mv job "$folder/executable"
	brtype report --top 1 >shown 2>stderr
	expect_no_match busy_ shown
	DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/fetched brtype report --top 1 >shown
	expect_match ' busy_[a-z]+\+0x' shown
}

a_perf_map_names_jit_code() {
	local pid

	pid=$(brtype record -q -N -F 200 node --perf-basic-prof -e "$FIB")
	mkdir -p root/tmp
	expect_match 'fib.*perf-[0-9]+\.map' <(brtype report --top 3)
	mv "/tmp/perf-$pid.map" root/tmp
	expect_match fib <(brtype report --top 3 --symfs root 2>/dev/null)
	brtype report --top 3 >shown
	expect_no_match fib shown
	mkfifo "/tmp/perf-$pid.map"
	timeout 20 brtype report --top 3 | cmp - shown
	rm "/tmp/perf-$pid.map"
}

a_jitdump_gives_the_code_too() {
	local source

	for source in preload ptrace; do
		brtype record -q -N -F 200 --depth 64 --source $source node --perf-prof -e "$FIB" >pid
		expect_match "fib.*jit-$(cat pid)\.dump" <(brtype report --top 3)
		brtype annotate --stdio --top 1 >listing
		expect_match fib listing
		expect_match ' COND taken' listing
		expect_checked perf.data
		perf --buildid-dir "$PERF_BUILDID_DIR" inject --jit -i perf.data -o jitted.data
		expect_match 'fib.*jitted-' <(perf script -i jitted.data -F ip,sym,dso)
		rm jitted*
	done
}

ktap_run a_pool_of_workers_gets_its_samples \
	without_perf_events_the_missed_bursts_are_told several_processes_or_one_thread a_delay_and_a_duration \
	the_size_is_limited compressed_files_and_pipes_are_whole files_rotate_by_time_and_by_size \
	files_rotate_at_a_signal a_killed_recorder_leaves_whole_files a_rebuild_loses_nothing \
	a_stopped_container_loses_nothing debuginfod_is_asked_where_it_is_set_up \
	a_perf_map_names_jit_code a_jitdump_gives_the_code_too
