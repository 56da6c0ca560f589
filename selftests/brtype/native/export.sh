#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype export. Each format is judged by the tool that reads it. call_chains.sh has the contexts.
# shellcheck source=selftests/brtype/harness/export.sh
. "$(dirname "$0")/../harness/export.sh"

FORMATS='bolt llvm pprof folded'

# expect_bolt_agrees BINARY: the export gives perf2bolt what its own reading of ./perf.data does.
expect_bolt_agrees() {
	perf2bolt -p perf.data -o own.fdata "$1" >log 2>&1 || fail "$(tail log)"
	export_as bolt "$1"
	perf2bolt -pa -p bolt -o exported.fdata "$1" >log 2>&1 || fail "$(tail log)"
	expect_match '^1 [a-z]' own.fdata
	diff <(sort own.fdata) <(sort exported.fdata)
}

# read_by_profgen OUTPUT [OPTION]...: its counts for ./callers in ./perf.data
read_by_profgen() {
	llvm-profgen --binary=callers --perfdata=perf.data --skip-symbolization --output="$1" "${@:2}" 2>log ||
		fail "$(tail log)"
}

# sum_of FILE...: the lines of llvm profiles, with the counts added up
sum_of() {
	awk -F : 'NF == 2 { sum[$1] += $2 } END { for (line in sum) print line, sum[line] }' "$@" | sort
}

record_three() {
	sample -- sh -c './callers both 60 & ./callers callback 60 & ./callers long_jump 60; wait'
	expect_eq "load addresses" 3 \
		"$(perf script --show-mmap-events -F pid | grep -Po '\[\K0x\w+(?=.*/callers$)' | sort -u | wc -l)"
}

bolt_equals_its_own_reading() {
	build_callers -shared -fPIC -Dmain=run -o libcallers.so
	gcc -O2 -pie -Wl,--emit-relocs,-rpath,"$PWD" -o callers -xc - -xnone libcallers.so <<-'END'
		int run(int argc, char **argv);
		void both(void);
		int main(int argc, char **argv)
		{
			for (int i = 0; i < 3000000; i++)
				both();
			return run(argc, argv);
		}
	END
	record_three
	expect_bolt_agrees callers
	expect_bolt_agrees libcallers.so
}

llvm_equals_its_own_reading() {
	local options

	for options in -pie '-pie -fuse-ld=lld' '-pie -fuse-ld=lld -Wl,--image-base=0x200000' -no-pie; do
		# shellcheck disable=SC2086
		build_callers $options
		sample -- setarch -R ./callers callback 60
		read_by_profgen own
		export_as llvm callers
		diff own llvm
	done
	expect_bolt_agrees callers
}

llvm_loses_no_process() {
	local pid

	build_callers
	record_three
	for pid in $(perf script --show-mmap-events -F pid | awk '/\/callers$/ { print $1 }' | sort -u); do
		read_by_profgen "own.$pid" --pid="$pid"
	done
	export_as llvm callers
	diff <(sum_of own.*) <(sum_of llvm)
}

hardware_oddities() {
	link_asm loop -Wl,--emit-relocs <<-'END'
		.globl main; .type main, @function
		main:	nop
		struck:	nop
		test:	jne main
		again:	jmp main
		stop:	ret
		.size main, . - main
	END
	synthesize <<-'END'
		rec = Recording()
		at = rec.map_elf('loop', 0x555500000000, name=__import__('os').getcwd() + '/loop')
		kernel = 0xffffffff81000000
		rec.sample([entry(at['test'], at['main'], mispred=1), entry(kernel + 9, at['struck']),
		            entry(at['struck'], kernel), entry(at['again'], at['main'], predicted=1),
		            entry(at['stop'], at['main'], spec=1), entry(at['test'], at['main']), entry(0, 0)], at['main'])
		rec.sample([entry(at['stop'], at['main']), entry(at['stop'], at['main'])], at['main'])
		rec.save('perf.data')
		open('expected', 'w').write('''B {test:x} {main:x} 2 1
		B {again:x} {main:x} 1 0
		B {stop:x} {main:x} 2 0
		F {main:x} {test:x} 1
		F {main:x} {again:x} 1
		'''.format(**symbols('loop')))
	END
	export_as bolt
	diff expected bolt
}

