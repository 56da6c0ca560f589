#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype record with the ptrace source: what it follows, what it writes and what it refuses.
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"

# The types in ./perf.data, in one line
types() {
	perf script -F brstack | tr ' ' '\n' | awk -F/ 'NF { print $7 }' | sort -u | xargs
}

it_needs_no_perf_events() {
	expect_status 0 deny perf brtype record --source ptrace recorded spin 300
	expect_match '^brtype: source ptrace, stacks computed ' stderr
	expect_complete
	expect_match "^brtype: $(wc -l <stacks) samples, $(wc -w <stacks) entries, [0-9.]+% full.*report" stderr
	perf report -b --stdio >shares
	expect_match 'busy_work +\[\.\] busy_leaf' shares
	perf script -F brstacksym >symbols
	expect_match 'busy_work\+0x[0-9a-f]+/busy_leaf\+0x0/-/-/-/0/CALL' symbols
	perf buildid-list >ids
	expect_match "^$(readelf -n "$(command -v recorded)" | sed -n 's/.*Build ID: //p') /" ids
}

# period_and_depth [OPTION]...: the depth is that of the longest sample, with its continuations.
period_and_depth() {
	brtype record -q "$@" recorded spin 400
	perf script -F period,brstack | awk '$1 { period = $1; entries = 0 }
		{ entries += NF - 1; depth = entries > depth ? entries : depth } END { print period, depth }'
}

rate_and_depth_have_defaults() {
	expect_eq neither "50000000 12060" "$(period_and_depth --source ptrace)"
	expect_eq "a low rate" "33333333 8040" "$(period_and_depth --source ptrace -F 30)"
	expect_eq rate "10000000 2680" "$(period_and_depth --source ptrace -F 100)"
	expect_eq period "2000000 1340" "$(period_and_depth --source ptrace -c 2000000)"
	expect_eq depth "40000000 300" "$(period_and_depth --source ptrace --depth 300)"
}

# In a stack that is newest first and has no gap, each branch lies a little after the next one's target.
stacks_are_newest_first() {
	record -q --depth 64 recorded spin 50
	perf script -F brstack | python3 -c '
import sys
ranges = 0
for line in sys.stdin:
    stack = [[int(field, 16) for field in entry.split("/")[:2]] for entry in line.split()]
    assert len(stack) <= 64
    for newer, older in zip(stack, stack[1:]):
        assert 0 <= newer[0] - older[1] < 1000, line
        ranges += 1
assert ranges > 500'
}

filters_take_perfs_words() {
	record -q -j call,save_type recorded spin 30
	expect_eq call CALL "$(types)"
	record -q -j ANY_RET,cond,u,k,save_type,hw_index recorded spin 30
	expect_eq any_ret,cond "COND RET" "$(types)"
	record -q -b recorded spin 30
	expect_empty -b "$(types)"
	[ "$(perf script -F brstack | wc -w)" -gt 50 ]
}

threads_are_sampled_by_cpu_time() {
	local heavy lighter

	record -q -F 500 recorded shares
	heavy=$(samples_in heavy_work)
	lighter=$(samples_in lighter_work)
	echo "600 ms gave $heavy samples, and 200 ms gave $lighter"
	((heavy > 50 && heavy < 350 && lighter > 10 && lighter < 130))
	expect_eq threads "bursts recorded" "$(perf script -F comm | sort -u | xargs)"
}

two_hundred_threads() {
	record -q recorded threads
	expect_eq exits $(($(count_records FORK) + 1)) "$(count_records EXIT)"
	[ "$(perf script -F tid | sort -u | wc -l)" -gt 10 ]
}

light_sleepers_do_not_hide_a_busy_thread() {
	record -q -F 100 recorded tickers
	echo "1000 ms gave $(samples_in heavy_work) samples"
	[ "$(samples_in heavy_work)" -gt 30 ]
}

more_threads_than_open_files() {
	ulimit -n 40
	record -q recorded crowd 300 200 0
	[ "$(samples_in 'busy_[a-z]*')" -gt 20 ]
}

# Each is over in a fraction of a millisecond, so few can be stopped.
a_thousand_short_children() {
	record -q recorded children
	[ "$(count_records FORK)" -gt 10 ]
	expect_eq exits $(($(count_records FORK) + 1)) "$(count_records EXIT)"
	[ "$(samples_in heavy_work)" -gt 0 ]
}

# Each lives for less than a period. Chance moves the 150 samples by about 12. A new task is sampled
# when it is first seen, even if it waits for a CPU, so on a loaded machine the wall clock is the limit.
# record_short_processes WRAPPER...
record_short_processes() {
	local samples start periods

	start=$(date +%s%3N)
	"$@" brtype record -q --source ptrace -F 100 --depth 8 recorded short-lives 500 3 2>stderr
	periods=$((($(date +%s%3N) - start) / 10))
	samples=$(samples_in heavy_work)
	echo "1500 ms gave $samples samples in $periods periods"
	((samples < periods * 5 / 4))
	((samples > 90))
}

