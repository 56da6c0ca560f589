#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype annotate --stdio and --json.
# shellcheck source=selftests/brtype/harness/read.sh
. "$(dirname "$0")/../harness/read.sh"

INSN='^ *[0-9]+\.[0-9]{2} : +[0-9a-f]+: '

# near WHAT EXPECTED ACTUAL TOLERANCE
near() {
	awk -v a="$2" -v b="${3:-nothing}" -v limit="$4" 'BEGIN { exit !(b != "nothing" && (a - b) ^ 2 <= limit ^ 2) }' ||
		fail "$1: expected $2, got '$3'"
}

percent_types_equal_sums_from_perf_script() {
	local type symbol

	mkdir tmp && cp "$X86/odds" tmp
	synthesize <<-'END'
		rec = fixture()
		for i, sample in enumerate(rec.samples):
		    sample['period'] = 1 + i * i * 7919 % 10007
		rec.save('perf.data')
	END
	perf script --symfs . -F period,ip,sym,symoff >samples
	for type in {local,global}-{period,hits}; do
		for symbol in dispatch one_in_four; do
			brtype annotate --stdio --symfs . --percent-type "$type" $symbol >listing
			expect_match "samples, percent: ${type/-/ }\)$" listing
			synthesize <<-END
				from collections import Counter
				start, sums, whole = symbols('tmp/odds')['$symbol'], Counter(), 0
				for period, _, place in map(str.split, open('samples')):
				    name, _, offset = place.partition('+')
				    weight = int(period) if 'period' in '$type' else 1
				    whole += weight if name == '$symbol' or 'global' in '$type' else 0
				    if name == '$symbol':
				        sums[start + int(offset, 16)] += weight
				shown = {int(address, 16): float(share) for share, address in
				         re.findall(r'^ *([\d.]+) : +(\w+):', open('listing').read(), re.M)}
				assert len(sums) > 1 and sums.keys() <= shown.keys()
				for address, share in shown.items():
				    assert abs(share - 100 * sums[address] / whole) <= 0.0051, ('$type', hex(address))
			END
		done
	done
}

# The compiler chooses which way is taken, so fold the share.
rarer_way() {
	brtype annotate "$1" | sed -n 's/.*COND.* taken \([0-9.]*\)%/\1/p' | awk '{ print ($1 > 50 ? 100 - $1 : $1) }'
}

target_share() {
	sed -n "s/.*-> *\([0-9.]*\)%  $1 (odds)/\1/p" listing
}

# With 8,000 rounds or more, each tolerance is over five standard deviations.
shares_match_known_odds() {
	record_samples perf.data 500 256 -- odds 100000000000
	brtype annotate dispatch >listing
	[ "$(awk '/block runs/ { print $NF; exit }' listing)" -ge 8000 ]
	near "one in four" 25 "$(rarer_way one_in_four)" 2.5
	near "one in ten" 10 "$(rarer_way one_in_ten)" 2
	near often 62.5 "$(target_share often)" 3
	near sometimes 25 "$(target_share sometimes)" 2.5
	near seldom 12.5 "$(target_share seldom)" 2
	expect_match 'odds\.c:[0-9]+  targets\[roll\(\) % 8\]\(\);' listing
	brtype annotate --no-source dispatch >listing
	expect_no_match odds.c listing
}

blocks_are_counted_exactly() {
	needs_x86
	link_asm p -static <<-'END'
		.type f, @function
		f: test %eax, %eax
		skip: jz join
		nop
		join: dec %ecx
		again: jnz f
		tail: jmp next
		.size f, . - f
		.type next, @function
		next: ret
		.size next, 1
	END
	synthesize <<-END
		rec = Recording()
		at = rec.map_elf('$PWD/p', 0)
		skip, again, tail = (entry(at[a], at[b]) for a, b in [('skip', 'join'), ('again', 'f'), ('tail', 'next')])
		rec.sample([tail, again, skip, again, again, again], ip=at['join'])
		rec.sample([skip, skip, again], ip=at['join'])
		rec.save('perf.data')
	END
	brtype annotate f >listing
	expect_eq runs "5 3 4 1" "$(awk '/block runs/ { print $NF }' listing | xargs)"
	expect_eq notes "COND taken 40.00% COND taken 75.00% UNCOND" "$(sed -n 's/.*; //p' listing | xargs)"
	expect_match 'jmp .*<next>' listing
}

