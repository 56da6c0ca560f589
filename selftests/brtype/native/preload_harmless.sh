#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs do not notice the preload library, or it leaves them to ptrace.
# shellcheck source=selftests/brtype/harness/preload.sh
. "$(dirname "$0")/../harness/preload.sh"

# recorded_anyhow COMMAND...: it succeeds, alone and recorded, and has samples.
recorded_anyhow() {
	"$@"
	timeout -k 5 120 brtype record -q -F 100 "$@"
	expect_complete
}

# left_to_ptrace COMMAND...
left_to_ptrace() {
	expect_status 0 timeout -k 5 120 brtype record -F 100 "$@"
	expect_match '^brtype: source ptrace' <(head -n 1 stderr)
	expect_complete
}

# own_call FILE OPTION...: call(a, b, c, nr) makes a system call without libc.
own_call() {
	gcc -O1 -o "$@" -x c - <<-'END'
		#ifdef __x86_64__
		asm(".text\n.globl call\ncall: mov %rcx, %rax\nsyscall\nret");
		#else
		asm(".text\n.globl call\ncall: mov x8, x3\nsvc #0\nret");
		#endif
	END
}

the_program_inherits_only_its_environment() {
	# make leaves glibc's own signals ignored, and the library takes one, so it stops at 28.
	local show=(sed -En 's/^SigIgn:.{10}//p; /^SigBlk|^Threads|open files/p' /proc/self/{status,limits})

	expect_eq signals "$("${show[@]}")" "$(brtype record -q "${show[@]}")"
	expect_eq files "$(ls /proc/self/fd)" "$(brtype record -q ls /proc/self/fd)"
	expect_eq variables "BRTYPE_CHANNEL LD_PRELOAD" \
		"$(comm -13 <(env | sort) <(brtype record -q env | sort) | cut -d = -f 1 | grep -vx _ | xargs)"
}

no_call_is_cut_short() {
	local mode

	for mode in ping-pong {long,pipe,socket}-transfers datagram-batches handled-signal; do
		deny ptrace brtype record -q -F 100 waiter "$mode"
	done
	[ "$(count_records EXIT)" -gt 0 ]
}

signals_are_the_programs_own() {
	local mode

	for mode in take-all-signals small-stack credentials thread-ends; do
		alone unaware $mode
	done
	recorded_anyhow unaware reset-every-handler
	recorded_anyhow unaware block-every-signal
}

signal_stacks_are_the_programs_own() {
	local mode

	for mode in no-stack unused-stack queries; do
		onstack $mode
		alone onstack $mode
	done
	for mode in one-thread-has-a-stack after-giving-up full-stack overflow overflow-kills; do
		recorded_anyhow onstack $mode
	done
}

another_thread_notices_nothing() {
	alone unaware racing-munmap
	alone unaware descriptors
}

no_stack_goes_where_the_program_does_not() {
	local mode

	for mode in {two-views,attached-twice,remapped}:use_both_views own-faults:touch_closed; do
		alone unaware "${mode%:*}"
		perf script -F brstacksym >stacks
		expect_match "${mode#*:}" stacks
		expect_no_match never_reached stacks
	done
	alone faulter past-the-end
	perf script -F brstacksym >stacks
	expect_no_match past_the_fault stacks
}

protection_keys_are_left_to_ptrace() {
	local mode

	grep -qw ospke /proc/cpuinfo || skip "the CPU has no protection keys"
	for mode in key-{load,store,long-store}; do
		recorded_anyhow faulter "$mode"
		perf script -F brstacksym >stacks
		expect_no_match past_the_fault stacks
	done
}

# Nearly every stack meets such a page.
stacks_run_on_through_untouched_pages() {
	expect_status 0 brtype record -F 250 faulter new-pages
	expect_match '^brtype: source preload' stderr
	expect_match ' ([7-9][0-9]|100)\.[0-9]% full stacks' stderr
	perf script -F brstacksym >stacks
	expect_no_match past_the_fault stacks
}

# expect_no_zeros_assumed MODE
expect_no_zeros_assumed() {
	timeout 60 brtype record -q -F 250 faulter "$1"
	[ "$(count_records EXIT)" -gt 0 ]
	perf script -F brstacksym >stacks
	expect_match dawdle stacks
	expect_no_match past_the_fault stacks
}

a_thread_may_serve_its_own_faults() {
	faulter may-serve >allowed
	[ "$(cat allowed)" = yes ] || skip "userfaultfd is not allowed"
	expect_no_zeros_assumed own-faults
}

faults_may_be_served_through_the_device() {
	[ -w /dev/userfaultfd ] || skip "there is no /dev/userfaultfd to open"
	expect_no_zeros_assumed own-faults-by-device
}

no_way_to_a_seccomp_filter_is_missed() {
	local mode

	own_call plugin.so -shared
	for mode in by-prctl all-threads and-handler by-lookup by-generated-code; do
		recorded_anyhow confined filter-$mode
	done
	recorded_anyhow confined filter-by-plugin ./plugin.so
	recorded_anyhow confined read-only recorded spin 200
	brtype record -q -F 100 waiter sandboxed-transfers
}