short_processes_keep_their_share() {
	record_short_processes env
	record_short_processes deny perf
}

a_daemon_is_followed() {
	record -q -F 100 recorded orphan
	[ "$(samples_in heavy_work)" -gt 10 ]
}

attaching_ends_with_a_process_whose_first_thread_has_left() {
	local program

	end_jobs_on_exit
	recorded leader-leaves >out &
	program=$!
	await has_status $program State Z
	record -q -p $program &
	await grep -qsa /recorded perf.data
	touch 'done'
	wait $!
	expect_complete
}

exec_from_a_second_thread() {
	cp "$(command -v recorded)" second
	record -q recorded thread-exec ./second spin 100
	perf script -F comm,ip,sym,dso >samples
	expect_match 'recorded .* lighter_work .*/recorded' samples
	expect_match 'second .* busy_.*/second' samples
}

the_first_thread_ends_first() {
	record -q recorded main-exits-first
	[ "$(samples_in lighter_work)" -gt 0 ]
}

a_static_program() {
	echo 'int main(void) { for (volatile int i = 0; i < 1e8; i++); }' | gcc -static -x c -o static -
	record -q ./static
	[ "$(samples_in main)" -gt 0 ]
}

a_32_bit_program_gets_empty_stacks() {
	needs_x86
	# It calls exit itself, so that no 32-bit libc is needed.
	gcc -m32 -static -nostdlib -Wl,-e,main -x c -o old - <<-'END'
		int main(void)
		{
			for (volatile int i = 0; i < 100000000; i++);
			asm volatile("int $0x80" : : "a"(1), "b"(0));
		}
	END
	./old || skip "this kernel runs no 32-bit programs"
	expect_status 0 record ./old
	expect_match 'NO BRANCHES' stderr
	[ "$(samples_in main)" -gt 0 ]
}

# check_plugins [WRAPPER]...
check_plugins() {
	local name

	for name in one two; do
		echo "void entry(void) { for (volatile int i = 0; i < 9999; i++); }" |
			gcc -shared -fPIC -x c -o $name.so -
	done
	"$@" brtype record -q --source ptrace -F 2000 --depth 8 \
		recorded plugins ./one.so ./two.so ./one.so >addresses
	expect_eq "load addresses" 1 "$(sort -u addresses | wc -l)"
	expect_eq "libraries in turn" "one two one" \
		"$(perf script -F ip,dso | grep -Eo '(one|two)\.so' | uniq | sed 's/.so//' | xargs)"
}

one_library_in_place_of_another() {
	check_plugins
}

one_library_in_place_of_another_before_linux_6_11() {
	check_plugins deny map-query
}

the_reader_keeps_its_contract_before_linux_6_11() {
	deny map-query "$BUILD/selftests/unit/snapshot" >results || fail "$(cat results)"
}

jit_code_that_is_rewritten() {
	local wrapper branch

	needs_x86
	for wrapper in env "deny map-query"; do
		$wrapper brtype record -q --source ptrace -F 2000 --depth 8 recorded jit >branches
		perf script -F ip,dso,brstack >stacks
		expect_eq loops 2 "$(wc -l <branches)"
		while read -r branch; do
			expect_match "/tmp/perf-[0-9]+\.map.*${branch/\//.*/}.*/COND" stacks
		done <branches
	done
}

the_vdso_is_mapped() {
	needs_x86
	record -q recorded vdso
	perf script -F ip,sym,dso >samples
	expect_match 'time \(\[vdso\]\)' samples
	expect_checked perf.data
	expect_match '^ok . types' stdout
	expect_no_match 'not compared' stdout
}

a_rebuilt_program_keeps_both_build_ids() {
	local limit

	for limit in 50000000 60000000; do
		echo "int main(void) { for (volatile int i = 0; i < $limit; i++); }" | gcc -x c -o $limit -
	done
	record -q sh -c 'cp 50000000 job; ./job; rm job; cp 60000000 job; ./job'
	perf script --show-mmap-events -F comm >maps
	expect_match "<$(readelf -n job | sed -n 's/.*Build ID: //p')>.*/job" maps
}

output_to_a_pipe() {
	record -o - sh -c 'echo said; recorded spin 50' 2>stderr | perf script -i - -F event,brstacksym >stacks
	expect_match '^said$' stderr
	expect_match 'brtype-computed-ptrace:u.*busy_leaf' stacks
}

