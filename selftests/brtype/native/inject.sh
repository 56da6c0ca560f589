#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype inject.
# shellcheck source=selftests/brtype/harness/read.sh
. "$(dirname "$0")/../harness/read.sh"

stacks() {
	perf script -F brstack "$@" | grep -o '0x[^ ]*'
}

# The whole file comes back, on a real program and its libraries.
types_removed_and_injected_again() {
	brtype record --source ptrace -F 2000 -o typed.data -- python3 -c \
		'import json; [json.loads(json.dumps(list(range(99)))) for _ in range(20000)]' 2>stderr
	python3 - <<-'END'
		import struct
		data = bytearray(open('typed.data', 'rb').read())
		at, size = struct.unpack_from('QQ', data, 40)
		end = at + size
		while at < end:
		    type, _, size = struct.unpack_from('IHH', data, at)
		    for flags in range(at + 64, at + size, 24) if type == 9 else ():
		        data[flags + 2] &= 0x0f
		    at += size
		open('bare.data', 'wb').write(data)
	END
	expect_empty "types before" "$(stacks -i bare.data | cut -d / -f 7 | sort -u)"
	brtype inject -i bare.data -o again.data
	cmp typed.data again.data
}

# Only the program's own entries lose their types, since libc is not among the fixtures.
every_form_comes_back() {
	local form

	synthesize <<-'END'
		rec = fixture()
		rec.events[0].update(fields=2**24 - 1, filter=ANY | HW_INDEX | TYPE_SAVE)
		rec.features[200] = b'kept'
		mapping = next(r for r in rec.records if r.get('path') == '/tmp/odds')
		rec.add('raw', type=200)
		for state in 'typed', 'bare':
		    for rec.order, name in ('>', 'big'), ('<', 'little'):
		        rec.save(f'{state}-{name}')
		        rec.save_pipe(f'{state}-{name}-pipe')
		    rec.events[0]['filter'] &= ~TYPE_SAVE
		    for e in (e for s in rec.samples for e in s['entries']):
		        if 0 <= e['source'] - mapping['start'] < mapping['size']:
		            e['type'] = 0
	END
	for form in big little; do
		brtype inject --symfs "$X86" -i "bare-$form" -o again 2>stderr
		expect_match ' [1-9][0-9]+ were given a type' stderr
		cmp "typed-$form" again
		brtype inject --symfs "$X86" -i - -o - < <(cat "bare-$form-pipe") | cmp "typed-$form-pipe"
	done
}

# describe ARGUMENT...: all that stock perf reads in a recording
describe() {
	perf evlist -v "$@"
	perf buildid-list "$@"
	perf report --header-only "$@" | grep -Ev 'captured on|data offset|feat offset'
	perf script --show-mmap-events -F event,pid,ip,brstack "$@"
}

pipe_into_a_file() {
	local order

	synthesize <<-'END'
		rec = fixture()
		rec.events[0]['fields'] |= IDENTIFIER
		rec.events.append(dict(rec.events[0], name='second'))
		for sample in rec.samples[::3]:
		    sample['event'] = 1
		for rec.order, name in ('>', 'big'), ('<', 'little'):
		    rec.save(name)
		    rec.save_pipe(f'{name}-pipe')
	END
	for order in big little; do
		brtype inject -i - -o file < <(cat $order-pipe) 2>stderr
		describe -i $order >expected
		expect_match second expected
		describe -i file | diff expected -
		expect_checked --symfs "$X86" file
	done
}

a_pipe_recording_reaches_bolt() {
	gcc -O2 -Wl,--emit-relocs "$TOP/selftests/brtype/workloads/callers.c" -o callers
	brtype record -q -F 1000 -o - -- ./callers both 100 | zstd >saved.zst
	zstdcat saved.zst | brtype inject -i - -o perf.data
	perf buildid-list | expect_match "$(readelf -n callers | awk '/Build ID/ { print $3 }') $PWD/callers" -
	/usr/lib/llvm-19/bin/perf2bolt -p perf.data -o callers.fdata callers >log 2>&1
	expect_match '^1 shared [0-9a-f]+ 1 odd_path 0 0 [1-9]' callers.fdata
	llvm-profgen-19 --perfdata=perf.data --binary=callers --skip-symbolization --output=counts 2>log
	expect_match '^[0-9a-f]+->' counts
}

perfs_own_pipe_becomes_a_file() {
	local option

	needs_perf_events
	for option in -g -z; do
		perf record -q -N --no-bpf-event $option -e cpu-clock:u,task-clock:u -o - -- odds 9000000 >piped
		brtype inject -i piped -o file.data 2>stderr
		perf script -F event,time,ip,sym -i - <piped >expected
		expect_match task-clock expected
		perf script -F event,time,ip,sym -i file.data 2>stderr | cmp expected
		expect_empty "perf's warnings" "$(cat stderr)"
		perf report --header-only -i file.data | expect_match '^# cmdline : .*odds' -
	done
}

file_into_a_pipe() {
	brtype inject -i "$X86/odds.data" -o - | stacks -i - >piped
	stacks -i "$X86/odds.data" | cmp piped
	brtype inject -i "$X86/odds.data" -o - | brtype-check --symfs "$X86" - >stdout
	expect_match 'pass:6' stdout
	expect_no_match 'without a build-id' stdout
}

