#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# From an address to its binary and its function: layouts, mappings, build-ids and symbols.
# shellcheck source=selftests/brtype/harness/read.sh
. "$(dirname "$0")/../harness/read.sh"

# library NAME [OPTION]...: NAME_a calls NAME_b
library() {
	needs_x86
	link_asm "$@" <<-END
		.section .rodata
		.skip 5000
		.text
		.type $1_a, @function; $1_a: call $1_b; .size $1_a, . - $1_a
		.type $1_b, @function; $1_b: ret; .size $1_b, . - $1_b
		.data
		.long 1
	END
}

# one_call NAME [PAGE [BIAS]]: an untyped recording of that call
one_call() {
	synthesize <<-END
		rec = Recording()
		at = rec.map_elf('$PWD/$1', ${3:-0x7f0000000000}, ${2:-4096})
		rec.sample([entry(at['$1_a'], at['$1_b'])], ip=at['$1_b'])
		rec.save('perf.data')
	END
}

# finds NAME [OPTION]...
finds() {
	expect_eq branch "1:$1_a>$1_b" "$(hottest "${@:2}")"
	expect_eq type "{'CALL': 1}" "$(report_value 'r["types"]' "${@:2}")"
}

lld_segments_share_a_page() {
	library p -pie -fuse-ld=lld && one_call p && finds p
}

alignment_above_the_page_size() {
	library p -pie -fuse-ld=lld -Wl,-z,max-page-size=0x200000 && one_call p && finds p
	library p -pie -Wl,-z,max-page-size=0x200000 && one_call p && finds p
}

large_pages() {
	library p -pie -fuse-ld=lld -Wl,-z,max-page-size=65536 && one_call p 65536 && finds p
}

fixed_address() {
	library p -static && one_call p 4096 0 && finds p
}

mappings_follow_process_and_time() {
	library p -shared
	library q -shared
	synthesize <<-END
		rec = Recording()
		def call(at, name, **fields):
		    rec.sample([entry(at[name + '_a'], at[name + '_b'])], **fields)
		    rec.records.append(rec.raw(ROUND))
		p = rec.map_elf('$PWD/p', 0x100000)
		other = rec.map_elf('$PWD/p', 0x500000, pid=2)
		call(p, 'p'); call(other, 'p', pid=2)
		rec.add('fork', pid=3, parent=1)
		# Another CPU's buffer, written later, has the mapping that comes between these two.
		rec.sample([entry(p['p_a'], p['p_b'])], time=2000)
		call(p, 'p', time=2200)
		q = rec.map_elf('$PWD/q', 0x100000, time=2100)
		rec.time = 3000
		call(q, 'q'); call(p, 'p', pid=3)
		rec.add('exec', pid=3)
		call(p, 'p', pid=3)
		rec.save('perf.data')
		rec.save_pipe('pipe.data')
	END
	expect_eq file "4:p_a>p_b 2:q_a>q_b 1:None>None" "$(hottest)"
	expect_eq pipe "4:p_a>p_b 2:q_a>q_b 1:None>None" "$(hottest -i - < <(cat pipe.data))"
}

another_build_is_refused() {
	library p -pie && one_call p
	mkdir -p root"$PWD" flat
	cp p root"$PWD" && cp p flat
	library p -pie -Wl,--build-id=0x1234
	expect_eq types "{'UNKNOWN': 1}" "$(report_value 'r["types"]' 2>stderr)"
	expect_match "warning: $PWD/p is another build.*--symfs" stderr
	finds p --symfs root
	finds p --symfs flat
}

perfs_cache_is_used() {
	unset PERF_BUILDID_DIR
	library p -pie && one_call p
	HOME=$PWD perf buildid-cache --add p
	rm p
	HOME=$PWD finds p
}