an_earlier_file_is_kept() {
	echo earlier >"it's.data"
	expect_status 0 record -o "it's.data" true
	expect_eq .old earlier "$(cat "it's.data.old")"
	grep -Fq "report -i 'it'\\''s.data'" stderr
	expect_eq files "it's.data it's.data.old stderr stdout" "$(shopt -s dotglob && echo *)"
}

no_samples_is_said_loudly() {
	expect_status 0 record -F 1 true
	expect_match 'NO SAMPLES' stderr
	perf report --stats >stats
}

a_full_disk_leaves_the_samples_so_far() {
	(
		ulimit -f 100
		expect_status 1 record --depth 256 sh -c 'recorded spin 400; echo finished'
	)
	expect_match 'cannot write perf.data: File too large.*samples so far' stderr
	expect_match finished stdout
	expect_complete
	expect_status 1 record -o /dev/full touch ran
	expect_match 'No space left' stderr
	[ ! -e ran ]
}

# refused STATUS MESSAGE ARGUMENT...
refused() {
	expect_status "$1" brtype record "${@:3}"
	expect_match "$2" stderr
	expect_eq "the earlier file" earlier "$(cat perf.data)"
	expect_eq files "perf.data stderr stdout" "$(shopt -s dotglob && echo *)"
}

errors_leave_an_earlier_file_intact() {
	local dead

	echo earlier >perf.data
	dead=$(sh -c 'echo $$')
	refused 127 'cannot run ./absent: No such file' ./absent
	refused 126 'cannot run ./perf.data: Permission denied' ./perf.data
	refused 1 'cannot write absent/x: No such file' -o absent/x touch ran
	refused 1 'cannot write \.: Is a directory' -o . touch ran
	refused 1 "process $dead does not exist" -p "$dead"
	refused 2 "unknown branch filter 'calls'" -j any,calls true
	refused 2 "unknown branch filter ''" -j any, true
	refused 2 'leaves out user space and the kernel' -j any,hv true
	refused 1 'need branch hardware or the brtype module' --source ptrace -j any,k true
	refused 1 'need branch hardware or the brtype module' --source preload -a true
	refused 2 '-C takes a list' -C 0-99999 true
	refused 2 'selects no branch' -j u,save_type true
	refused 2 'not supported' -j any,in_tx true
	refused 2 'only one of -b and -j' -b -j any true
	refused 2 'from 1 to 2680' --depth 0 true
	refused 2 'only one of -F and -c' -F 1 -c 1 true
	refused 2 "unknown source 'lbr'" --source lbr true
	refused 2 'either a command'
	refused 2 'only one of -p and -t' -p 1 -t 1
	refused 2 'needs --switch-output' --switch-max-files 3 true
	refused 2 'takes a size such as' --switch-output=10 true
	refused 2 'takes seconds' --duration=-1 true
	[ -d /sys/bus/event_source/devices/brtype ] ||
		refused 1 'module is not loaded' --source module true
}

memory_is_read_without_process_vm_readv() {
	deny memory brtype record --source ptrace -F 2000 recorded spin 50
	expect_complete
}

a_foreign_proc_is_named() {
	local unshare=(unshare --map-root-user --pid --fork)

	"${unshare[@]}" --mount-proc true || skip "no PID namespace can be made here"
	expect_status 1 "${unshare[@]}" brtype record --source ptrace touch ran
	expect_match '/proc is .* another PID namespace.*--mount-proc' stderr
	expect_eq files "stderr stdout" "$(find . -type f -printf '%f\n' | sort | xargs)"
	"${unshare[@]}" --mount-proc brtype record --source ptrace -F 2000 --depth 8 recorded spin 100
	expect_complete
}

ktap_run it_needs_no_perf_events rate_and_depth_have_defaults \
	stacks_are_newest_first filters_take_perfs_words \
	threads_are_sampled_by_cpu_time two_hundred_threads more_threads_than_open_files \
	light_sleepers_do_not_hide_a_busy_thread \
	short_processes_keep_their_share a_daemon_is_followed \
	attaching_ends_with_a_process_whose_first_thread_has_left \
	a_thousand_short_children exec_from_a_second_thread the_first_thread_ends_first \
	a_static_program a_32_bit_program_gets_empty_stacks one_library_in_place_of_another \
	one_library_in_place_of_another_before_linux_6_11 jit_code_that_is_rewritten \
	the_reader_keeps_its_contract_before_linux_6_11 \
	the_vdso_is_mapped a_rebuilt_program_keeps_both_build_ids output_to_a_pipe \
	an_earlier_file_is_kept no_samples_is_said_loudly a_full_disk_leaves_the_samples_so_far \
	errors_leave_an_earlier_file_intact memory_is_read_without_process_vm_readv a_foreign_proc_is_named