# POWER's stacks have no types. Afterwards the binary is not needed.
real_untyped_recording() {
	local dir=$FIXTURES/ppc64le

	brtype inject --symfs "$dir" -i "$dir/odds.data" -o typed.data 2>stderr
	expect_match 'stay unknown: .*libc.so.6 was not found' stderr
	expect_eq "types for perf" "CALL COND COND_RET IND IND_CALL RET" \
		"$(stacks -i typed.data | cut -d / -f 7 | grep -v UNCOND | sort -u | xargs)"
	expect_eq "the mix" "$(report_value 'r["types"]' --symfs "$dir" -i "$dir/odds.data")" \
		"$(report_value 'r["types"]' -i typed.data)"
	expect_checked --symfs "$dir" typed.data
}

# A branch within the kernel is typed by its instruction, as the module does, and is no interrupt.
kernel_entries_get_their_own_types() {
	link_asm vmlinux -static -Wl,-Ttext=0xffffffff81000000 <<-'END'
		.globl _text, _stext, _etext
		_text: _stext: call callee
		back:	jmp _text
		callee:	ret
		_etext:
	END
	synthesize <<-'END'
		rec, at = Recording(), symbols('vmlinux')
		rec.events[0]['filter'] |= KERNEL
		rec.add('mmap', pid=KERNEL_PID, start=at['_text'], size=4096, offset=at['_text'], path='[kernel.kallsyms]_text')
		rec.sample([entry(at['callee'], at['back']), entry(at['_text'], at['callee'])], at['back'], misc=1)
		rec.save('perf.data')
	END
	brtype inject --vmlinux vmlinux -o typed.data 2>stderr
	expect_eq types 'RET CALL' "$(stacks -i typed.data | cut -d / -f 7 | xargs)"
}

saved_types_stay() {
	synthesize <<-'END'
		rec = fixture()
		for e in (e for s in rec.samples for e in s['entries']):
		    e['type'] = TYPES.index('UNCOND')
		rec.save('perf.data')
	END
	brtype inject --symfs "$X86" -o again.data
	cmp perf.data again.data
}

compressed_stays_compressed() {
	needs_perf_events
	perf record -q -N --no-bpf-event -z -g -e cpu-clock:u -- odds 9000000
	brtype inject -o again.data 2>stderr
	expect_match 'no branch stacks' stderr
	perf script >expected
	expect_match odds expected
	perf script -i again.data | cmp expected
	expect_eq samples "$(perf script -F period | wc -l) 0" "$(counts -i again.data)"
	expect_eq build-ids "$(perf buildid-list)" "$(perf buildid-list -i again.data)"
	[ "$(stat -c %s again.data)" -lt $((2 * $(stat -c %s perf.data))) ]
}

folder_becomes_a_file() {
	needs_perf_events
	perf record -q -N --no-bpf-event --threads -e cpu-clock:u -- odds 9000000
	brtype inject -o file.data 2>stderr
	perf script | sort >expected
	expect_match odds expected
	perf script -i file.data 2>stderr | sort | cmp expected
	expect_empty "perf's warnings" "$(cat stderr)"
	expect_eq samples "$(wc -l <expected) 0" "$(counts -i file.data)"
}

nothing_is_lost() {
	cp "$X86/odds.data" perf.data
	brtype inject -o perf.data
	cmp perf.data "$X86/odds.data"
	synthesize <<<"rec = fixture(); rec.samples[9]['nr'] = 99; rec.save('bad.data')"
	expect_status 1 brtype inject -i bad.data -o perf.data
	cmp perf.data "$X86/odds.data"
	expect_status 1 brtype inject -o /dev/full
	expect_match 'No space' stderr
	expect_status 2 brtype inject
	expect_eq files "bad.data perf.data perf.data.old stderr stdout" "$(find . -type f -printf '%f\n' | sort | xargs)"
}

# has_draft PID
has_draft() {
	kill -0 "$1" || fail "it has ended"
	[ -n "$(find "/proc/$1/fd" -lname "$PWD/*" ! -lname '*/input')" ]
}

# end_inject_with SIGNAL: while it waits for the second half of its input
end_inject_with() {
	local status=0

	rm -f input && mkfifo input
	brtype inject -i input -o perf.data &
	exec 3<>input
	head -c $(($(stat -c %s piped) / 2)) piped >&3
	await has_draft $!
	kill "-$1" $!
	wait $! || status=$?
	exec 3>&-
	expect_eq status "$1" "$(kill -l $status)"
	expect_empty "hidden files" "$(find . -name '.?*')"
	expect_eq "the earlier file" earlier "$(cat perf.data)"
}

a_signal_leaves_no_draft() {
	brtype inject -i "$X86/odds.data" -o - >piped
	echo earlier >perf.data
	end_inject_with TERM
	end_inject_with KILL
}

a_signal_leaves_no_draft_where_files_need_names() {
	gcc -shared -fPIC -o named.so -xc - <<-'END'
		#define _GNU_SOURCE
		#include <fcntl.h>
		int open64(const char *path, int flags, ...)
		{
			return (flags & O_TMPFILE) == O_TMPFILE ? -1 : openat(AT_FDCWD, path, flags, 0600);
		}
	END
	brtype inject -i "$X86/odds.data" -o - >piped
	echo earlier >perf.data
	LD_PRELOAD=$PWD/named.so end_inject_with TERM
	LD_PRELOAD=$PWD/named.so brtype inject -i piped -o perf.data
	expect_eq counts "$(counts -i piped)" "$(counts)"
}

ktap_run types_removed_and_injected_again every_form_comes_back file_into_a_pipe \
	pipe_into_a_file a_pipe_recording_reaches_bolt perfs_own_pipe_becomes_a_file \
	real_untyped_recording kernel_entries_get_their_own_types saved_types_stay compressed_stays_compressed folder_becomes_a_file \
	nothing_is_lost a_signal_leaves_no_draft a_signal_leaves_no_draft_where_files_need_names
