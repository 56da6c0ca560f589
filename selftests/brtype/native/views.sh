#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# brtype report --view, on programs and stacks whose figures are known by construction.
# shellcheck source=selftests/brtype/harness/views.sh
. "$(dirname "$0")/../harness/views.sh"

# known_figures COMPILER OPTION...: with 2,000 stacks, each tolerance is over five standard deviations.
known_figures() {
	"$@" -g -o known "$KNOWN"
	record_enough perf.data 2000 ./known
	KNOWN=$KNOWN with_views <<-'END'
		import os
		loops, bias, functions = view('loops'), view('bias'), view('functions')
		for symbol, trips in dict(ten=10, hundred=100, tunable=8).items():
		    row = only(rows_of(loops, symbol))
		    near(row['trips'], trips, 0.01 * trips)
		    assert (row['p10'], row['median'], row['p90'], row['few_samples']) == (trips, trips, trips, False), row
		row = only(rows_of(loops, 'uneven'))
		for key, value, tolerance in [('trips', 20, 1), ('p10', 4, 2), ('median', 20, 2), ('p90', 36, 2), ('longest', 39, 0)]:
		    near(row[key], value, tolerance)
		source = open(os.environ['KNOWN']).read().splitlines()
		inner, outer = rows_of(loops, 'nested')
		for row, name, trips, depth in (inner, 'inner', 4, 2), (outer, 'outer', 3, 1):
		    near(row['trips'], trips, 0.01 * trips)
		    assert row['depth'] == depth and f'the {name} loop' in source[row['line'] - 1], row

		# The compiler chooses which way is taken.
		for symbol, share, pattern in [('coin', 0.3, 'irregular'), ('every_third', 1 / 3, 'regular'), ('mostly_dead', 0, 'one-way')]:
		    row = only(rows_of(bias, symbol))
		    near(min(row['taken'], 1 - row['taken']), share, 0.02)
		    near(row['estimated_misses'], share * (pattern == 'irregular'), 0.03)
		    assert row['pattern'] == pattern and row['mispredicted'] is None, row

		callers = {}
		for row in view('calls', '--dsos', 'known'):
		    callers.setdefault(row['callee'], {})[row['caller']] = row['of_callee']
		for callee, expected in dict(leaf=dict(thrice=0.75, once=0.25), other_leaf=dict(nested=1), seldom=dict(dispatch=1),
		                             roll=dict(coin=4 / 6, main=1 / 6, dispatch=1 / 6), hundred=dict(main=1)).items():
		    assert callers[callee].keys() == expected.keys(), (callee, callers[callee])
		    for caller, share in expected.items():
		        near(callers[callee][caller], share, 0.02)

		assert only(rows_of(functions, 'mostly_dead'))['never_ran'] > 0.8
		assert only(rows_of(functions, 'leaf'))['never_ran'] == 0
		assert max(functions, key=lambda row: row['instructions'] or 0)['symbol'] == 'hundred'
		near(sum(row['share'] for row in functions), 1, 0.001)
	END
	brtype report --view calls | sed -n '/dominant target/,$p' >dominant
	expect_match ' 9[3-7]\.[0-9]+% +2  IND_CALL +often +dispatch\+' dominant
}

known_with_gcc() { known_figures gcc -O2 -fno-unroll-loops; }
known_without_optimisation() { known_figures gcc -O0; }
known_with_clang() { known_figures clang-19 -O2 -fno-unroll-loops; }

a_stripped_program_has_functions_too() {
	gcc -O2 -o known "$KNOWN"
	strip -o stripped known
	record_enough perf.data 200 ./stripped
	with_views <<-'END'
		at = {name: hex(address) for name, address in symbols('known').items()}
		near(only(rows_of(view('loops'), at['hundred']))['trips'], 100, 1)
		assert {row['caller'] for row in view('calls') if row['callee'] == at['leaf']} == {at['once'], at['thrice']}
	END
}

