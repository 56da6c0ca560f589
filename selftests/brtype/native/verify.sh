#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype-check --verify itself: it can fail, and it does not harm the program.
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"

# figure NAME: a number from the report
figure() {
	sed -n "s/^# $1: \([0-9]*\).*/\1/p" stdout
}

# verify STATUS MODE [OPTION]...: the program runs until the checker has its entries.
verify() {
	local expected=$1 mode=$2 status

	shift 2
	timeout 120 brtype-check --verify --entries 3000 "$@" -- stepped "$mode" >stdout 2>stderr &
	while kill -0 $! 2>/dev/null && ! grep -qs '^# Totals' stdout; do
		sleep 0.05
	done
	touch 'done'
	wait $! && status=0 || status=$?
	expect_eq "status with $(cat stdout stderr)" "$expected" $status
	expect_match '^# entries: [1-9]' stdout
	expect_no_match 'the command.*(exited|killed)' stdout
}

a_plain_program_agrees() {
	verify 0 plain --depth 20
	expect_eq mismatches 0 "$(figure mismatches)"
	[ "$(figure entries)" -ge 3000 ]
	[ "$(figure entries)" -le $((20 * $(figure stacks))) ]
}

the_deepest_stacks_agree() {
	verify 0 plain --depth 512
	[ "$(figure entries)" -gt $((256 * $(figure stacks))) ]
}

an_unseen_writer_fails_the_check() {
	verify 1 poked
	expect_match '^not ok 1' stdout
	expect_match '^# mismatch 1, in stepped' stdout
	expect_match 'programs/stepped\+0x' stdout
	expect_no_match 'could explain' stdout
}

another_thread_is_named_as_a_cause() {
	verify 1 racy-thread
	expect_eq explained "$(figure mismatches)" \
		"$(figure 'mismatches that another thread or process could explain')"
}

aliased_memory_ends_stacks() {
	verify 0 aliased
	expect_match '^ *# +[0-9]+ memory +[0-9a-f ]+/.*stepped\+0x' stdout
}

# Each stack of the loop reads that data. A tick in the program's start may end at anything.
stacks_run_through_the_kernels_clock_data() {
	verify 0 coarse-clock
	[ $((4 * $(figure 'stop full'))) -ge $((3 * $(figure stacks))) ] || fail "$(cat stdout)"
}

a_move_to_another_cpu_is_no_mismatch() {
	[ "$(nproc)" -gt 1 ] || skip "there is one CPU"
	verify 0 cpu-number --depth 8
}

restartable_sequences_are_not_stepped() {
	needs_x86
	verify 0 restartable --entries 10000
	[ "$(figure 'set aside, not safe to step or not 64-bit code')" -gt 0 ]
}

signals_set_stacks_aside() {
	verify 0 timer --depth 8 --entries 6000
	[ "$(figure 'set aside, interrupted by a signal')" -gt 0 ]
}

no_signal_is_lost() {
	touch 'done'
	brtype-check --verify --depth 512 -- stepped one-signal-at-a-time >stdout || [ $? = 4 ]
	expect_no_match 'the command.*(exited|killed)' stdout
	[ "$(figure 'set aside, interrupted by a signal')" -gt 0 ]
}

# Stacks this deep keep the program in single steps for nearly all of its time.
sigterm_ends_the_check() {
	local checker

	end_jobs_on_exit
	for _ in 1 2 3 4 5; do
		rm -f started
		setsid brtype-check --verify --depth 2680 -- sh -c ': >started; exec stepped plain' >stdout &
		checker=$!
		await test -e started
		sleep 0.2
		kill -TERM -- -$checker
		await grep -q 'the command was killed by signal 15' stdout
		wait $checker || [ $? = 4 ]
	done
}

# The checker has its entries, and cannot print them until the pipe is read.
sigterm_is_passed_on_while_the_checker_finishes() {
	local checker

	end_jobs_on_exit
	mkfifo pipe
	exec 3<>pipe
	dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>/dev/null || true
	brtype-check --verify --entries 1 -- stepped plain >pipe 3>&- &
	checker=$!
	await has_child_in_write $checker
	kill -TERM $checker
	await has_status $checker ShdPnd '0+$'
	tr -d '\0' <pipe >stdout 3>&- &
	await has_ended $checker
	exec 3>&-
	wait
	expect_match 'the command was killed by signal 15' stdout
}

has_child_in_write() {
	grep -qs pipe_write "/proc/$(pgrep -oP "$1")/wchan"
}

has_ended() {
	! kill -0 "$1" 2>/dev/null
}

a_pending_sigtrap_stays_pending() {
	brtype-check --verify -- stepped trap-pending >stdout || [ $? = 4 ]
	expect_no_match 'the command.*(exited|killed)' stdout
	[ "$(figure 'set aside, not safe to step or not 64-bit code')" -gt 0 ]
}