json_has_the_figures_of_the_text() {
	brtype annotate --json --symfs "$X86" -i "$X86/odds.data" --top 0 >json
	brtype annotate --stdio --symfs "$X86" -i "$X86/odds.data" --top 0 >listing
	synthesize <<-'END'
		import json
		text, result = open('listing').read(), json.load(open('json'))
		assert [f['symbol'] for f in result['functions']] == re.findall(r'^ +: \w{16} <(.*)>:', text, re.M)
		insns = [i for f in result['functions'] for i in f['instructions']]
		shown = re.findall(r'^ *([\d.]+) : +(\w+):  (.*?)(?: +; (\w+)(?: taken ([\d.]+)%)?.*)?$', text, re.M)
		assert len(insns) == len(shown) > 50
		for i, (share, address, insn, type, taken) in zip(insns, shown):
		    assert (i['address'], i['text'], i.get('type', '')) == ('0x' + address, insn, type), i
		    assert abs(i['percent'] - float(share)) < 0.006 and abs(100 * (i.get('taken') or 0) - float(taken or 0)) < 0.006, i
		assert [i['runs'] for i in insns if i['starts_block']] == list(map(int, re.findall(r'block runs: (\d+)', text)))
		site, = (i for i in insns if i.get('type') == 'IND_CALL')
		assert [t['to']['symbol'] for t in site['targets']] == ['often', 'sometimes', 'seldom']
	END
}

hottest_come_first() {
	mkdir tmp && cp "$X86/odds" tmp
	perf script --symfs . -i "$X86/odds.data" -F ip,sym,dso | awk '/odds/ { print $2 }' | sort | uniq -c |
		sort -rn | awk 'NR <= 3 { print $1 }' >expected
	expect_eq functions 3 "$(wc -l <expected)"
	brtype annotate --symfs . -i "$X86/odds.data" --top 3 2>stderr | sed -n 's/.*(\([0-9]*\) samples.*/\1/p' |
		diff expected -
}

# guest_recording CPU CALL INDIRECT RETURN: the mnemonics that have those types
guest_recording() {
	local symbol

	for symbol in main dispatch one_in_four; do
		brtype annotate --symfs "$FIXTURES/$1" -i "$FIXTURES/$1/odds.data" $symbol
	done >listing
	expect_match "$INSN $2.* <dispatch(\+0x8)?> +; CALL$" listing
	expect_match "$INSN $2.* <rand_r@plt> +; CALL$" listing
	expect_match "$INSN $3.*; IND_CALL$" listing
	expect_match "$INSN $4.*; RET$" listing
	expect_match '<main\+0x[0-9a-f]+> +; COND' listing
	expect_no_match '\.(long|byte|inst)|unknown' listing
	sed -En 's/^ *[0-9.]+ : +([0-9a-f]+): .*; ([A-Z_]+).*/\1 \2/p' listing | sort >actual
	expect_match ' RET$' actual
	python3 "$HARNESS/objdump_branches.py" "$FIXTURES/$1/odds" | cut -d ' ' -f 1,2 |
		grep -Ewf <(sed -En 's/^ *[0-9.]+ : +([0-9a-f]+): .*/^\1/p' listing) | sort | diff - actual
}

from_arm64() { guest_recording arm64 bl blr ret; }
from_ppc64le() { guest_recording ppc64le bl bctrl blr; }
from_s390x() { guest_recording s390x 'brasl %r14,' basr 'br %r14'; }

# Make ./code an executable of the given CPU's, all one function, and annotate it into ./listing.
annotate_bytes() {
	synthesize <<-END
		code = open('code', 'rb').read()
		header = open('$(libc_of "$1")', 'rb').read(24)
		rec = Recording('unknown')
		rec.order = '<>'[header[5] - 1]
		size = len(code) + -len(code) % 8
		sections = [(0, 0, 0, 0, 0, 0, 0, 0), (1, 6, 128, 128, len(code), 0, 0, 0),
		            (2, 0, 0, 128 + size, 48, 3, 1, 24), (3, 0, 0, 176 + size, 8, 0, 0, 0)]
		open('elf', 'wb').write(
		    header + rec.pack('3QI6H', 0, 64, 184 + size, 0, 64, 56, 1, 64, 4, 3) +
		    rec.pack('2I6Q8x', 1, 5, 0, 0, 0, 128 + size, 128 + size, 4096) + code.ljust(size) +
		    rec.pack('24xI2BH2Q', 1, 0x12, 0, 1, 128, len(code)) + b'\0all\0\0\0\0' +
		    b''.join(rec.pack('4xI4Q2I8xQ', *section) for section in sections))
		rec.map_elf('$PWD/elf', 0)
		rec.sample(ip=128)
		rec.save('perf.data')
	END
	brtype annotate all >listing
}