time_equals_perf_script() {
	mkdir tmp && cp "$X86/odds" tmp
	perf script --symfs . -i "$X86/odds.data" -F ip,sym,dso | awk '/odds/ && !/unknown|@plt|_init/ { print $2 }' |
		sort | uniq -c | awk '{ print $2, $1 }' >expected
	expect_match dispatch expected
	report_value '*("%s %d" % (f["symbol"], f["samples"]) for f in r["functions"] if f["samples"]), sep="\n"' \
		--view functions --symfs . -i "$X86/odds.data" --dsos odds | grep -v @plt | sort | diff expected -
}

# A stack's end cuts off long visits more often than short ones, and here every stack starts at one point.
cut_off_visits_do_not_shorten_the_mean() {
	link_loop
	with_loop <<-'END'
		path = visits(random.choice([5, 45]) for _ in range(4000))
		cut(rec, path, [i for i, e in enumerate(path[:-99]) if e['source'] == at['back']][::2], 96)
		rec.save('perf.data')
		row = only(rows_of(view('loops'), 'f'))
		near(row['trips'], 25, 1)
		assert (row['trips_method'], row['p10'], row['p90']) == ('counted', 5, 45), row
	END
}

a_long_loop_gets_a_ratio_or_a_bound() {
	link_loop
	with_loop <<-'END'
		def loop_of(path, starts):
		    del rec.records[1:]
		    cut(rec, path, starts, 32)
		    rec.save('perf.data')
		    return only(rows_of(view('loops'), 'f')), output('brtype', 'report', '--view', 'loops', '-S', 'f')

		path = visits([200] * 4)
		row, text = loop_of(path, list(range(203)) * 5)
		near(row['trips'], 200, 0.5)
		assert row['trips_method'] == 'ratio' and row['median'] is None and ' ~200.0 ' in text, text

		# Slow code before the loop draws most ticks.
		row, text = loop_of(path, list(range(203)) + [201] * 800)
		assert row['trips'] is None and row['exits'] >= 25 and 25 <= row['trips_at_least'] <= 200, row

		row, text = loop_of(visits([9999]), range(1, 900, 9))
		assert (row['trips'], row['exits'], row['trips_at_least']) == (None, 0, 32) and ' >=32 ' in text, row
	END
}

# Each of five handlers ends in an indirect jump to any of them, or back to the start.
a_threaded_interpreter_has_no_trip_count() {
	needs_x86
	link_asm p -static <<-'END'
		.type f, @function
		f: jmp *%rax
		.irp n, 0, 1, 2, 3, 4
		h\n: jmp *%rax
		.endr
		spin: jnz spin
		out: jmp *%rax
		.size f, . - f
	END
	with_views <<-END
		rec = Recording()
		at = rec.map_elf('$PWD/p', 0)
		path, ip = [], 'f'
		while len(path) < 5000:
		    target = random.choice(['h0', 'h1', 'h2', 'h3', 'h4'] * 3 + ['spin'] + ['f'] * (ip != 'f'))
		    path += [entry(at[ip], at[target])] + [entry(at['spin'], at['spin'])] * 2 * (target == 'spin')
		    ip = 'out' if target == 'spin' else target
		cut(rec, path, anywhere(path, 50, 200), 200)
		rec.save('perf.data')
		assert [(r['address'], r['trips']) for r in view('loops')] == [(hex(at['spin']), 3)], view('loops')
	END
}

# One stack with many entries says no more than one stack.
few_samples_are_marked() {
	link_loop
	with_loop <<-'END'
		path = visits([2] * 300)
		cut(rec, visits([2000]), [0], 1900)
		cut(rec, path, anywhere(path, 40, 8), 8)
		rec.save('perf.data')
		row = only(view('bias'))
		assert row['count'] > 1900 and row['few_samples'] and row['taken_margin'] > 0.03, row
		del rec.records[1]
		rec.save('even.data')
		assert not only(view('bias', '-i', 'even.data'))['few_samples']
	END
	expect_status 0 brtype report --view bias
	expect_match '^\? +[0-9]+ .* f\+0x3 ' stdout
	expect_match '^# Note: there are only 41 samples' stdout
}

