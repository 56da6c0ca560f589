#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype diff.
# shellcheck source=selftests/brtype/harness/views.sh
. "$(dirname "$0")/../harness/views.sh"

# diff_value EXPRESSION [ARGUMENT]...: of the JSON for before.data and after.data, which is d
diff_value() {
	brtype diff --json "${@:2}" before.data after.data |
		/usr/bin/python3 -c "import json, sys; d = json.load(sys.stdin); print($1)"
}

# A load that comes or goes does change where the time goes, so the two runs share one CPU.
two_runs_do_not_differ() {
	local ON_CPU first

	gcc -O2 -g -o known "$KNOWN"
	ON_CPU=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
	record_enough before.data 500 ./known &
	first=$!
	record_enough after.data 500 ./known
	wait $first
	expect_eq changes "[] [] [] []" "$(diff_value 'd["functions"], d["bias"], d["loops"], d["types"]')"
	expect_status 0 brtype diff before.data after.data
	expect_eq tables 4 "$(grep -c '^No change beyond noise' stdout)"
}

# Each stack is from one of several phases, so its entries are far from independent.
chance_is_no_change() {
	link_loop
	with_loop <<-'END'
		phases = [visits([trips] * (200 // trips + 2)) for trips in (1, 2, 9, 60)]
		def save(name, nr, weights):
		    del rec.records[1:]
		    for path in random.choices(phases, weights, k=nr):
		        cut(rec, path, anywhere(path, 1, 100), 100)
		    rec.save(name)
		def changes():
		    result = brtype('diff', 'before.data', 'after.data')
		    return [key for key in ('functions', 'bias', 'loops', 'types') if result[key]]
		for nr in [3, 20, 40, 100] * 3:
		    save('before.data', nr, [1, 1, 1, 1])
		    save('after.data', nr, [1, 1, 1, 1])
		    assert changes() == [], nr
		save('after.data', 100, [0, 0, 1, 3])
		assert changes() == ['functions', 'bias', 'loops', 'types'], changes()
	END
}

planted_changes_come_first() {
	gcc -O2 -g -o known "$KNOWN"
	record_enough before.data 500 ./known 49 8 1
	record_enough after.data 500 ./known 10 8 1
	expect_eq branch "['coin'] []" "$(diff_value '[r["symbol"] for r in d["bias"]], d["loops"]')"
	expect_eq points True "$(diff_value 'abs(abs(d["bias"][0]["change"]) - 0.39) < 0.05')"

	record_enough after.data 500 ./known 49 12 1
	expect_eq loop "[('tunable', 8.0, 12.0)]" "$(diff_value '[(r["symbol"], r["before"], r["after"]) for r in d["loops"]]')"

	record_enough after.data 500 ./known 49 8 20
	expect_eq function "work True" "$(diff_value 'd["functions"][0]["symbol"],
		0 < d["functions"][0]["before"] < d["functions"][0]["after"] < 1')"
	expect_eq filter "['work']" "$(diff_value '[r["symbol"] for r in d["functions"]]' -S work)"
}

# The new build has another name, other addresses and other line numbers.
builds_match_by_symbol_and_line() {
	local options

	sed -e '1a\\n\n\nint padding(int x) { return x * x + 3; }' -e 's/^\t\tfor (int j = 0/\n\n&/' "$KNOWN" >edited.c
	mkdir new && mv edited.c new/known.c
	for options in '-O2 -g' -O2; do
		# shellcheck disable=SC2086
		gcc $options -o old "$KNOWN" && gcc $options -o new/program new/known.c
		record_enough before.data 300 ./old 49 8
		record_enough after.data 300 new/program 10 16
		expect_eq "with $options" "['coin'] ['tunable']" \
			"$(diff_value '[r["symbol"] for r in d["bias"][:1]], [r["symbol"] for r in d["loops"]]')"
		expect_eq others "{'coin'}" "$(diff_value '{r["symbol"] for r in d["bias"]} - {"tunable"}')"
	done
}

# link_branch NAME JUMP FALLS TAKEN [OPTION]: f's branch on line 10 leads to those two lines.
link_branch() {
	link_asm "$1" -static "${@:5}" <<-END
		.file 1 "f.c"
		.type f, @function
		f: .loc 1 10
		test %eax, %eax
		branch: $2 taken
		.loc 1 $3
		falls: jmp f
		.loc 1 $4
		taken: jmp f
		.size f, . - f
	END
}

an_inverted_branch_is_no_change() {
	needs_x86
	link_branch a jz 11 12
	link_branch b jnz 12 11
	link_branch c jz 11 12 -Wl,-S
	link_branch d jnz 12 11 -Wl,-S
	with_views <<-'END'
		import os
		def save(program, share):
		    rec = Recording()
		    at = rec.map_elf(os.path.abspath(program), 0)
		    ways = [[entry(at['branch'], at['taken']), entry(at['taken'], at['f'])], [entry(at['falls'], at['f'])]]
		    for _ in range(100):
		        cut(rec, sum(random.choices(ways, [share, 1 - share], k=50), []), [0], 50)
		    rec.save(program + '.data')
		    return program + '.data'
		assert brtype('diff', save('a', 0.9), save('b', 0.1))['bias'] == []
		row = only(brtype('diff', save('a', 0.9), save('b', 0.9))['bias'])
		near(row['before'], 0.1, 0.03)
		assert (row['line'], row['remark']) == (10, 'allows for its inversion'), row
		assert only(brtype('diff', save('c', 0.9), save('d', 0.1))['bias'])['remark'] == 'may only be inverted'
	END
}

a_loop_that_outgrows_the_stacks() {
	link_loop
	with_loop <<-'END'
		cut(rec, visits([5] * 50), range(100), 64)
		rec.save('before.data')
		del rec.records[1:]
		cut(rec, visits([999]), range(1, 101), 64)
		rec.save('after.data')
		row = only(brtype('diff', 'before.data', 'after.data')['loops'])
		assert (row['before'], row['after'], row['after_at_least']) == (5, None, 64), row
	END
}

# The old program is gone, so its functions have no names. They have not all gone to nothing.
a_replaced_binary_is_compared_as_a_whole() {
	link_loop
	with_loop <<-'END'
		cut(rec, visits([5] * 50), range(300), 64)
		rec.save('after.data')
		rec.build_ids = {path: bytes(19) + b'\1' for path in rec.build_ids}
		rec.save('before.data')
	END
	expect_eq functions "[]" "$(diff_value 'd["functions"]' 2>stderr)"
	expect_status 0 brtype diff before.data after.data
	expect_match 'p lacks symbols in one recording' stdout
}

# Cargo changes -Cmetadata with a package's version, its dependencies and the compiler.
rust_functions_match_whatever_their_hashes() {
	local mangling side

	cat >app.rs <<-'END'
		#[inline(never)]
		fn work<T: Into<u64>>(n: T) -> u64 { (0..n.into()).fold(1, |s, i| unsafe { std::ptr::read_volatile(&(s ^ i)) }) }
		fn main() { let n = std::env::args().count(); std::process::exit((work(n as u32) + work(n as u8) == 7) as i32) }
	END
	for mangling in '' -Csymbol-mangling-version=v0; do
		for side in before after; do
			/usr/bin/rustc -O $mangling -Cmetadata=$side app.rs -o $side
		done
		with_views <<-'END'
			import os
			names = []
			for side in 'before', 'after':
			    rec = Recording()
			    at = rec.map_elf(os.path.abspath(side), 0)
			    names.append({name for name in at if '3app4work' in name})
			    for name in [*names[-1]] * 200:
			        rec.sample(ip=at[name])
			    rec.save(side + '.data')
			assert names[0] and not names[0] & names[1], names
			assert brtype('diff', 'before.data', 'after.data')['functions'] == []
		END
	done
}

a_name_that_did_not_run_is_no_all_clear() {
	local options

	link_loop
	with_loop <<<"cut(rec, visits([5] * 50), range(99), 64); rec.save('p.data')"
	expect_status 0 brtype diff -S f,g -d p p.data p.data
	for options in '-S nosuch' '-S f,nosuch' '-d nosuch' '--json -S nosuch'; do
		# shellcheck disable=SC2086
		expect_status 1 brtype diff $options p.data p.data
		expect_match "error: no .* 'nosuch' ran" stderr
		expect_empty output "$(cat stdout)"
	done
}

json_has_every_warning() {
	link_loop
	with_loop <<-'END'
		cut(rec, visits([5] * 50), range(300), 64)
		rec.save('whole.data')
		open('cut.data', 'wb').write(open('whole.data', 'rb').read()[:400000])
		rec.records.append(rec.raw(13, rec.pack('QIIQ', 77, 1, 1, rec.time)))
		rec.save('lost.data')
		for name, words in ('cut.data', 'is cut off'), ('lost.data', 'lacks 77 samples'):
		    for command in ('report', '-i'), ('report', '--view', 'loops', '-i'), ('annotate', '-i'), ('diff', 'whole.data'):
		        said = subprocess.run(['brtype', *command, name], capture_output=True, text=True).stderr
		        warnings = set(re.findall('warning: (.*)', said))
		        assert words in said and warnings <= set(brtype(*command, name)['notes']), (command, said)
		assert 'time bias' in only(brtype('report', '-i', 'whole.data')['notes'])
	END
}

bad_usage() {
	expect_status 2 brtype diff "$X86/odds.data"
	expect_match 'name two recordings' stderr
	expect_status 2 brtype diff a b c
	expect_status 1 brtype diff "$X86/odds.data" absent
	expect_match absent stderr
	synthesize <<<"Recording().save('empty.data')"
	expect_status 1 brtype diff empty.data "$X86/odds.data"
	expect_match 'nothing to compare' stderr
}

ktap_run two_runs_do_not_differ chance_is_no_change planted_changes_come_first \
	builds_match_by_symbol_and_line an_inverted_branch_is_no_change a_loop_that_outgrows_the_stacks \
	a_replaced_binary_is_compared_as_a_whole rust_functions_match_whatever_their_hashes \
	a_name_that_did_not_run_is_no_all_clear json_has_every_warning bad_usage
