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
	expect_match finished out
}

a_crash_is_the_recorders_end_too() {
	ulimit -c 0
	expect_eq signal -11 "$(python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
		brtype record -q --source ptrace -F 2000 recorded crash)"
	expect_complete
}

# A program that sleeps or stays in the kernel may get no sample, but its end is recorded.
expect_followed() {
	[ "$(count_records EXIT)" -gt 0 ] || fail "the program was not followed to its end"
}

# record_both_ways HZ ARGUMENT...: threads are stopped by a tick, and then by PTRACE_INTERRUPT.
record_both_ways() {
	record -q -F "$@"
	expect_followed
	rm perf.data
	timeout -k 5 120 deny perf brtype record -q --source ptrace --depth 8 -F "$@"
	expect_followed
}

# with_shim SOURCE COMMAND...: the recorder finds this C in place of its libc's functions.
with_shim() {
	gcc -D_GNU_SOURCE -shared -fPIC -x c -o shim.so - <<<"$1"
	LD_PRELOAD=$PWD/shim.so "${@:2}"
}

waits_are_not_interrupted() {
	record_both_ways 20000 waiter ping-pong
	expect_complete
}

ignored_signals_neither_end_nor_prolong_a_wait() {
	record_both_ways 2000 waiter ignored-signals 2>stderr
	expect_empty refusals "$(sed -n '/is not sampled/p' stderr)"
}

no_event_turns_itself_off_on_a_kernel_that_may_hang() {
	local shim='#include <stdio.h>
		#include <stdlib.h>
		#include <sys/syscall.h>
		#include <sys/utsname.h>
		#include <linux/perf_event.h>
		#include <unistd.h>
		int uname(struct utsname *name) {
			syscall(SYS_uname, name);
			return sprintf(name->release, "%s", getenv("RELEASE")) < 0;
		}
		int ioctl(int fd, unsigned long request, long arg) {
			if (request == PERF_EVENT_IOC_REFRESH)
				fclose(fopen(getenv("RELEASE"), "w"));
			return syscall(SYS_ioctl, fd, request, arg);
		}' release

	needs_perf_events
	for release in 6.15.4 6.16.9 6.17.0-5-generic 6.18.0; do
		RELEASE=$release with_shim "$shim" record -q recorded spin 100
		[ "$(count_records SAMPLE)" -gt 20 ]
	done
	expect_eq "kernels with such events" "6.15.4 6.18.0" "$(echo 6.*)"
}

a_signal_that_another_thread_takes_ends_no_wait() {
	record -q -F 200 waiter threads-and-signals
	expect_complete
}

the_end_of_a_child_wakes_no_thread() {
	needs_perf_events
	record -q -F 200 waiter threads-and-children
	expect_complete
}

the_end_of_a_child_cuts_no_call() {
	record_both_ways 2000 waiter terminal-read
	record_both_ways 2000 waiter full-backlog
}

a_handled_signal_still_interrupts() {
	record_both_ways 2000 waiter handled-signal
}

reads_and_writes_are_not_cut_short() {
	local mode

	for mode in {long,pipe,socket}-transfers datagram-batches; do
		record_both_ways 10000 waiter "$mode"
	done
}

a_sandbox_sees_only_the_programs_own_calls() {
	record_both_ways 10000 waiter sandboxed-transfers
}

# There a system call leaves rcx as it was.
calls_are_known_on_cpus_with_fred() {
	local mode shim='#include <dlfcn.h>
		#include <sys/user.h>
		long ptrace(int request, int tid, void *addr, struct user_regs_struct *regs) {
			long result = ((long (*)())dlsym(RTLD_NEXT, "ptrace"))(request, tid, addr, regs);
			if (request == 12 && !result && (int)regs->orig_rax >= 0)
				regs->rcx = 0;
			return result;
		}'

	needs_x86
	for mode in pipe-transfers ping-pong; do
		with_shim "$shim" record_both_ways 10000 waiter $mode
	done
}

a_program_serves_only_its_own_faults() {
	faulter may-serve >allowed
	[ "$(cat allowed)" = yes ] || skip "userfaultfd is not allowed"
	faulter own-faults
	record_both_ways 2000 faulter own-faults
	expect_complete
}

# expect_no_stack_passes_the_fault MODE
expect_no_stack_passes_the_fault() {
	record -q --depth 256 faulter "$1"
	perf script -F brstacksym >stacks
	expect_no_match past_the_fault stacks
	expect_match /touch stacks
}

stacks_end_at_a_protection_key() {
	local mode

	grep -qw ospke /proc/cpuinfo || skip "there are no protection keys"
	for mode in key-{load,store,later,long-store}; do
		expect_no_stack_passes_the_fault "$mode"
	done
}

stacks_end_at_the_end_of_a_file() {
	expect_no_stack_passes_the_fault past-the-end
}

memory_that_never_comes_holds_no_thread() {
	expect_status 0 with_shim '#include <unistd.h>
		#include <sys/syscall.h>
		long process_vm_readv(long a, long b, long c, long d, long e, long f) {
			static int calls;
			if (++calls == 20)
				sleep(4);
			return syscall(SYS_process_vm_readv, a, b, c, d, e, f);
		}' record -q recorded longest-pause 1500
	[ "$(cat stdout)" -lt 2000 ]
	expect_match 'took too long' stderr
}

