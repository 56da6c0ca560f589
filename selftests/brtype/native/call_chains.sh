#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype record -g, and the contexts and stacks that are exported from it.
# verify.sh compares the chains with the stepped CPU.
# shellcheck source=selftests/brtype/harness/export.sh
. "$(dirname "$0")/../harness/export.sh"

# Who calls whom in the source of callers.c
CALLS='main>both main>tail_call main>recursion main>deep_recursion main>long_jump main>callback
	tail_call>ends_in_a_jump ends_in_a_jump>both recursion>descend deep_recursion>descend
	descend>descend descend>both long_jump>leave long_jump>right leave>left compare>left
	both>left both>right left>inlined inlined>shared right>shared shared>even_path shared>odd_path'

# expect_possible FILE [CALL]: each line, a path of functions, is one that callers.c can take.
expect_possible() {
	expect_match 'right shared' "$1"
	expect_no_match '(left|inlined) .*odd_path|right .*even_path' "$1"
	expect_empty "impossible calls" "$(awk -v calls=" $(xargs <<<"$CALLS") ${2:-} " '{
		for (i = 1; i < NF; i++) if (!index(calls, " " $i ">" $(i + 1) " ")) print }' "$1" | sort -u)"
}

# The contexts in which llvm-profgen, given the export, finds that code ran
make_contexts() {
	export_as llvm callers
	llvm-profgen --unsymbolized-profile=llvm --binary=callers --output=profile --format=text \
		--gen-cs-nested-profile=0 --csspgo-preinliner=0 2>log || fail "$(tail log)"
	sed -n 's/^\[\(.*\)\]:[1-9].*/\1/p' profile | sed -E 's/:[0-9.]+ @//g' >contexts
}

# The chains that stock perf reads in ./perf.data, from main() to our own functions
make_paths() {
	perf script -F ip,sym,dso --no-inline | awk -v RS= '$3 !~ /libc\.so|ld-linux/ && $2 !~ /@plt|unknown/ { path = $2
		for (i = 5; i <= NF && $(i - 3) != "main"; i += 3) path = $i " " path
		if (path ~ /^main / && path !~ /clock/) print path }' >paths
}

# Straight code leads from each sample's ip to its oldest entry.
expect_ips_at_the_tick() {
	perf script -G -F ip,brstack | python3 -c 'import sys
print(*{0 <= int(words[-1].split("/")[0], 16) - int(words[0], 16) < 4096 for words in map(str.split, sys.stdin) if words[1:]})' >same
	expect_eq "ips before the oldest entry" True "$(cat same)"
}

each_caller_has_its_own_path() {
	build_callers
	sample -g ./callers both 300
	expect_no_match warning recorded
	expect_ips_at_the_tick
	make_paths
	expect_possible paths 'left>shared'
	make_contexts
	expect_possible contexts
	expect_match '^main both left inlined shared even_path$' contexts
	expect_match '^main both right shared odd_path$' contexts
	expect_no_match warning stderr
}

no_context_is_impossible() {
	local mode

	build_callers
	for mode in tail_call recursion deep_recursion long_jump callback; do
		sample -g ./callers $mode 60
		make_contexts
		cat contexts >>all
		export_as folded
		expect_no_match 'left.*odd_path|right.*even_path|leave.*right' folded
	done
	expect_possible all
	expect_match '^main recursion descend descend both right shared$' all
	expect_match 'leave left inlined shared$' all
	expect_match '^compare left inlined shared$' all
	expect_no_match 'descend descend descend' all
}

functions_without_a_frame() {
	gcc -O2 -g -fno-omit-frame-pointer -momit-leaf-frame-pointer "$WORKLOADS/callers.c" -o callers
	sample -g ./callers both 100
	make_contexts
	expect_possible contexts
	expect_match '^main both right shared odd_path$' contexts
}