margins_hold_the_true_share() {
	link_loop
	with_loop <<-'END'
		inside, margins = 0, []
		for _ in range(20):
		    del rec.records[1:]
		    for _ in range(100):
		        cut(rec, visits([random.choice([2, 4])] * 9), [0], 36)
		    rec.save('perf.data')
		    row = only(view('bias'))
		    inside += abs(row['taken'] - (7 + 3 * 5) / (2 * 7 + 4 * 5)) <= row['taken_margin']
		    margins.append(row['taken_margin'])
		assert inside >= 17 and max(margins) < 0.03, (inside, margins)
	END
}

the_hardwares_flags_and_cycles_are_used() {
	link_loop
	with_loop <<-'END'
		path = visits([4], mispred=1, cycles=20) + visits([4] * 3, predicted=1, cycles=4)
		for order in '<>':
		    del rec.records[1:]
		    rec.order = order
		    cut(rec, path, [0] * 20, len(path))
		    rec.sample([entry(at['again'], at['top'], 'COND', spec=1, mispred=1), entry(at['main'], at['f'], 'CALL')], ip=at['f'])
		    rec.save('perf.data')
		    row = only(view('bias'))
		    assert (row['count'], row['taken'], row['mispredicted'], row['cycles']) == (320, 0.75, 0.25, 8), row
	END
	brtype report --view bias | sed -n '/^# Likely to be mispredicted/,$p' >worst
	expect_match ' 25.00% +8.0 .* f\+0x3 ' worst
}

without_the_binary() {
	link_loop
	with_loop <<-'END'
		for typed in True, False:
		    del rec.records[1:]
		    cut(rec, visits([5] * 12, typed), range(40), 48)
		    rec.save(f'{typed}.data')
		subprocess.run(['rm', 'p'])
		for typed in True, False:
		    result = brtype('report', '--view', 'loops', '-i', f'{typed}.data')
		    assert max(result['loops'], key=lambda row: row['iterations'])['trips'] == 5, result['loops']
		    assert any('was not found' in note for note in result['notes'])
		    assert any('have no type' in note for note in result['notes']) != typed
		    near(only(view('bias', '-i', f'{typed}.data'))['taken'], 0.8, 0.001)
		    assert len(view('calls', '-i', f'{typed}.data')) == typed
	END
}

calls_are_counted_exactly() {
	link_loop
	with_loop <<-'END'
		cut(rec, visits([2] * 7), [0], 35)
		rec.save('perf.data')
		rows = [(r['caller'], r['callee'], r['count'], r['tail']) for r in view('calls')]
		assert sorted(rows) == [('f', 'g', 7, 7), ('main', 'f', 7, 0)], rows
		assert [r['caller'] for r in view('calls', '-S', 'g')] == ['f']

		# With only calls in the stacks, the code between entries is unknown.
		rec.events[0]['filter'] = USER | ANY_CALL | TYPE_SAVE
		rec.samples[0]['entries'] = [entry(at['main'], at['f'], 'CALL')] * 9
		rec.save('perf.data')
		result = brtype('report', '--view', 'bias')
		assert result['bias'] == [] and any('-j any' in note for note in result['notes'])
		assert only(view('calls'))['count'] == 9
	END
}

a_call_goes_through_the_plt() {
	echo 'void target(void) {}' | gcc -shared -fPIC -Wl,--build-id -x c - -o libt.so
	echo 'void target(void); int main(void) { for (long i = 0; i < 100000000; i++) target(); }' |
		gcc -O1 -x c - -x none ./libt.so -o p
	brtype record -q --source ptrace -F 1000 --depth 64 -- ./p
	with_views <<-'END'
		row = only(view('calls', '-S', 'target,target@plt'))
		assert (row['caller'], row['callee']) == ('main', 'target') and row['callee_binary'].endswith('libt.so'), row
	END
}

