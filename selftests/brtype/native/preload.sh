#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The preload source samples what it can, and ptrace the rest. preload_harmless.sh has the harm.
# shellcheck source=selftests/brtype/harness/preload.sh
. "$(dirname "$0")/../harness/preload.sh"

depths() {
	perf script -F brstack | awk '{ print NF }' | sort -nu | xargs
}

it_is_the_default_for_a_command() {
	expect_status 0 deny perf brtype record recorded spin 400
	expect_match '^brtype: source preload, stacks computed' stderr
	expect_complete
	expect_match "^brtype: $(wc -l <stacks) samples, $(wc -w <stacks) entries, .* s of user CPU time; too thin" stderr
	"$TOP/selftests/brtype/harness/judge.py" --ahead perf.data
}

stacks_fill_a_record() {
	alone -g --depth 2680 recorded spin 200
	expect_match '2680$' <(depths)
	expect_checked perf.data
	expect_status 2 brtype record --depth 2681 true
}

# The counter is in memory, so a record that lost the stores before it would break the pattern.
the_records_of_a_sample_make_one_path() {
	gcc -O1 -x c -o sevenths - <<-'END'
		static volatile unsigned int turn;
		__attribute__((noipa)) void usual(void) {}
		__attribute__((noipa)) void seventh(void) {}
		int main(void) { while (++turn < 500000000) turn % 7 ? usual() : seventh(); }
	END
	brtype record -q --source preload ./sevenths
	expect_checked perf.data
	perf script -F period,brstacksym | python3 -c '
import re, sys
samples = []
for line in sys.stdin:
    period, *entries = line.split()
    if int(period):
        assert period == "33333333", period
        samples.append([])
    samples[-1] += reversed(entries)
for entries in samples:
    calls = "".join(re.findall(r"/(u|s)(?:sual|eventh)\+0x0/", " ".join(entries)))
    assert calls in "uuuuuus" * len(calls), calls
assert sum(len(entries) == 8040 for entries in samples) >= 5, list(map(len, samples))'
}

a_high_rate_takes_ptrace() {
	expect_status 0 brtype record -F 2000 recorded spin 50
	expect_match '^brtype: source ptrace.*preload library gives [0-9]+ Hz at most' stderr
	expect_status 0 brtype record --source preload -F 2000 recorded spin 50
	expect_match "warning: the preload library's rate is that of the kernel's tick" stderr
}

a_low_share_is_told() {
	spinner static -static
	expect_status 0 deny ptrace brtype record -F 200 sh -c 'recorded spin 100; ./static; ./static'
	expect_match 'warning: the samples stand for only [0-9]+% of' stderr
	expect_match 'static is not sampled' stderr
}

threads_forks_and_execs_are_followed() {
	cp "$(command -v recorded)" second
	alone --source preload -F 1000 recorded thread-exec ./second spin 300
	perf script -F comm,ip,sym,dso >samples
	expect_match 'recorded .* lighter_work .*/recorded' samples
	expect_match 'second .* busy_.*/second' samples
	alone recorded short-lives 300 3
	[ "$(samples_in heavy_work)" -gt 40 ]
	alone recorded main-exits-first
	alone recorded orphan
	[ "$(samples_in heavy_work)" -gt 10 ]
}

# expect_usual_entries COMMAND...: as a wrapper of the recorder, for a program and its threads
expect_usual_entries() {
	local entries

	expect_status 0 "$@" brtype record sh -c 'recorded spin 2500 && recorded threads'
	expect_match '^brtype: source preload' stderr
	expect_no_match 'warning|ptrace took' stderr
	expect_match ' (9[0-9]|100)\.[0-9]% full stacks.* ([89][0-9]|100)% of ' stderr
	entries=$(grep -Po '\d+(?= entries)' stderr)
	[ "$entries" -gt 350000 ] || fail "only $entries entries"
}

containers_get_as_many_entries() {
	expect_usual_entries env
	expect_usual_entries deny docker
	expect_usual_entries deny docker-20.10
	expect_usual_entries deny map-query
}

ordinary_programs_keep_the_library() {
	alone unaware hidden-threads
	[ "$(wc -l <stacks)" -gt 10 ]
	alone /usr/bin/python3 -c 'import ctypes, hashlib, faulthandler; faulthandler.enable(); sum(range(60000000))'
	[ "$(wc -l <stacks)" -gt 10 ]
	rustc -O -o rust - <<<'fn main() { std::thread::spawn(|| { let mut x = 0u64; for i in 0..300_000_000 { unsafe { std::ptr::write_volatile(&mut x, i) } } }).join().unwrap() }'
	alone ./rust
}

# ptrace samples the dynamic linker, so some of these programs are traced as they start.
a_start_under_the_recorders_ptrace_keeps_the_library() {
	# shellcheck disable=SC2016
	brtype record -q -F 250 sh -c 'for i in $(seq 1000); do printenv LD_PRELOAD; done' >lists
	expect_eq "programs with the library" 1000 "$(grep -c libbrtype lists)"
}

many_groups_do_not_matter() {
	local groups=(setpriv --groups "$(seq -s , 100000 101000)")

	"${groups[@]}" true || skip "only root can have more groups"
	"${groups[@]}" deny ptrace brtype record -q -F 100 recorded spin 200
	expect_complete
}

a_worker_that_drops_its_rights_is_still_sampled() {
	local kernel

	for kernel in env 'deny map-query'; do
		# shellcheck disable=SC2086
		expect_status 0 $kernel deny docker brtype record -F 100 confined worker
		expect_complete
		expect_no_match warning stderr
	done
	expect_status 0 deny docker brtype record -F 100 confined child-of-worker
	expect_match 'cannot read the memory of confined.*CAP_SYS_PTRACE' stderr
}