# llvm-profgen needs the chain at the end of the stack, and as addresses, where perf 6.1 prints file
# offsets. It also drops each sample that ends in a prologue or an epilogue, so the counts themselves differ.
contexts_are_llvm_profgens_own() {
	build_callers -no-pie -Wl,-Ttext-segment=0x400000 -mllvm -enable-fs-discriminator
	sample -g -- sh -c './callers recursion 150; ./callers both 100'
	objdump -d --no-show-raw-insn callers >code
	perf script --show-mmap-events -F ip,brstack --comms callers >printed
	python3 - >text <<-'END'
		import re
		addresses = [int(at, 16) for at in re.findall(r'(?m)^ +(\w+):', open('code').read())]
		following = dict(zip(addresses, addresses[1:]))
		script = open('printed').read()
		print(*re.findall(r'.*PERF_RECORD_MMAP.*', script), sep='\n')
		for chain, stack in re.findall(r'((?:\t +\w+\n)+)( 0x.*)', script):
		    callers = [int(at, 16) | 0x400000 for at in chain.split()[1:]]
		    entries = [entry.split('/') for entry in stack.split()]
		    if all(int(entry[0], 16) in following for entry in entries):
		        for entry in reversed(entries):
		            callers = [following[int(entry[0], 16)]] * ('CALL' in entry or 'IND_CALL' in entry) + callers['RET' in entry:]
		        print('', *(f'\t {at:x}' for at in [int(entries[0][1], 16), *callers]), stack, sep='\n')
	END
	llvm-profgen --binary=callers --perfscript=text --skip-symbolization --output=own 2>log
	export_as llvm callers
	for name in own llvm; do
		awk -F : '/^\[/ { context = $0 } /^ / && NF == 2 && context ~ /both/ { print context, $1 }' $name |
			sort >$name.lines
	done
	expect_match 'descend:[0-9.]+ @ both.* @ inlined' own.lines
	expect_empty "what only llvm-profgen has" "$(comm -23 own.lines llvm.lines)"
	[ $((10 * $(wc -l <own.lines))) -ge $((9 * $(wc -l <llvm.lines))) ] || fail "$(diff own.lines llvm.lines)"
}

missing_tables_are_named() {
	build_callers -fomit-frame-pointer -fno-asynchronous-unwind-tables
	objcopy --remove-section .debug_frame callers
	sample -g ./callers both 100
	expect_match 'warning: .*call chains.*unwind tables' recorded
	make_contexts
	expect_match 'warning: .*call chains.*unwind tables' stderr
	expect_possible contexts
}

filters_keep_the_chain() {
	local filter

	build_callers
	for filter in any_call,u any_ret,u cond,u any_call,any_ret,u any,u; do
		sample -g -j $filter --depth 29 ./callers both 250
		make_paths
		expect_possible paths 'left>shared'
	done
}

short_stacks_have_chains() {
	gcc -O1 -fno-omit-frame-pointer -fno-inline -xc - -o calls <<-'END'
		#include <time.h>
		#include <unistd.h>
		volatile long sink;
		void inner(void) { for (int i = 0; i < 20; i++) sink = ~0UL / (sink | 1); getppid(); }
		void outer(void) { inner(); sink++; }
		int main(void) { while (clock() < 200000) for (int i = 0; i < 1000; i++) outer(); }
	END
	sample -g ./calls
	expect_ips_at_the_tick
	make_paths
	expect_match '^main outer inner$' paths
	expect_no_match '^main (outer )?\w*getppid|^main inner' paths
	export_as folded
	expect_match ';main;outer;inner [0-9]+$' folded

	build_callers
	sample -g --depth 1 ./callers both 300
	expect_ips_at_the_tick
	make_paths
	expect_possible paths 'left>shared'
}

# slow() has most of the time, and is the target of one branch in 20.
flame_graphs_show_the_tick() {
	build_callers
	sample -g ./callers uneven 300
	export_as folded
	grep ';main;uneven;slow ' folded >slow
	[ $((2 * $(total slow))) -gt "$(total folded)" ] || fail "$(cat folded)"
}