a_blocked_sigtrap_keeps_its_handler() {
	verify 0 trap-blocked
}

an_ignored_sigtrap_stays_ignored() {
	# Stacks from before the program ignores the signal decide between these two.
	brtype-check --verify -- stepped trap-ignored >stdout || [ $? = 4 ]
	expect_no_match 'the command was killed' stdout
	[ "$(figure 'set aside, not safe to step or not 64-bit code')" -gt 0 ]
}

pushf_sees_no_trap_flag() {
	needs_x86
	verify 0 trap-flag --entries 500
}

# A call from the dynamic linker that follows the program's jump into it comes after the xsave.
has_entered_a_binding() {
	# Only some versions of perf put a space before an entry's file.
	perf script -F ip,dso,brstack 2>/dev/null | sed 's/ (/(/g' >stacks
	grep -Eq '/ld-linux[^ ]*/CALL[^ ]* +0x[^ ]*/stepped\)/0x[^ ]*/ld-linux' stacks
}

# The registers that a binding saves with xsavec are unknown, and the stack goes on.
lazy_bindings_are_entered() {
	needs_x86
	LD_BIND_NOT=1 verify 0 library-calls --entries 10000
	expect_no_match 'unmodelled +0f (c7|ae) 64' stdout

	rm 'done'
	end_jobs_on_exit
	record -q env LD_BIND_NOT=1 stepped library-calls &
	await has_entered_a_binding
	touch 'done'
	wait $!
}

# verify_chains STATUS MODE [OPTION]...: of ./callers
verify_chains() {
	expect_status "$1" timeout 120 brtype-check --verify -g --entries 1500 "${@:3}" -- ./callers "$2" 120
	[ "$(figure chains)" -gt 0 ]
}

build_callers() {
	clang-19 -O2 -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer "$@" \
		"$TOP/selftests/brtype/workloads/callers.c" -o callers
}

call_chains_agree() {
	local mode

	build_callers
	for mode in both recursion deep_recursion long_jump; do
		verify_chains 0 $mode
		# A stack can also end in the C library, which has no frame pointers.
		[ $((10 * $(figure 'chains that the unwind tables confirm'))) -ge $((8 * $(figure chains))) ] ||
			fail "$(cat stdout)"
		expect_eq "cut short" 0 "$(figure 'chains that end before the frame pointers do')"
	done
	verify_chains 0 tail_call --depth 3 --entries 200
	verify_chains 0 callback --depth 100
}

chains_without_frame_pointers_are_counted() {
	build_callers -fomit-frame-pointer
	verify_chains 0 both --depth 4 --entries 200
	[ "$(figure 'chains that differ from them, for want of frame pointers')" -gt 0 ]
}

a_wrong_chain_fails_the_check() {
	build_callers
	verify_chains 1 tampered
	expect_match "frame [0-9]+ of the call chain is 0x[0-9a-f]+, which is not the thread's" stdout
}

children_are_followed() {
	expect_status 0 timeout 120 brtype-check --verify --entries 500 -- sh -c '
		until grep -q "^# Totals" stdout; do head -c 5000000 /dev/zero | gzip >/dev/null; done
		echo finished; exit 3'
	[ "$(figure entries)" -ge 500 ]
	expect_match '^finished$' stdout
	expect_match 'exited with status 3' stdout
}

bad_usage_is_explained() {
	expect_status 2 brtype-check --verify
	expect_match 'needs a command' stderr
	expect_status 2 brtype-check --verify --depth 2681 true
	expect_match 'from 1 to 2680' stderr
	expect_status 0 brtype-check --verify --help
	expect_match 'up to 2680' stdout
	expect_status 2 brtype-check --verify ./absent
	expect_match 'cannot run ./absent' stderr
	expect_status 4 brtype-check --verify -F 1 true
	expect_match 'SKIP no entry' stdout
}

ktap_run a_plain_program_agrees the_deepest_stacks_agree an_unseen_writer_fails_the_check \
	another_thread_is_named_as_a_cause aliased_memory_ends_stacks stacks_run_through_the_kernels_clock_data \
	a_move_to_another_cpu_is_no_mismatch restartable_sequences_are_not_stepped signals_set_stacks_aside \
	no_signal_is_lost sigterm_ends_the_check sigterm_is_passed_on_while_the_checker_finishes \
	a_pending_sigtrap_stays_pending a_blocked_sigtrap_keeps_its_handler an_ignored_sigtrap_stays_ignored pushf_sees_no_trap_flag \
	lazy_bindings_are_entered call_chains_agree chains_without_frame_pointers_are_counted \
	a_wrong_chain_fails_the_check children_are_followed bad_usage_is_explained