code_that_makes_its_own_calls_is_left_to_ptrace() {
	own_call call.o -c
	spinner own -x none call.o
	left_to_ptrace ./own
	# Such bytes in a constant or a table are no instruction.
	gcc -c -o table.o -x c - <<<'asm(".text; .long 0x06060606, 0x050f06, 0x0680cd06"); int f(void) { return 0x050f; }'
	spinner table -x none table.o
	alone ./table
}

a_tracer_sees_only_the_stops_that_it_expects() {
	gcc -O1 -x c -o tracer - <<-'END'
		#include <sys/ptrace.h>
		#include <sys/wait.h>
		#include <unistd.h>
		int main(int argc, char **argv) {
			int status, child = fork();
			if (!child)
				return execvp(argv[1], argv + 1);
			usleep(50000);
			return ptrace(PTRACE_SEIZE, child, 0, 0) || wait(&status) < 0 || status;
		}
	END
	./tracer recorded spin 300 || skip "a process may not trace its child here"
	brtype record -q -F 100 ./tracer recorded spin 300
	brtype record -q -F 100 confined trace-me
	brtype record -q strace -f -e trace=none -o trace recorded spin 200
	expect_no_match SIGRT trace
}

an_emulator_is_left_to_ptrace() {
	left_to_ptrace "qemu-$(uname -m)" "$(command -v recorded)" spin 300
}

limits_hold_as_much_as_without_a_recording() {
	local limit

	recorded_anyhow confined lock-memory
	gcc -O1 -x c -o locker - <<-'END'
		#include <pthread.h>
		#include <sys/mman.h>
		#include <sys/resource.h>
		#include <unistd.h>
		int main(void) {
			pthread_attr_t small;
			pthread_attr_init(&small);
			pthread_attr_setstacksize(&small, 131072);
			for (int i = 0; i < 36; i++)
				pthread_create(&(pthread_t){ 0 }, &small, (void *)pause, 0);
			setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 8 << 20, 8 << 20 });
			return !getuid() && setuid(65534) || mlockall(MCL_CURRENT);
		}
	END
	./locker
	brtype record -q ./locker
	recorded_anyhow confined few-signals
	recorded_anyhow bash -c 'ulimit -v 16384 && confined small-threads'
	for limit in '-v 131072' '-d 131072' '-i 512'; do
		(ulimit "${limit% *}" "${limit#* }" && brtype record -q -F 100 confined small-threads)
		SOURCE=ptrace expect_complete
	done
	(ulimit -i 0 && expect_status 0 brtype record confined small-threads)
	expect_match "raise 'ulimit -i'" stderr
	(ulimit -f 2000 && brtype record -qN recorded spin 100)
	expect_complete
	(ulimit -f 16 && expect_status 1 brtype record -qN recorded spin 400)
	expect_match 'File too large' stderr
}

the_dynamic_linker_is_the_programs_own() {
	cat >loader.c <<-'END'
		#define _GNU_SOURCE
		#include <dlfcn.h>
		#include <pthread.h>
		#include <threads.h>
		#include <unistd.h>
		static int rest(void *arg) { return 0; }
		static int start(void *arg) { thrd_t t; thrd_create(&t, arg ?: rest, 0); return thrd_join(t, 0); }
		#ifdef PLUGIN
		__attribute__((constructor)) static void load(void) { start(start); }
		#else
		int main(void) {
			void *plugin = dlopen("plugin.so", RTLD_NOW);
			if (!plugin || dlsym(RTLD_NEXT, "main") || dlopen("none", RTLD_NOW))
				return 1;
			start(0);
			return !dlerror();
		}
		#endif
	END
	mkdir lib
	gcc -DPLUGIN -shared -fPIC loader.c -o lib/plugin.so
	# shellcheck disable=SC2016 # it is the linker's variable
	gcc loader.c -o loader -rdynamic -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib'
	./loader
	expect_status 0 timeout 20 brtype record ./loader
	expect_match '^brtype: source preload' stderr
}

# A program may bring a glibc of its own, however old.
the_library_needs_only_glibcs_first_version() {
	readelf -V "$BUILD/preload/libbrtype.so.0" | sed -n '/^Version needs/,$p' |
		grep -Po 'Name: \KGLIBC\S+' | sort -u >versions
	expect_match '^GLIBC_2\.(2\.5|17)$' versions
	expect_eq count 1 "$(wc -l <versions)"
}

# With an old glibc, such references are null unless libpthread or libdl is loaded.
probes_do_not_find_the_library() {
	cat >probe.c <<-'END'
		#define _GNU_SOURCE
		#include <dlfcn.h>
		#include <stdio.h>
		extern void *probes[3];
		int main(void) {
			Dl_info info;
			for (int i = 0; i < 3; i++)
				if (dladdr(probes[i], &info))
					puts(info.dli_fname);
		}
	END
	gcc -shared -nostdlib -o probes.so -x c - <<-'END'
		__attribute__((weak)) void pthread_cancel(void), pthread_create(void), dlopen(void);
		void *probes[] = { pthread_cancel, pthread_create, dlopen };
	END
	gcc probe.c ./probes.so -o probe
	expect_eq files "$(./probe)" "$(brtype record -q ./probe)"
}