# A walk through objdump's branches, in which each conditional one is decided by a coin
walk_on() {
	python3 "$HARNESS/objdump_branches.py" "$FIXTURES/$1/odds" >branches
	PROGRAM=$FIXTURES/$1/odds CPU=$1 with_views <<-'END'
		import collections, os
		program = os.environ['PROGRAM']
		rec = Recording(os.environ['CPU'].replace('arm64', 'aarch64'))
		rec.order = '>' if rec.arch == 's390x' else '<'
		at = rec.map_elf(program, 0)
		listed = [int(a, 16) for a in re.findall(r'^ *(\w+):\t', output('objdump', '-d', '--no-show-raw-insn', program), re.M)]
		after = dict(zip(listed, listed[1:]))
		branches = {int(a, 16): (type, int(target[0], 16) if target else None) for a, type, *target in map(str.split, open('branches'))}
		own = {at[name] + skip: name for name in ('one_in_four', 'one_in_ten', 'dispatch', 'often') for skip in (0, 8)}
		runs, taken, calls = collections.Counter(), collections.Counter(), collections.Counter()
		for _ in range(300):
		    path, returns, ip = [entry(0, at['main'])], [], at['main']
		    while ip:
		        type, target = branches.get(ip, ('', None))
		        runs[ip] += type.startswith('COND')
		        if not type or type.startswith('COND') and random.random() < 0.5:
		            ip = after[ip]
		            continue
		        taken[ip] += 1
		        if 'RET' in type or type in ('IND', 'COND') and not target:
		            target = returns.pop() if returns else 0
		        elif 'CALL' in type:
		            target = target or at['often']
		            if target not in own:
		                path += [entry(ip, target), entry(0, after[ip])]
		                ip = after[ip]
		                continue
		            returns.append(after[ip])
		            calls[own[target]] += 1
		        path.append(entry(ip, target))
		        ip = target
		    for e in path:
		        e.update({key: e[key] or 0x70000000 for key in ('source', 'target')})
		    rec.sample(path[::-1], ip=at['main'])
		rec.save('perf.data')

		assert len(+runs) >= 4 and len(calls) == 4, (+runs, calls)
		assert {int(r['address'], 16): (r['count'], round(r['taken'] * r['count'])) for r in view('bias', '-d', 'odds')} == {
		    ip: (count, taken[ip]) for ip, count in (+runs).items()}
		assert {r['callee']: r['count'] for r in view('calls') if r['callee'] in calls} == calls
		row = only(rows_of(view('loops'), 'main'))
		assert row['iterations'] == calls['dispatch'], row
		near(row['trips'], 2, 0.5)
		assert only(rows_of(view('functions'), 'often'))['instructions'] >= 2 * calls['often']
	END
}

on_x86_64() { needs_x86 && walk_on x86_64; }
on_arm64() { walk_on arm64; }
on_ppc64le() { walk_on ppc64le; }
on_s390x() { walk_on s390x; }

with_end_chains_time_counts_at_the_tick() {
	link_loop
	with_loop <<-'END'
		rec.events[0]['name'] = 'brtype-computed-ptrace-end_chain:u'
		rec.sample(visits([3])[1:4][::-1], ip=at['g'])
		rec.save('perf.data')
		result = brtype('report', '--view', 'functions')
		assert [(r['symbol'], r['share']) for r in result['functions'] if r['samples']] == [('f', 1)]
		assert any('made with -g' in note for note in result['notes'])
	END
	expect_status 0 brtype annotate
	expect_match '100.00 : .* jne ' stdout
	expect_match 'Recorded with -g' stdout
	expect_match 'not for an instruction' stderr
}

a_continued_stack_is_no_tick() {
	link_loop
	with_loop <<-'END'
		rec.events[0]['name'] = 'brtype-computed-ptrace:u'
		rec.sample(visits([3])[::-1], ip=at['f'], period=1000)
		rec.sample(visits([3])[::-1], ip=at['g'], period=0)
		rec.save('perf.data')
		result = brtype('report', '--view', 'functions')
		assert (result['samples'], result['ticks'], result['entries']) == (2, 1, 2 * len(visits([3]))), result
		assert [(r['symbol'], r['samples']) for r in result['functions'] if r['samples']] == [('f', 1)]
		assert all(b['period'] == 1000 * b['count'] for b in result['branches'])
	END
	brtype export --format folded 2>stderr | expect_match '^(.*;)?f 1$' -
	expect_match 'wrote 1 of 1 samples' stderr
}