short_build_id_and_id_in_the_mapping() {
	library p -pie -Wl,--build-id=0x0123456789abcdef && one_call p && finds p
	synthesize <<-END
		rec = Recording()
		for pid, id in (1, '0123456789abcdef'), (2, 'ff'), (1, '0123456789abcdef'):
		    at = rec.map_elf('$PWD/p', 0, pid=pid, build_id=bytes.fromhex(id))
		    rec.sample([entry(at['p_a'], at['p_b'])], pid=pid)
		rec.save('perf.data')
	END
	expect_eq branches "2:p_a>p_b 1:None>None" "$(hottest 2>/dev/null)"
}

namesake_without_a_build_id() {
	library p -pie -Wl,--build-id=none && one_call p && finds p
	cp /bin/bash p
	expect_eq branch "1:None>None" "$(hottest 2>stderr)"
	expect_match 'does not fit the recording' stderr
	expect_checked perf.data
}

a_rebuild_without_a_build_id_is_pointed_out() {
	library p -pie -Wl,--build-id=none && one_call p
	hottest >/dev/null 2>stderr
	expect_empty warnings "$(cat stderr)"
	touch -r perf.data -d '+1 second' p
	hottest >/dev/null 2>stderr
	expect_match 'warning: .*/p is newer than perf.data' stderr

	library p -pie && one_call p
	touch -r perf.data -d '+1 second' p
	hottest >/dev/null 2>stderr
	expect_empty "warnings with a build-id" "$(cat stderr)"
}

a_missing_binary_is_named_once() {
	library p -pie
	synthesize <<-END
		rec = Recording()
		at = rec.map_elf('$PWD/p', 0)
		rec.sample([entry(at['p_a'], at['p_b'], 'CALL'), entry(at['p_b'], at['p_a'], 'RET')])
		rec.save('perf.data')
	END
	rm p
	expect_status 0 brtype report
	expect_eq warnings 1 "$(grep -c 'no names: .*/p was not found.*--symfs' stderr)"
}

separate_debug_files() {
	local id

	library p -pie && one_call p
	objcopy --only-keep-debug p symbols
	strip p
	expect_eq stripped "1:None>None" "$(hottest)"
	id=$(readelf -n p | awk '/Build ID/ { print $3 }')
	install -D symbols "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	cp p root
	finds p --symfs root

	library q -pie -Wl,--build-id=none && one_call q
	objcopy --only-keep-debug q symbols
	objcopy --strip-all --add-gnu-debuglink=symbols q
	finds q
	echo >>symbols
	expect_eq "with another checksum" "1:None>None" "$(hottest)"
}

# plt_is_named ELF: every stub that objdump names, by the same name
plt_is_named() {
	objdump -d "$1" | sed -n 's/^0*\([0-9a-f]*\) <\([^*]*@plt\)>:$/\1 \2/p' | sort >expected
	[ -s expected ] || fail "objdump names no stub in $1"
	synthesize <<-END
		rec = Recording('unknown')
		rec.map_elf('$1', 0)
		rec.sample(entry(int(line.split()[0], 16), 1) for line in open('expected'))
		rec.save('perf.data')
	END
	report_value '*(b["from"]["address"][2:] + " " + b["from"].get("symbol", "") for b in r["branches"]),
		sep="\n"' --top 0 | sort | diff expected -
}

plt_names() {
	local options cpu

	needs_x86
	for options in -Wl,-z,lazy -Wl,-z,now "-fcf-protection -Wl,-z,ibtplt" -fuse-ld=lld; do
		# shellcheck disable=SC2086
		gcc -O2 $options -o p "$TOP/selftests/brtype/programs/odds.c"
		plt_is_named "$PWD/p"
	done
	for cpu in aarch64 s390x i686; do
		plt_is_named "$(libc_of $cpu)"
	done
	strip -o odds "$FIXTURES/ppc64le/odds"
	brtype report --symfs . -i "$FIXTURES/ppc64le/odds.data" >stdout
	expect_match 'IND +rand_r@plt' stdout
}