# ./listing without the tables in s390 assembly. Their address is taken with larl, or with a bras
# over them, and they end before the next branch target or function prologue.
without_s390_tables() {
	awk 'NR == FNR {
		target = $5
		sub(/.*0x/, "", target)
		if ($4 == "larl")
			table[target ":"]
		else if (/ <all[+>]/)
			code[target ":"]
		next
	}
	$3 in table { data = 1 }
	$3 in code || $4 ~ /^(stmg|ldgr)$/ { data = 0 }
	!data
	$4 == "bras" && $5 !~ /^%r14,/ { data = 1 }' listing listing
}

# The table that ends a powerpc function is data: a word of 0 and a few more.
libc_is_known() {
	objcopy -O binary -j .text "$(libc_of "$1")" code
	annotate_bytes "$1"
	without_s390_tables >instructions
	[ "$(grep -Ec "$INSN" instructions)" -gt 200000 ] || fail "too few instructions"
	expect_empty "unknown bytes" "$(awk -v words="${2:-0}" '/  illegal$/ { data = NR + words }
		NR > data && /  \.[a-z]+ |\(bad\)|\(unknown\)|undefined/ && shown++ < 20' instructions)"
}

x86_64_libc() { needs_x86 && libc_is_known x86_64; }
arm64_libc() { libc_is_known aarch64; }
ppc64le_libc() { libc_is_known powerpc64le 12; }
s390x_libc() { libc_is_known s390x; }

# current CPU HEX REGEX
current() {
	python3 -c "open('code', 'wb').write(bytes.fromhex('$2'))"
	annotate_bytes "$1"
	expect_match "$3" listing
}

current_x86_instructions() {
	needs_x86
	current x86_64 62f56c4858cb 'vaddph %zmm3,%zmm2,%zmm1'
}

current_instructions() {
	current powerpc64le 0000100600006038 'pla|paddi'
	current powerpc64le b601637c 'brh r3,r3$'
	current s390x b93b0000 'nnpa$'
	current aarch64 4304011900000054 'cpyfp'
	current s390x ec180010017e 'cije %r1,1,0xa0 +; COND$'
}

several_events() {
	synthesize <<-'END'
		rec = fixture()
		rec.events[0]['fields'] |= ID
		rec.events.append(dict(rec.events[0], name='faults'))
		for sample in rec.samples[::3]:
		    sample['event'] = 1
		rec.save('perf.data')
	END
	expect_status 0 brtype annotate --symfs "$X86" dispatch
	expect_match 'for cycles' stdout
	expect_match 'another with --event' stderr
	expect_status 0 brtype annotate --symfs "$X86" -e faults dispatch
	expect_match 'for faults' stdout
	expect_status 1 brtype annotate --symfs "$X86" -e none dispatch
}

# advises STATUS REGEX ARGUMENT...
advises() {
	expect_status "$1" brtype annotate --stdio -i "$X86/odds.data" "${@:3}"
	expect_match "$2" stderr
	expect_empty output "$(cat stdout)"
}

messages_say_what_to_do() {
	advises 1 '/tmp/odds was not found; .*--symfs' --symfs .
	advises 1 '/tmp/odds was not found; .*--symfs' --symfs . dispatch
	advises 1 "no function 'nothing'.*without a symbol" --symfs "$X86" nothing
	advises 2 'choose local-period, global-period, local-hits or global-hits' --percent-type local
	advises 1 'install .*binutils-multiarch' --symfs "$X86" --objdump ./none dispatch
	strip -o odds "$X86/odds"
	advises 1 'is stripped; install its debug symbols' --symfs . dispatch
	objcopy --redefine-sym one_in_ten=one_in_four "$X86/odds" odds
	advises 1 'is ambiguous' --symfs . one_in_four
	read -ra choice < <(grep -m 1 -o -- '--dsos [^(]*' stderr)
	expect_status 0 brtype annotate -i "$X86/odds.data" --symfs . "${choice[@]}"
	expect_match '<one_in_four>:' stdout
}

ktap_run percent_types_equal_sums_from_perf_script shares_match_known_odds \
	blocks_are_counted_exactly json_has_the_figures_of_the_text hottest_come_first \
	from_{arm64,ppc64le,s390x} {x86_64,arm64,ppc64le,s390x}_libc \
	current_{x86_,}instructions several_events messages_say_what_to_do