cancelling_works_past_the_wrapper() {
	cat >cancel.c <<-'END'
		#include <dlfcn.h>
		#include <pthread.h>
		#include <sys/resource.h>
		#include <unistd.h>
		int main(void) {
			int (*cancel)(pthread_t) = dlsym(dlopen("libc.so.6", RTLD_NOW), "pthread_cancel");
			for (int i = 0; i < 2; i++) {
				pthread_t thread;
				pthread_create(&thread, 0, (void *)pause, 0);
				usleep(50000);
				if (cancel(thread) || pthread_join(thread, 0))
					return 1;
				setrlimit(RLIMIT_DATA, &(struct rlimit){ 1 << 30, 1 << 30 });
			}
		}
	END
	gcc cancel.c -o cancel
	timeout 20 brtype record -q ./cancel
}

ldd_lists_only_the_programs_libraries() {
	expect_eq libraries "$(ldd /bin/sh | cut -d '(' -f 1)" "$(brtype record -q ldd /bin/sh | cut -d '(' -f 1)"
}

a_program_for_another_cpu_does_not_complain() {
	needs_x86
	expect_status 0 brtype record qemu-aarch64 -L /usr/aarch64-linux-gnu{,/lib/libc.so.6}
	expect_no_match LD_PRELOAD stderr
}

a_32_bit_program_does_not_complain() {
	local libc=/usr/i686-linux-gnu/lib

	needs_x86
	$libc/ld-linux.so.2 $libc/libc.so.6 >expected || skip "32-bit programs do not run here"
	expect_status 0 brtype record $libc/ld-linux.so.2 $libc/libc.so.6
	expect_no_match LD_PRELOAD stderr
	cmp expected stdout
}

a_program_in_a_chroot_does_not_complain() {
	local file

	unshare --map-root-user true || skip "no user namespace can be made here"
	for file in /bin/true $(ldd /bin/true | grep -o '/\S*'); do
		install -D "$file" "root$file"
	done
	expect_status 0 brtype record unshare --map-root-user --root=root /bin/true
	expect_no_match LD_PRELOAD stderr
	expect_status 0 unshare --map-root-user brtype record \
		unshare --mount sh -c "mount -t tmpfs none '$BUILD' && /bin/true"
	expect_no_match LD_PRELOAD stderr
}

tickless_cpus_take_ptrace() {
	unshare --map-root-user true || skip "no user namespace can be made here"
	# shellcheck disable=SC2016 # it is for the inner shell
	expect_status 0 unshare --map-root-user --mount sh -c 'cd /sys/devices/system && mount -t tmpfs none cpu &&
		echo 1-3 >cpu/nohz_full && cd "$OLDPWD" && brtype record true'
	expect_match '^brtype: source ptrace.*nohz_full' stderr
}

address_sanitizer_starts() {
	echo 'const char *__asan_default_options(void) { return ""; }' >options.c
	spinner checked -fsanitize=address options.c
	./checked || skip "LeakSanitizer does not work here"
	brtype record -q -F 100 env ASAN_OPTIONS=verbosity=0 ./checked
	[ "$(samples_in in_checked)" -gt 10 ]
}

a_dead_recorder_holds_nothing_up() {
	local observer

	end_jobs_on_exit
	brtype record -q -F 100 sh -c 'touch started; recorded spin 1000 && touch finished' &
	await test -e started
	observer=$(pgrep -P $!)
	kill -KILL "$observer"
	await test -e finished
}

ktap_run the_program_inherits_only_its_environment no_call_is_cut_short \
	signals_are_the_programs_own signal_stacks_are_the_programs_own \
	another_thread_notices_nothing no_stack_goes_where_the_program_does_not \
	protection_keys_are_left_to_ptrace stacks_run_on_through_untouched_pages \
	a_thread_may_serve_its_own_faults faults_may_be_served_through_the_device \
	no_way_to_a_seccomp_filter_is_missed code_that_makes_its_own_calls_is_left_to_ptrace \
	a_tracer_sees_only_the_stops_that_it_expects an_emulator_is_left_to_ptrace \
	limits_hold_as_much_as_without_a_recording the_dynamic_linker_is_the_programs_own \
	the_library_needs_only_glibcs_first_version a_32_bit_program_does_not_complain \
	probes_do_not_find_the_library cancelling_works_past_the_wrapper \
	ldd_lists_only_the_programs_libraries a_program_for_another_cpu_does_not_complain \
	tickless_cpus_take_ptrace a_program_in_a_chroot_does_not_complain address_sanitizer_starts \
	a_dead_recorder_holds_nothing_up