recordings_merge_by_build_id() {
	build_callers
	mkdir a b
	cp callers a/one
	strip callers -o b/two
	sample -o one.data a/one both 40
	sample -o two.data b/two recursion 40
	export_as llvm -i one.data callers && mv llvm one
	export_as llvm -i two.data callers && mv llvm two

	export_as llvm -i one.data -i two.data
	diff <(sum_of one two) <(sum_of llvm)
	export_as llvm -i two.data -i one.data && diff <(sum_of one two) <(sum_of llvm)
	rm -r a b
	export_as llvm -i one.data -i - callers < <(cat two.data)
	diff <(sum_of one two) <(sum_of llvm)
	export_as folded -i two.data callers
	expect_match 'descend' folded
}

# peak FORMAT ARGUMENT...: in KiB
peak() {
	env time -f %M -o peak brtype export --format "$1" -o "$1" "${@:2}" 2>stderr
	cat peak
}

a_thousand_recordings_take_the_memory_of_one() {
	local format one inputs=()

	# Each is of another process, which has its program and its generated code at other addresses.
	synthesize <<-'END'
		rec = fixture()
		rec.records = [r for r in rec.records if r['kind'] == 'mmap'] + rec.samples[40::6]
		rec.sample([entry(64 + i, 4096 + i) for i in range(100)], 64)
		for number in range(1000):
		    rec.save(f'{number}.data')
		    for r in rec.records:
		        r.update({key: r[key] + 2**20 for key in ('start', 'ip') if key in r}, pid=number + 2)
		        for e in r.get('entries', ()):
		            e.update(source=e['source'] + 2**20, target=e['target'] + 2**20)
	END
	mapfile -t inputs < <(printf -- '-i%s\n' ./*.data)
	for format in $FORMATS; do
		one=$(peak "$format" --symfs "$X86" -i 0.data)
		cp "$format" "$format.one"
		[ "$(peak "$format" --symfs "$X86" "${inputs[@]}")" -lt $((one + 1024)) ] ||
			fail "$format: $(cat peak) KiB, and $one for one"
	done
	diff <(sum_of llvm.one | sed 's/$/000/') <(sum_of llvm)
	diff <(sed 's/$/000/' folded.one) folded
}

every_form_gives_the_same() {
	local format form

	synthesize <<-'END'
		rec = fixture()
		rec.save('plain')
		rec.save_pipe('pipe')
		rec.order = '>'
		rec.save('big')
		rec.order = '<'
		mapping = next(r for r in rec.records if r.get('path') == '/tmp/odds')
		for e in (e for s in rec.samples for e in s['entries']):
		    if 0 <= e['source'] - mapping['start'] < mapping['size']:
		        e['type'] = 0
		rec.save('untyped')
		rec.records = [rec.raw(81, subprocess.check_output(['zstd', '-19'], input=rec.data()))]
		rec.save('compressed')
	END
	for format in $FORMATS; do
		export_as "$format" --symfs "$X86" -i plain
		for form in pipe big untyped compressed; do
			brtype export --format "$format" --symfs "$X86" -i - < <(cat $form) 2>stderr | cmp "$format"
		done
	done
}

# POWER's stacks come from the hardware, and have no types.
other_cpus() {
	local dir=$FIXTURES/ppc64le

	export_as bolt -i "$dir/odds.data" "$dir/odds"
	expect_match '^F ' bolt
	expect_empty "sources that objdump has as no branch" "$(comm -23 \
		<(awk '$1 == "B" && $2 != "X:0" { print $2 }' bolt | sort -u) \
		<(objdump -d --no-show-raw-insn "$dir/odds" | awk '$2 ~ /^b/ { sub(/:/, ""); print $1 }' | sort -u))"
	for dir in "$FIXTURES"/{arm64,ppc64le,s390x}; do
		export_as folded --symfs "$dir" -i "$dir/odds.data"
		expect_match 'one_in_four' folded
	done
}

public_recordings() {
	local dir=${BRTYPE_RECORDINGS:-$TOP/../shared/recordings} name samples others

	[ -f "$dir/MANIFEST.tsv" ] || skip "no recordings from real hardware; set BRTYPE_RECORDINGS"
	mkdir root
	while read -r name samples _; do
		export_as pprof --symfs root -i "$dir/$name"
		export_as folded --symfs root -i "$dir/$name"
		others=$(sed -n 's/.*; \([0-9]*\) samples are left out/\1/p' stderr)
		expect_eq "$name" $((samples - ${others:-0})) "$(total folded)"
		expect_status 1 brtype export --format bolt --symfs root -i "$dir/$name"
		expect_match 'error: .*(was not found|no branch stacks|no entry is in a program)' stderr
	done < <(tail -n +2 "$dir/MANIFEST.tsv")
}

pprof_has_inline_frames_and_start_lines() {
	local compiler main

	use_go
	for compiler in clang-19 gcc 'gcc -gdwarf-4 -gdwarf64' 'clang-19 -gsplit-dwarf'; do
		$compiler -O2 -g -fno-omit-frame-pointer -c "$WORKLOADS/callers.c"
		gcc -gz callers.o -o callers
		sample -g ./callers both 100
		export_as pprof
		go tool pprof -symbolize=none -raw pprof >raw
		grep -A 1 ^Mappings raw | tail -n 1 >main
		main=$(cut -d : -f 1 main)
		# Each location in the program as "ADDRESS FUNCTION:LINE...", and the same from LLVM
		awk '/^Locations/, /^Mappings/ { if ($3 ~ /^M=/) { printf "\n%s %s", $3, $2; $0 = $4 " " $5 }
			if (split($2, place, ":") > 1) printf " %s:%s", $1, place[2] }' raw | sed -n "s/^M=$main //p" |
			grep -v ' [a-z]*:0$' >ours
		cut -d ' ' -f 1 ours | llvm-symbolizer --obj=callers -a | awk -v RS= '{ printf "%s", $1
			for (i = 2; i < NF; i += 2) { split($(i + 1), place, ":"); printf " %s:%s", $i, place[2] }
			print "" }' | diff ours -
		expect_match ' inlined:[0-9]+ left:[0-9]+$' ours
		expect_match " shared .* s=$(grep -n 'void shared' "$WORKLOADS/callers.c" | cut -d : -f 1)\b" raw
		expect_match " inlined .* s=$(grep -n 'void inlined' "$WORKLOADS/callers.c" | cut -d : -f 1)\b" raw
	done
	expect_match " $PWD/callers $(readelf -n callers | awk '/Build ID/ { print $3 }') " main
	expect_match '^samples/count cpu/nanoseconds$' raw
	expect_eq "samples and time" "$(perf script -G -F period | awk '$1 { ticks++; sum += $1 } END { print ticks, sum }')" \
		"$(awk '/^ +[0-9]+ +[0-9]+: / { nr += $1; sum += $2 } END { print nr, sum }' raw)"
}

folded_equals_perfs_chains() {
	needs_perf_events
	build_callers -O0 -g0 -Dalways_inline=noinline
	perf record -q -N --no-bpf-event -g -e cpu-clock:u -- ./callers recursion 100
	export_as folded
	perf script -F ip,sym | awk -v RS= '{ stack = $2; for (i = 4; i <= NF; i += 2) stack = $i ";" stack
		n[stack]++ } END { for (stack in n) print stack, n[stack] }' >expected
	expect_match ';descend;descend;both;right;shared' expected
	diff <(grep -Po ';main;recursion.*' expected | sort) <(grep -Po ';main;recursion.*' folded | sort)
	expect_status 1 brtype export --format llvm
	expect_match 'error: .*no branch stacks' stderr
}

without_chains_the_branches_show_callers() {
	build_callers
	sample ./callers both 400
	export_as folded
	expect_match 'warning: .* no call chain.* record with -g' stderr
	expect_match 'right;shared;odd_path [0-9]+$' folded
	expect_no_match 'left.*odd_path|right.*even_path' folded
}

# expect_refusal REGEX ARGUMENT...: in each of $formats, and the earlier file stays.
expect_refusal() {
	local format

	for format in ${formats:-$FORMATS}; do
		echo earlier >profile
		expect_status 1 brtype export --format "$format" -o profile "${@:2}"
		expect_match "error: .*$1" stderr
		expect_eq "the earlier file" earlier "$(cat profile)"
		expect_empty "other files" "$(find . -name '.?*' -o -name profile.old)"
	done
}

refusals_name_the_cause() {
	build_callers
	sample -j any_call,u -o calls.data ./callers both 20
	expect_refusal 'calls.data was recorded with a branch filter' -i calls.data
	sample ./callers both 20
	expect_refusal 'branch filter' -i perf.data -i calls.data
	expect_refusal 'absent.data' -i perf.data -i absent.data
	expect_refusal 'cannot read absent' absent
	expect_refusal 'not an ELF file' perf.data
	expect_refusal 'nothing was recorded in .*odds' "$X86/odds"
	sample --depth 1 -o shallow.data ./callers both 20
	formats=llvm expect_refusal 'no two entries in a row' -i shallow.data

	synthesize <<-'END'
		rec = fixture()
		for sample in rec.samples:
		    sample['entries'] = []
		rec.save('empty.data')
		rec.records = []
		rec.save('none.data')
	END
	expect_refusal 'there are no samples' -i none.data
	formats='bolt llvm' expect_refusal 'every branch stack is empty' -i empty.data

	expect_status 1 brtype export --format bolt -o /dev/full
	expect_match 'No space' stderr
	expect_status 2 brtype export
	expect_status 2 brtype export --format gcov
	expect_match 'bolt, gcc, llvm, pprof or folded' stderr
	rm callers
	formats='bolt llvm' expect_refusal 'callers was not found'
}

another_build_is_refused() {
	build_callers
	sample ./callers both 40
	export_as bolt && mv bolt expected
	mv callers recorded.elf
	build_callers -O1
	expect_refusal 'callers is another build'
	expect_refusal 'callers is another build' callers
	export_as bolt recorded.elf
	cmp expected bolt

	sample -o new.data ./callers both 40
	export_as bolt -i new.data -i perf.data recorded.elf
	cmp expected bolt
	export_as bolt -i new.data -i perf.data callers
	expect_match 'warning: [0-9]+ samples of .*callers are left out' stderr
}

without_a_build_id_the_code_decides() {
	build_callers -Wl,--build-id=none
	sample ./callers both 40
	export_as bolt && mv bolt expected
	mkdir elsewhere
	cp callers renamed
	export_as bolt renamed
	cmp expected bolt
	mv callers elsewhere
	export_as bolt elsewhere/callers
	cmp expected bolt
	build_callers -Wl,--build-id=none -O1 -falign-functions=64 -o elsewhere/callers
	formats='bolt llvm' expect_refusal 'another build: it has no branches where' elsewhere/callers
}

the_binary_and_the_next_command_are_named() {
	local name="-it's a \$(b)" format

	build_callers
	mv callers "./$name"
	sample -- "./$name" both 40
	for format in bolt llvm; do
		expect_status 0 brtype export --format $format -o "$name.$format"
		expect_match "the binary is $PWD/-it's a .*, which holds [0-9.]+% of the entries" stderr
		sh -ec "$(sed -n 's/^brtype: next: //p' stderr)" >log 2>&1 || fail "$(tail log)"
	done
	expect_match '^1 shared ' "./$name.fdata"
	llvm-profdata show --sample "./$name.prof" | expect_match '^Function: shared: [1-9]' -

	python3 -c 'import pty; pty.spawn(["brtype", "export", "--format", "bolt"])' >screen
	expect_match 'next: perf2bolt -pa -p perf.bolt ' screen
	cmp perf.bolt "./$name.bolt"
}

names_stay_text() {
	use_go
	build_callers -g0
	objcopy --redefine-sym shared=$'a;b\nc\e[0m\xff\xc3\xa9' --redefine-sym right=_ZN2ns5rightEi callers
	sample -g ./callers both 400
	export_as folded
	grep -Faq $';ns::right;a\\x3bb\\x0ac\\x1b[0m\xff\xc3\xa9;odd_path ' folded || fail "$(cat folded)"
	export_as pprof
	expect_match 'no debug information' stderr
	gzip -dc <pprof | protoc-c -I "$TOP/tools/export" --decode=pprof.Profile profile.proto >decoded
	grep -Fq 'string_table: "a;b\nc\033[0m?\303\251"' decoded || fail "$(grep string_table decoded)"
	go tool pprof -symbolize=none -raw pprof | expect_match 'ns::right .*\(_ZN2ns5rightEi\)' -
}

ktap_run bolt_equals_its_own_reading llvm_equals_its_own_reading llvm_loses_no_process \
	hardware_oddities recordings_merge_by_build_id a_thousand_recordings_take_the_memory_of_one \
	every_form_gives_the_same other_cpus public_recordings pprof_has_inline_frames_and_start_lines \
	folded_equals_perfs_chains without_chains_the_branches_show_callers refusals_name_the_cause \
	another_build_is_refused without_a_build_id_the_code_decides \
	the_binary_and_the_next_command_are_named names_stay_text