cxx_names() {
	g++ -O1 -shared -o p -x c++ - <<<'namespace ns { int f(int, char) { return 1; } int f() { return 2; } }'
	synthesize <<-END
		rec = Recording('unknown')
		at = rec.map_elf('$PWD/p', 0)
		rec.sample([entry(at['_ZN2ns1fEic'], 1)] * 2 + [entry(at['_ZN2ns1fEv'], 1)])
		rec.save('perf.data')
	END
	expect_eq names "2:ns::f>None 1:ns::f>None" "$(hottest)"
	expect_eq "by signature" "2:ns::f>None" "$(hottest -S 'ns::f(int, char)')"
	expect_eq "by mangled name" "1:ns::f>None" "$(hottest -S other,_ZN2ns1fEv)"
}

a_cold_part_has_a_name_of_its_own() {
	needs_x86
	link_asm p -static <<-'END'
		_Z4worki: jmp _Z4worki.cold
		_Z4worki.cold: jmp _Z4worki.isra.0.cold.1
		_Z4worki.isra.0.cold.1: ret
	END
	synthesize <<-END
		rec = Recording()
		at = rec.map_elf('$PWD/p', 0)
		rec.sample([entry(at['_Z4worki'], at['_Z4worki.cold'])] * 2 +
		           [entry(at['_Z4worki.cold'], at['_Z4worki.isra.0.cold.1'])])
		rec.save('perf.data')
	END
	expect_eq names "2:work>work.cold 1:work.cold>work.cold.1" "$(hottest)"
}

labels_and_symbols_without_size() {
	needs_x86
	link_asm p -static -Wl,--section-start=.far=0x80400000 <<-'END'
		.type outer, @function
		outer: nop
		label: jmp unsized
		.size outer, . - outer
		unsized: nop
		last: ret
		.section .far, "ax"
		far: ret
	END
	synthesize <<-END
		rec = Recording()
		at = rec.map_elf('$PWD/p', 0)
		rec.sample([entry(at['label'], at['unsized'])], ip=at['last'])
		rec.save('perf.data')
	END
	brtype report >stdout
	expect_match 'UNCOND +outer\+0x1 \(p\) +-> unsized \(p\)' stdout
	(ulimit -v 200000 && brtype annotate last >stdout)
	expect_eq instructions 1 "$(grep -Ec '^ *[0-9.]+ :' stdout)"
}

names_stay_text() {
	library p -pie
	objcopy --redefine-sym p_b=$'\e[31m"\xff' p
	synthesize <<-END
		rec = Recording()
		rec.events[0]['name'] = '\x1b[2J'
		offset, address, _ = code_segment('p')
		for pid, path in (1, '$PWD/p'), (2, '/gone/\x1b]0;\udcfe\n'):
		    rec.add('mmap', pid, start=address, size=4096, offset=offset, path=path)
		    rec.sample([entry(address, address + 5)], ip=address + 5, pid=pid)
		rec.save('perf.data')
	END
	{ brtype report; brtype annotate; } >all 2>&1
	expect_checked perf.data
	cat stdout stderr >>all
	expect_match '\\x1b\[31m"\\xff' all
	LC_ALL=C expect_no_match '[\x00-\x09\x0b-\x1f\x7f-\xff]' all -P
	expect_eq JSON '1:p_a>\x1b[31m"\xff 1:None>None' "$(hottest)"
}

ktap_run lld_segments_share_a_page alignment_above_the_page_size large_pages fixed_address \
	mappings_follow_process_and_time another_build_is_refused perfs_cache_is_used \
	short_build_id_and_id_in_the_mapping namesake_without_a_build_id \
	a_rebuild_without_a_build_id_is_pointed_out a_missing_binary_is_named_once separate_debug_files \
	plt_names cxx_names a_cold_part_has_a_name_of_its_own labels_and_symbols_without_size names_stay_text