ptrace_samples_what_cannot_take_the_library() {
	local name

	spinner static -static
	for name in dynamic cleared filtered; do
		spinner $name
	done
	expect_status 0 brtype record -F 100 sh -c './dynamic; ./static; env -i ./cleared; deny perf ./filtered'
	expect_match 'ptrace took [0-9]+ of the samples' stderr
	expect_no_match warning stderr
	for name in dynamic static cleared filtered; do
		[ "$(samples_in in_$name)" -gt 10 ] || fail "$name has $(samples_in in_$name) samples"
	done
	expect_status 0 brtype record sh -c ./static
	expect_match '^brtype: source ptrace.*does not run the preload library' <(head -n 1 stderr)
}

an_empty_recording_names_its_cause() {
	expect_status 0 brtype record -D 9000 true
	expect_match 'NO SAMPLES: .* too little CPU time' stderr
	expect_status 137 brtype record -D 9000 sh -c 'kill -KILL $$'
	expect_match 'NO SAMPLES: the program was killed by signal 9' stderr
	gcc -shared -o libgone.so -x c /dev/null
	spinner broken -Wl,--no-as-needed -L. -lgone
	expect_status 127 brtype record -D 9000 ./broken
	expect_match 'NO SAMPLES: the program failed with status 127' stderr
}

gvisor_is_named() {
	local sandbox=(runsc --root "$PWD/state" --network=none --ignore-cgroups 'do')

	"${sandbox[@]}" true || skip "gVisor does not run here"
	"${sandbox[@]}" "$BUILD/brtype" record true >output 2>&1 && fail "it has succeeded"
	expect_match 'gVisor.*--runtime=runc' output
}

a_killed_program_loses_no_sample() {
	expect_status 137 deny ptrace brtype record -q -F 100 unaware killed
	expect_complete
	[ "$(wc -l <stacks)" -ge 10 ]
}

stray_stores_do_not_damage_the_file() {
	deny ptrace brtype record -q -F 100 unaware scribble
	brtype report >shown
	expect_match busy_ shown
}

code_is_known_after_its_file_has_changed() {
	export PERF_BUILDID_DIR=cache
	cp "$(command -v mapper)" job
	cp "$(command -v recorded)" new
	alone ./job replace-self job new
	expect_match ' busy_[a-z]+\+0x' <(brtype report --top 1)
	brtype record -q -F 100 mapper copy-own-text
	expect_match ' busy_[a-z]+\+0x' <(brtype report --top 1)
	alone recorded vdso
	expect_match '\[vdso\]' <(perf script -F ip,dso)
}

a_program_records_itself() {
	cat >self.c <<-'END'
		#include <assert.h>
		#include <errno.h>
		#include <pthread.h>
		#include <stdio.h>
		#include <time.h>
		#include <brtype-self.h>
		#define WORK(name) __attribute__((noipa)) void *name(void *arg) { \
			for (clock_t end = clock() + 300000; clock() < end;) \
				for (volatile int i = 0; i < 99999; i++); \
			return arg; }
		WORK(before) WORK(first) WORK(between) WORK(second) WORK(in_thread)
		pthread_barrier_t barrier;
		void *early(void *arg) { pthread_barrier_wait(&barrier); return in_thread(arg); }
		int main(int argc, char **argv) {
			pthread_t thread;
			if (argc > 1)
				return brtype_start("perf.data", 0) != -EBUSY || puts("refused") < 0;
			pthread_barrier_init(&barrier, 0, 2);
			pthread_create(&thread, 0, early, 0);
			before(0);
			assert(brtype_stop() == -EINVAL && brtype_start("no/such/folder", 0) == -EIO);
			assert(!brtype_start("perf.data", (const char *[]){ "-F", "100", 0 }));
			assert(brtype_start("other.data", 0) == -EBUSY);
			first(0);
			pthread_barrier_wait(&barrier);
			pthread_join(thread, 0);
			assert(!brtype_stop());
			between(0);
			assert(!brtype_start("second.data", 0));
			second(0);
		}
	END
	# shellcheck disable=SC2046
	gcc -O1 self.c -o self -pthread $(PKG_CONFIG_PATH=$BUILD pkg-config --cflags --libs brtype)
	./self 2>&1 | cat >stderr
	expect_match 'cannot write no/such/folder' stderr
	expect_complete
	expect_eq first "first in_thread" "$(perf script -F ip,sym | grep -Eow 'before|first|between|in_thread' | sort -u | xargs)"
	expect_eq second second "$(perf script -i second.data -F ip,sym | grep -Eow 'between|second' | sort -u)"
	expect_status 0 brtype record -q ./self busy
	expect_match '^refused$' stdout
}

ktap_run it_is_the_default_for_a_command stacks_fill_a_record \
	the_records_of_a_sample_make_one_path a_high_rate_takes_ptrace \
	a_low_share_is_told threads_forks_and_execs_are_followed containers_get_as_many_entries \
	ordinary_programs_keep_the_library a_start_under_the_recorders_ptrace_keeps_the_library \
	many_groups_do_not_matter \
	a_worker_that_drops_its_rights_is_still_sampled ptrace_samples_what_cannot_take_the_library \
	an_empty_recording_names_its_cause gvisor_is_named a_killed_program_loses_no_sample \
	stray_stores_do_not_damage_the_file code_is_known_after_its_file_has_changed \
	a_program_records_itself
