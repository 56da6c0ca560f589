#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A program behaves under brtype record's ptrace source as it does without it.
# shellcheck disable=SC2016 # the quoted scripts are for other shells
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"

# Start a busy program under the recorder, and set $recorder and $program.
start_busy() {
	end_jobs_on_exit
	brtype record -q --source ptrace -F 2000 --depth 8 recorded spin-until-done >out &
	recorder=$!
	await test -s out -a -s perf.data
	program=$(head -n 1 out)
	await grep -qa /recorded perf.data
}

input_output_and_status_pass_through() {
	expect_status 42 record -q sh -c 'cat; recorded spin 20; echo err >&2; exit 42' <<<in
	expect_eq stdout in "$(cat stdout)"
	expect_eq stderr err "$(cat stderr)"
}

the_program_inherits_nothing_of_ours() {
	local show=(grep -Eh '^Sig(Blk|Ign)|open files' /proc/self/status /proc/self/limits)
	local odd=(env --block-signal=USR1 '--ignore-signal=CHLD,HUP')
	local under=(brtype record -q --source ptrace)

	ulimit -Sn 100
	expect_eq signals "$("${odd[@]}" "${show[@]}")" "$("${odd[@]}" "${under[@]}" "${show[@]}")"
	expect_status 0 "${under[@]}" ls /proc/self/fd <&-
	expect_eq files "$(ls /proc/self/fd <&-)" "$(cat stdout)"
}

a_pipe_closes_when_the_program_closes_it() {
	brtype record -q --source ptrace sh -c 'exec timeout 60 recorded spin-until-done >out' |
		{ cat && touch 'done'; }
}

a_crash_is_the_recorders_end_too() {
	ulimit -c 0
	expect_eq signal -11 "$(python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
		brtype record -q --source ptrace -F 2000 recorded crash)"
	expect_complete
}

waits_are_not_interrupted() {
	record -q -F 20000 waiter ping-pong
}

ignored_signals_neither_end_nor_prolong_a_wait() {
	record -q waiter ignored-signals
}

a_signal_that_another_thread_takes_ends_no_wait() {
	record -q waiter threads-and-signals
}

a_handled_signal_still_interrupts() {
	record -q waiter handled-signal
}

reads_and_writes_are_not_cut_short() {
	record -q -F 10000 waiter long-transfers
	record -q -F 10000 waiter pipe-transfers
	record -q -F 10000 waiter socket-transfers
}

a_sleeper_is_never_woken() {
	local sleeper

	end_jobs_on_exit
	mkfifo input
	waiter sleeper <input >out &
	sleeper=$!
	exec 3>input
	await test -s out
	await has_status $sleeper State S
	brtype record -q --source ptrace -F 2000 -p $sleeper 3>&- &
	await test -s perf.data
	kill -TERM $!
	wait $!
	has_status $sleeper TracerPid '0$'
	exec 3>&-
	wait $sleeper
	expect_eq wakeups 1 "$(tail -n 1 out)"
}

attaching_lets_go_cleanly() {
	local program

	end_jobs_on_exit
	recorded crowd 0 20 0 >out &
	program=$!
	await test -s out
	brtype record -q --source ptrace -F 2000 -p $program &
	await grep -qsa /recorded perf.data
	kill -INT $!
	wait $!
	expect_complete
	expect_eq tracers 0 "$(awk '/TracerPid/ { print $2 }' /proc/$program/task/*/status | sort -u)"

	record -q -p $program &
	await test -s perf.data.old
	touch 'done'
	wait $!
	wait $program
}

signals_for_the_recorder_reach_the_program() {
	local status=0

	start_busy
	kill -USR1 "$recorder"
	wait "$recorder" || status=$?
	expect_eq status $((128 + $(kill -l USR1))) $status
	expect_complete
}

the_recorder_stops_and_goes_on_with_the_program() {
	local target

	start_busy
	for target in "$program" "$recorder"; do
		kill -STOP "$program"
		await has_status "$recorder" State T
		has_status "$program" State '[tT]'
		kill -CONT "$target"
		await has_status "$program" State R
		await has_status "$recorder" State S
	done
	touch 'done'
	wait "$recorder"
}

the_terminal_controls_the_job() {
	timeout 120 python3 "$TOP/selftests/brtype/native/record_terminal.py"
	expect_complete
}

a_killed_recorder_leaves_the_program_running() {
	start_busy
	kill -KILL "$recorder"
	await has_status "$program" TracerPid '0$'
	expect_complete
	touch 'done'
	await grep -q finished out
}

a_killed_observer_leaves_the_program_running() {
	local status=0

	start_busy
	kill -KILL "$(awk '/TracerPid/ { print $2 }' "/proc/$program/status")"
	await has_status "$program" TracerPid '0$'
	touch 'done'
	wait "$recorder" || status=$?
	expect_eq status 1 $status
	expect_match finished out
	perf script -F brstack >stacks
	expect_match /COND stacks
}

a_background_child_is_let_go() {
	end_jobs_on_exit
	record -q sh -c 'recorded spin-until-done >out & until [ -s out ]; do sleep 0.01; done'
	has_status "$(cat out)" TracerPid '0$'
	touch 'done'
	await grep -q finished out
}

forbidden_ptrace_is_explained() {
	echo earlier >perf.data
	expect_status 1 deny ptrace brtype record --source ptrace touch ran
	expect_match 'ptrace is forbidden.*SYS_PTRACE' stderr
	expect_status 1 record -q -o outer.data brtype record --source ptrace touch ran
	expect_match 'already traced by process' stderr
	[ ! -e ran ]
	expect_eq "the earlier file" earlier "$(cat perf.data)"
}

set_uid_programs_are_explained() {
	local as_user=()

	[ -u /usr/bin/passwd ] || skip "no set-uid program to run"
	has_status $$ NoNewPrivs 0 || skip "set-uid programs gain no rights here"
	[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	cp "$BUILD/brtype" .
	chmod 777 .
	expect_status 1 "${as_user[@]}" ./brtype record --source ptrace passwd --help
	expect_match 'passwd was not run: .*set-uid.*as root' stderr
	[ ! -s stdout ]
	[ ! -e perf.data ]
	expect_status 0 "${as_user[@]}" ./brtype record --source ptrace -F 2000 \
		sh -c 'passwd --help; i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done'
	expect_match 'warning: passwd .* runs unprivileged' stderr
	expect_match ' [1-9][0-9]* entries' stderr
}

ktap_run input_output_and_status_pass_through the_program_inherits_nothing_of_ours \
	a_pipe_closes_when_the_program_closes_it a_crash_is_the_recorders_end_too \
	waits_are_not_interrupted ignored_signals_neither_end_nor_prolong_a_wait \
	a_signal_that_another_thread_takes_ends_no_wait \
	a_handled_signal_still_interrupts reads_and_writes_are_not_cut_short a_sleeper_is_never_woken \
	attaching_lets_go_cleanly signals_for_the_recorder_reach_the_program \
	the_recorder_stops_and_goes_on_with_the_program the_terminal_controls_the_job \
	a_killed_recorder_leaves_the_program_running a_killed_observer_leaves_the_program_running \
	a_background_child_is_let_go forbidden_ptrace_is_explained set_uid_programs_are_explained