# One path, with the chain where each kind of event has it
chains_from_any_source() {
	local name

	build_callers
	synthesize_chains <<-'END'
		import os
		code = output('objdump', '-d', '--no-show-raw-insn', 'callers')
		def find(function, pattern):
		    found = re.search(rf'<{function}>:.*?\n +(\w+):\t{pattern}[^\n]*\n *(\w+)', code, re.S)
		    return int(found[1], 16), int(found[2], 16)
		at, (call, back) = symbols('callers'), find('right', r'call +\w+ <shared>')
		outer, outer_back = find('both', r'call +\w+ <right>')
		stack = [entry(call, at['shared'], 'CALL'), entry(outer, at['right'], 'CALL')]
		from_main = find('main', r'call +\*')[1]
		at_end, at_tick = [at['shared'], back, outer_back, from_main], [outer, from_main]
		for file, name, chain in (('end', 'brtype/end_chain/u', at_end), ('hardware', 'cycles', at_end),
		                          ('observed', 'brtype//u', at_end), ('tick', 'brtype//u', at_tick),
		                          ('served', 'cycles', at_tick)):
		    rec = Chained(name)
		    rec.map_elf('callers', 0, name=os.getcwd() + '/callers')
		    rec.sample(stack, chain[0], chain=chain)
		    rec.save(file)
	END
	for name in end hardware observed tick served; do
		export_as llvm -i $name
		expect_eq "$name" '[main @ both @ right] [main @ both]' \
			"$(grep '^\[' llvm | sed -E 's/:[0-9.]+//g' | sort | xargs)"
		export_as folded -i $name
		cat folded >>stacks
	done
	expect_eq stacks 'main;both 1 main;both;right;shared 1 main;both;right;shared 1 main;both 1 main;both 1' \
		"$(xargs <stacks)"
}

# The module's stacks for plain 'perf record -b' have a hardware event's name.
computed_stacks_are_known_under_any_name() {
	build_callers
	sample -F 30 ./callers both 500
	expect_match '^ *0 *$' <(perf script -F period)
	export_as folded && mv folded expected
	expect_match 'right;shared' expected
	python3 -c 'open("plain.data", "wb").write(open("perf.data", "rb").read().replace(b"brtype-computed", b"cycles".ljust(15, b"\0")))'
	expect_eq event cycles "$(perf evlist -i plain.data)"
	export_as folded -i plain.data
	diff expected folded
	export_as folded -i - < <(brtype inject -i plain.data -o -)
	diff expected folded
}

# A longjmp() ends calls unseen, and a call through the PLT has a jump in it.
the_page_and_the_export_have_one_tree() {
	build_callers -g0 -Dalways_inline=noinline
	sample -g -- sh -c './callers long_jump 100; ./callers callback 100'
	export_as folded
	brtype report --html page.html 2>stderr
	python3 - >paths <<-'END'
		import json, re
		page = json.loads(re.search(r'json">(.*?)</script>', open('page.html').read(), re.S)[1])
		paths, own = [''], [0]
		for caller, name, _, _, samples, *_ in page['flame']:
		    name = name if isinstance(name, str) else page['functions'][name[1]][0]
		    paths.append(f'{paths[caller]};{name}')
		    own.append(samples)
		    own[caller] -= samples
		print(*(f'{path} {n}' for path, n in zip(paths, own) if n > 0), sep='\n')
	END
	expect_match 'leave;left' paths
	diff <(own_functions folded) <(own_functions paths)
}

# own_functions FILE: its folded stacks, with only the functions of callers.c
own_functions() {
	awk -v calls=" $(xargs <<<"${CALLS//>/ }") " '{ path = ""; nr = split($1, names, ";")
		for (i = 1; i <= nr; i++) if (index(calls, " " names[i] " ")) path = path ";" names[i]
		sum[path] += $NF } END { for (path in sum) print path, sum[path] }' "$1" | sort
}

endless_paths_are_cut_and_said() {
	synthesize_chains <<-END
		import random
		random.seed(1)
		rec = Chained('cycles')
		at = rec.map_elf('$X86/odds', 0)
		for _ in range(10000):
		    rec.sample([], at['main'], chain=[at['main'] + offset for offset in random.choices(range(1, 9), k=127)])
		rec.save('perf.data')
	END
	export_as folded
	expect_match 'warning: past 1048576 .* lost their callers' stderr
	expect_eq samples 10000 "$(total folded)"
}

ktap_run each_caller_has_its_own_path no_context_is_impossible functions_without_a_frame \
	contexts_are_llvm_profgens_own missing_tables_are_named \
	filters_keep_the_chain short_stacks_have_chains flame_graphs_show_the_tick \
	chains_from_any_source computed_stacks_are_known_under_any_name \
	the_page_and_the_export_have_one_tree endless_paths_are_cut_and_said