# 180 of these stacks fill the recorder's 8 MB, and the rate asks for 3,000.
a_slow_reader_costs_samples_and_not_the_programs_time() {
	record -F 1000 --depth 2048 -o - sh -c "recorded spin 3000; touch finished" 2>stderr |
		{ await test -e finished && cat; } >perf.data
	expect_match 'warning: [0-9]+ samples were lost: the output was read too slowly' stderr
	perf script -i - -F period <perf.data >samples 2>/dev/null
	expect_match "^brtype: $(wc -l <samples) samples" stderr
	perf report -D -i - <perf.data 2>/dev/null | sed -n 's/.*LOST_SAMPLES.* samples ://p' >counts
	expect_match " $(($(paste -sd + counts))) samples were lost" stderr
}

# record_a_tracer RUNS REGEX COMMAND...: it cannot attach in the moment of a sample, and then says
# REGEX. Such moments are a few hundredths of the time, so three runs in four must succeed.
record_a_tracer() {
	local run

	record -q -F 5 sh -c 'for run in $(seq "$0"); do "$@" 2>"said.$run" || echo "$run"; done' \
		"$1" "${@:3}" >refused
	expect_followed
	echo "$(wc -l <refused) of $1 runs could not attach"
	while read -r run; do
		expect_match "$2" "said.$run"
	done <refused
	[ "$(wc -l <refused)" -le $(($1 / 4)) ]
}

debuggers_and_sanitizers_work() {
	echo 'int main(void) { for (volatile int i = 0; i < 3e6; i++); return 0; }' |
		gcc -fsanitize=address -x c -o checked -
	./checked || skip "LeakSanitizer does not work here"
	record_a_tracer 40 LeakSanitizer ./checked
	record_a_tracer 16 'already traced' \
		brtype record -q --source ptrace -F 500 -o inner.data recorded spin 100
	[ "$(perf script -i inner.data -F ip 2>/dev/null | wc -l)" -gt 10 ]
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
	is_untraced $program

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

# The observer learns of the stop only when it is over.
a_brief_stop_of_the_job_is_not_repeated() {
	local observer

	end_jobs_on_exit
	set -m
	brtype record -q sh -c 'echo $$; exec sleep 1000' >out &
	recorder=$!
	set +m
	await test -s out
	program=$(cat out) observer=$(pgrep -P "$recorder" brt-observer)
	await has_status "$program" Name sleep
	await has_status "$program" State S
	await is_untraced "$program"
	kill -STOP "$observer"
	kill -TSTP -- "-$recorder"
	await has_status "$recorder" State T
	kill -CONT -- "-$recorder"
	await has_status "$recorder" State S
	kill -TERM "$recorder"
	await test ! -e "/proc/$program"
}

the_terminal_controls_the_job() {
	timeout 120 python3 "$TOP/selftests/brtype/native/record_terminal.py"
	expect_complete
}

a_killed_recorder_leaves_the_program_running() {
	start_busy
	kill -KILL "$recorder"
	await grep -qa brtype-computed-ptrace perf.data
	await is_untraced "$program"
	expect_complete
	touch 'done'
	await grep -q finished out
}

a_killed_observer_leaves_the_program_running() {
	local status=0

	start_busy
	pkill -KILL -P "$recorder" brt-observer
	await has_status "$program" State R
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
	expect_status 1 strace -f -o /dev/null brtype record --source ptrace touch ran
	expect_match 'already traced by process' stderr
	[ ! -e ran ]
	expect_eq "the earlier file" earlier "$(cat perf.data)"
}

set_uid_programs_keep_their_rights() {
	[ "$(id -u)" = 0 ] || skip "only root can make a set-uid program"
	cp "$(command -v id)" "$(command -v recorded)" .
	chmod u+s id recorded
	as_user ./id -u >user
	[ "$(cat user)" != 65534 ] || skip "set-uid programs gain no rights here"
	expect_status 0 as_user brtype record --source ptrace ./id -u
	expect_eq "the command's user" 0 "$(cat stdout)"

	# One that starts in the moment of a sample loses its rights, with a warning.
	expect_status 0 as_user brtype record --source ptrace -F 20 sh -c '
		for _ in $(seq 40); do sleep 0.01; ./id -u; done
		for _ in 1 2 3; do ./recorded spin 200; done'
	[ "$(grep -cx 0 stdout)" -ge 30 ]
	[ "$(grep -cx 0 stdout)" = 40 ] || expect_match 'runs unprivileged' stderr
	expect_match '(id|recorded) is not sampled: .*has gained rights' stderr
}

ktap_run input_output_and_status_pass_through the_program_inherits_nothing_of_ours \
	a_pipe_closes_when_the_program_closes_it a_crash_is_the_recorders_end_too \
	waits_are_not_interrupted ignored_signals_neither_end_nor_prolong_a_wait \
	no_event_turns_itself_off_on_a_kernel_that_may_hang \
	a_signal_that_another_thread_takes_ends_no_wait the_end_of_a_child_wakes_no_thread \
	the_end_of_a_child_cuts_no_call a_handled_signal_still_interrupts \
	reads_and_writes_are_not_cut_short a_sandbox_sees_only_the_programs_own_calls \
	calls_are_known_on_cpus_with_fred a_program_serves_only_its_own_faults \
	stacks_end_at_a_protection_key stacks_end_at_the_end_of_a_file \
	memory_that_never_comes_holds_no_thread a_slow_reader_costs_samples_and_not_the_programs_time \
	debuggers_and_sanitizers_work a_sleeper_is_never_woken \
	attaching_lets_go_cleanly signals_for_the_recorder_reach_the_program \
	the_recorder_stops_and_goes_on_with_the_program the_terminal_controls_the_job \
	a_brief_stop_of_the_job_is_not_repeated \
	a_killed_recorder_leaves_the_program_running a_killed_observer_leaves_the_program_running \
	a_background_child_is_let_go forbidden_ptrace_is_explained set_uid_programs_keep_their_rights