an_event_counts_on_every_kind_of_core() {
	link_loop
	with_loop <<-'END'
		for first, second in ('cpu_atom/cycles/', 'cpu_core/cycles/'), ('armv8_cortex_a55/cycles/u', 'armv8_cortex_a76/cycles/u'):
		    del rec.records[1:]
		    rec.events = [dict(name=name, fields=USUAL & ~BRANCH_STACK | IDENTIFIER, filter=0) for name in ('faults', first, second)]
		    for event, name, nr in (0, 'main', 4), (1, 'g', 2), (2, 'f', 3):
		        for _ in range(nr):
		            rec.sample(ip=at[name], event=event)
		    rec.save('perf.data')
		    result = brtype('report', '--view', 'functions')
		    assert [(r['symbol'], r['share']) for r in result['functions']] == [('f', 0.6), ('g', 0.4)]
		    assert [e['name'] for e in result['events']] == ['faults', first, second]
		    assert output('brtype', 'export', '--format', 'folded') == 'f 3\ng 2\n'
		    assert brtype('annotate')['samples'] == 5 and brtype('annotate', '-e', first)['samples'] == 2
	END
}

# Past two million entries, spreads come from a sample of the stacks, and counts still from all.
a_long_recording_is_thinned() {
	link_loop
	with_loop <<-'END'
		cut(rec, visits([4] * 73), [0], 511)
		cut(rec, visits([70] * 7), [0], 511)
		rec.save('perf.data', repeat=4500)
		row = only(rows_of(view('loops'), 'f'))
		assert (row['iterations'], row['exits'], row['p10'], row['longest']) == (4500 * (292 + 490), 4500 * 80, 4, 70), row
		near(row['trips'], 782 / 80, 0.5)
	END
}

a_view_adds_one_list_to_the_json() {
	PROGRAM=$X86 with_views <<-'END'
		import os
		odds = '--symfs', os.environ['PROGRAM'], '-i', os.environ['PROGRAM'] + '/odds.data', '--top', '2'
		plain = brtype('report', *odds)
		assert brtype('report', '--view', 'branches', *odds) == plain
		for name in 'functions', 'loops', 'bias', 'calls':
		    result = brtype('report', '--view', name, *odds)
		    assert 1 <= len(result.pop(name)) <= 2 and result.pop('notes')
		    assert result == {key: plain[key] for key in plain if key != 'notes'}
		assert {site['from']['symbol']: site['dominant'] for site in plain['indirect']} == {'dispatch': False, 'rand_r@plt': True}
	END
}

empty_views_say_why() {
	local view

	for view in loops bias calls; do
		expect_status 0 brtype report --view $view -i "$FIXTURES/s390x/odds.data"
		expect_match 'has no branch stacks' stdout
		expect_status 0 brtype report --view $view -i "$X86/odds.data" -S nothing
		expect_match 'Nothing passes the filters' stdout
	done
	expect_status 0 brtype report --view functions --symfs "$FIXTURES/s390x" -i "$FIXTURES/s390x/odds.data"
	expect_match '% .* one_in_four ' stdout
	expect_status 2 brtype report --view trips
	expect_match 'choose branches, functions, loops, bias or calls' stderr
	expect_status 2 brtype report --view loops --type COND
}

public_recordings() {
	local folder=$TOP/../shared/recordings file view

	[ -d "$folder" ] || skip "there is no $folder"
	for file in "$folder"/*.data; do
		for view in functions loops bias calls; do
			expect_status 0 brtype report --view $view --json -i "$file"
			expect_match "^  \"$view\": \[" stdout
		done
	done
	expect_status 0 brtype report --view bias -i "$folder/x86-skylake-user.data"
	expect_match 'CPU miss +Cycles' stdout
}

ktap_run known_{with_gcc,without_optimisation,with_clang} a_stripped_program_has_functions_too \
	time_equals_perf_script cut_off_visits_do_not_shorten_the_mean \
	a_long_loop_gets_a_ratio_or_a_bound a_threaded_interpreter_has_no_trip_count \
	few_samples_are_marked margins_hold_the_true_share \
	the_hardwares_flags_and_cycles_are_used without_the_binary calls_are_counted_exactly \
	a_call_goes_through_the_plt on_{x86_64,arm64,ppc64le,s390x} \
	with_end_chains_time_counts_at_the_tick a_continued_stack_is_no_tick \
	an_event_counts_on_every_kind_of_core a_long_recording_is_thinned \
	a_view_adds_one_list_to_the_json empty_views_say_why public_recordings
