#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --html, in headless Chromium.
# shellcheck source=selftests/brtype/harness/views.sh
. "$(dirname "$0")/../harness/views.sh"

ODDS=(--symfs "$X86" -i "$X86/odds.data")

# Run the Python on standard input with a browser, which is page.
in_browser() {
	PYTHONPATH=$HARNESS /usr/bin/python3 -c "from page import *
from views import *
with browser() as page:
$(sed 's/^/    /')" || fail "the page is wrong"
}

it_works_by_keyboard() {
	gcc -O2 -fno-unroll-loops -g -fno-omit-frame-pointer -o known "$KNOWN"
	RECORD_OPTIONS=-g record_enough perf.data 500 ./known
	expect_status 0 brtype report --html page.html
	expect_empty output "$(cat stdout)"
	in_browser <<-'END'
		page.open('page.html')
		tabs = 'Summary Branches Functions Loops Bias Calls Flame Code'.split()
		assert page.texts('nav a') == tabs and str(brtype('report')['samples']) in ''.join(page.texts('dd')).replace(',', '')

		page.keys('4')
		page.wait_for('Loops')
		column = lambda: page.texts(f'tbody td:nth-child({page.texts("thead tr > *").index("Trips") + 1})')
		page.tab_to('Trips')
		page.keys(Keys.ENTER)
		trips = [float(text) for text in column() if text[0].isdigit()]
		assert trips == sorted(trips, reverse=True) and 100 in trips and 10 in trips, trips
		page.keys(Keys.ENTER)
		assert [float(text) for text in column() if text[0].isdigit()] == trips[::-1]
		page.keys('/', 'NESTED')
		assert column() == ['3.0', '4.0'], column()

		page.tab_to('nested+')
		page.keys(Keys.ENTER)
		page.wait_for('Code')
		assert 'nested' in page.texts('option:checked')[0] and page.texts('.listing .chosen')
		assert any('the inner loop' in text for text in page.texts('.source'))
		lines = page.value('''[...document.querySelectorAll('.link path')].map(
		    e => [e.previousSibling.textContent, +e.getAttribute('stroke-width'), getComputedStyle(e).stroke])''')
		counted = sorted((int(re.search(r'([\d,]+) times', text)[1].replace(',', '')), width) for text, width, _ in lines)
		assert [width for _, width in counted] == sorted(width for _, width in counted) and counted[0][1] < counted[-1][1]
		colours = {(text.split(':')[0], colour) for text, _, colour in lines}
		assert len(colours) == len(dict(colours)) == len(set(dict(colours).values())) >= 3, colours
		page.tab_to('+0x')
		before = page.focused(), page.texts('.listing .chosen')
		page.keys(Keys.DOWN)
		assert page.focused() != before[0] and page.texts('.listing .chosen') not in ([], before[1])

		# The chains are those at the ticks, so a leaf's width is its own share of the samples.
		page.show('Flame')
		shares = {row['symbol']: row['share'] for row in view('functions')}
		page.keys('/', 'slow')
		near(float(page.texts('.status')[0].split('%')[0]) / 100, shares['slow'], 0.005)
		page.tab_to('all')
		while page.focused() != 'main':
		    above = page.focused()
		    page.keys(Keys.DOWN)
		    assert page.focused() != above
		page.keys(Keys.DOWN, Keys.ENTER)
		assert len({'slow', 'hundred', 'work'} & set(page.texts('.frame'))) == 1
		page.keys(Keys.ESCAPE)
		assert {'slow', 'hundred', 'work'} <= set(page.texts('.frame'))

		brightness = lambda: sum(map(int, re.findall(r'\d+', page.value('getComputedStyle(document.body).backgroundColor'))))
		assert brightness() > 700
		page.open('page.html', width=360, theme='dark')
		assert brightness() < 100
		page.tab_to('Light')
		page.keys(Keys.ENTER)
		assert brightness() > 700
		for tab in tabs:
		    page.show(tab)
		    assert page.value('document.documentElement.scrollWidth') <= 360, tab
	END
}

# They are in the names of functions, the program, its source file, the event and the recording, and in the source.
hostile_names_stay_text() {
	needs_x86
	with_views <<-'END'
		import os
		evil = '<img src=x onerror=alert(1)>"\'&amp;<!--<script>${alert(2)}`\\'
		names = ['</script><b id=in>' + evil, '__proto__', '"]}; a -> b [label="\x1b[31m\udcff\u2028']
		open(evil + '.s', 'w').write('''
		    .type main, @function
		    main: call f # </script><b id=in>
		    back: jmp main
		    .size main, . - main
		    .type f, @function
		    f: call *%rax
		    again: jnz f
		    leave: ret
		    .size f, . - f
		    .type g, @function
		    g: ret
		    .size g, 1
		''')
		os.symlink(evil + '.s', '<b id=in>.s')
		output('gcc', '-g', '-nostdlib', '-static', '-Wl,--build-id,-e,0,-z,noexecstack', '<b id=in>.s', '-o', 'p')
		at = symbols('p')
		output('objcopy', *(f'--redefine-sym={a}={b}' for a, b in zip(('f', 'main', 'g'), names)), 'p', evil)
		rec = Recording()
		rec.events[0].update(name='</script><b id=in>', fields=USUAL | CALLCHAIN)
		rec.map_elf('p', 0, name=os.path.abspath(evil))
		for name, trips in (evil + '.data', 3), ('after.data', 9):
		    del rec.records[1:]
		    turn = [entry(at['f'], at['g']), entry(at['g'], at['again']), entry(at['again'], at['f'])]
		    path = ([entry(at['main'], at['f'])] + (turn * trips)[:-1] + [entry(at['leave'], at['back']), entry(at['back'], at['main'])]) * 30
		    cut(rec, path, range(60), 200)
		    for sample in rec.samples:
		        sample['chain'] = [2**64 - 512, sample['ip'], at['back']]
		    rec.save(name)
		output('brtype', 'report', '-i', evil + '.data', '--html', 'report.html')
		output('brtype', 'diff', '--html', 'diff.html', evil + '.data', 'after.data')
		for arguments in [('report', '--view', name, '-i', 'after.data') for name in ('functions', 'loops', 'bias', 'calls')] + [('diff', evil + '.data', 'after.data')]:
		    text = output('brtype', *arguments)
		    assert names[0] in text and '\x1b' not in text and brtype(*arguments)
		open('names', 'w').write(json.dumps([names[0], names[1], '"]}; a -> b [label="\\x1b[31m\\xff', evil]))
	END
	in_browser <<-'END'
		f, main, g, evil = json.load(open('names'))
		expected = dict(Summary=[f, evil + '.data', '</script><b id=in>'], Branches=[f, g], Functions=[f, main, g, evil], Loops=[f, '<b id=in>.s'],
		                Bias=[f], Calls=[f, main, g], Flame=[f, main, g], Code=[main, g, '<b id=in>.s'])
		for path, tabs in ('report.html', expected), ('diff.html', dict(Summary=[evil], Loops=[f, '3.0', '9.0'], Bias=[f], Code=[main])):
		    page.open(path)
		    assert evil in page.value('document.title')
		    for tab, names in tabs.items():
		        page.show(tab)
		        text = page.texts('main')[0]
		        assert [name for name in names if name not in text] == [], (tab, text)
		        assert page.texts('img, #in, [onerror]') == [] and page.value('document.scripts.length') == 2
		    for index in page.value("[...document.querySelectorAll('option')].map(e => e.value)"):
		        page.open(f'{path}#code/{index}')
		        assert page.texts('.node') and page.texts('img, #in, [onerror]') == []
		    page.open(path + '#code/__proto__/<b id=in>')
		    assert page.texts('.absence') and page.value("performance.getEntriesByType('resource').length") == 0
	END
}

# Three instantiations whose names differ only in the middle, two overloads, and 300 colder functions
write_cxx_recording() {
	needs_x86
	cat >long.cc <<-'END'
		#include <map>
		#include <string>
		#include <utility>
		#include <vector>
		#define KEPT __attribute__((noipa))
		using Wide = std::map<std::string, std::vector<std::string>>;
		volatile int sink;
		struct Apple {};
		struct Pear {};
		struct Plum {};
		template <class A, class Fruit, class B> struct Basket {
			KEPT void weigh() { do sink = 1; while (sink); }
		};
		template struct Basket<Wide, std::vector<Apple>, Wide>;
		template struct Basket<Wide, std::vector<Pear>, Wide>;
		template struct Basket<Wide, std::vector<Plum>, Wide>;
		KEPT void peel(Wide &, int) { do sink = 2; while (sink); }
		KEPT void peel(Wide &, double) { do sink = 3; while (sink); }
		template <int N> KEPT void cold() { do sink = N; while (sink); }
		template <int... N> void all(std::integer_sequence<int, N...>) { (cold<N>(), ...); }
		int main() { all(std::make_integer_sequence<int, 300>()); }
	END
	g++ -std=c++17 -O0 -no-pie -Wl,--build-id long.cc -o long
	with_views <<-'END'
		import re
		loops = re.findall(r'^\w+ <(\w+)>:\n(?:.+\n)*? *(\w+):\tjne +(\w+) ', output('objdump', '-d', '--no-show-raw-insn', 'long'), re.M)
		rec = Recording()
		rec.events[0].update(fields=USUAL | CALLCHAIN)
		rec.map_elf('long', 0)
		for name, jump, target in loops:
		    if re.search('weigh|peel|cold', name):
		        cut(rec, [entry(int(jump, 16), int(target, 16))] * 100, range(1 if 'cold' in name else 60), 16)
		caller = symbols('long')['main'] + 9
		for sample in rec.samples:
		    sample['chain'] = [2**64 - 512, sample['ip'], caller]
		rec.save('perf.data')
	END
	brtype report --html page.html 2>/dev/null
}

long_names_can_be_told_apart() {
	write_cxx_recording
	in_browser <<-'END'
		labels = [f'Basket<\u2026, std::vector<{fruit}, \u2026>, \u2026>::weigh' for fruit in ('Apple', 'Pear', 'Plum')]
		labels += ['peel(\u2026, double)', 'peel(\u2026, int)']
		page.open('page.html#functions')
		assert sorted(page.texts('td.name')[:5]) == labels, page.texts('td.name')[:5]
		page.show('Flame')
		assert set(labels) <= set(page.texts('.frame'))
		page.show('Loops')
		cells = page.texts('td.name')
		assert all(any(re.fullmatch(re.escape(label) + r'\+0x\w+', cell) for cell in cells) for label in labels), cells
		assert page.value("[...document.querySelectorAll('td.name, td.name a')].every(e => e.scrollWidth <= e.clientWidth)")

		# This is in no label, and far from both ends of the name.
		page.keys('/', 'std::allocator<pear>')
		assert {text.split('+')[0] for text in page.texts('td.name')} == {labels[1]}
		page.tab_to('Basket')
		page.keys(Keys.ENTER)
		page.wait_for('Code')
		whole = [line[19:] for line in output('nm', '-C', 'long').splitlines() if 'Pear' in line and 'weigh' in line]
		assert len(whole[0]) > 1000 and page.texts('h2.function') == [whole[0] + ' in long']
		assert any(re.search(r'jne \w+ <\+0x\w+>$', text) for text in page.texts('.listing span'))
		assert 'taken' in page.texts('.note')[0] and page.box('.note')['right'] < page.box('.listing')['right']

		long = 'a_name_that_is_too_long_to_stay_in_a_label'
		expected = {
		    'S<@>::operator<': 'S<_>::operator<', 'S<@>::operator->': 'S<_>::operator->',
		    'operator<< <@>': 'operator<< <_>', 'S<@>::operator>>': 'S<_>::operator>>',
		    'f(@)::{lambda(int)#1}::operator()': 'f(_)::{lambda(_)#1}::operator()',
		    '(anonymous namespace)::S<((@)>(2)), (1)<(2)>::f': '(anonymous namespace)::S<_>::f', 'g<void (@)>(int)': 'g<_>(_)',
		    '<Vec<@> as Drop>::drop': '<Vec<_> as Drop>::drop', 'call::<fn() -> @>': 'call::<_>',
		    'main.(*@).Run': 'main.(*@).Run', '@<<': '@<<', 'T<@>::f': 'T<_>::f', 'T<@, int>::f': 'T<_, int>::f'}
		expected = {name.replace('@', long): label.replace('_', '\u2026').replace('@', long) for name, label in expected.items()}
		got = dict(page.value('[...labelsOf(arguments[0])]', list(expected)))
		assert got == expected, got
	END
}

back_returns_to_what_was_shown() {
	write_cxx_recording
	in_browser <<-'END'
		page.open('page.html#functions')
		page.keys('/', 'cold')
		page.click('th button', 'Function')
		page.click('button', 'Show more')
		page.value("document.querySelectorAll('td.name a')[150].focus()")
		look = lambda: (page.value("document.querySelector('input').value"), page.texts('[aria-sort]'), page.texts('tbody tr'),
		                page.value('scrollY'), page.focused())
		before = look()
		assert len(before[2]) > 200 and before[3] > 1000
		page.keys(Keys.ENTER)
		page.wait_for('Code')
		assert page.value('scrollY') == 0
		page.driver.back()
		page.wait_for('Functions')
		assert look() == before

		page.show('Flame')
		page.tab_to('all')
		page.keys(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.ENTER)
		before = page.texts('.frame')
		assert len(before) == 3
		page.keys(Keys.TAB)
		assert page.focused() == 'Show its code'
		page.keys(Keys.ENTER)
		page.wait_for('Code')
		assert before[2] in page.texts('option:checked')[0]

		entries = page.value('history.length')
		page.value("document.querySelector('select').focus()")
		for _ in range(3):
		    heading = page.texts('h2.function')
		    page.keys(Keys.DOWN)
		    page.until(lambda: page.texts('h2.function') != heading)
		assert page.value('history.length') == entries
		page.driver.back()
		page.wait_for('Flame')
		assert page.texts('.frame') == before

		page.click('button', 'Dark')
		page.driver.refresh()
		assert page.texts('header button') == ['Light'] and page.value('document.documentElement.className') == 'dark'
	END
}

code_that_is_left_out_is_explained() {
	write_cxx_recording
	brtype report --html chosen.html -S peel 2>/dev/null
	in_browser <<-'END'
		page.open('page.html#functions')
		page.click('button', 'Show more')
		name = page.texts('a.absent')[0]
		page.click('a.absent')
		page.wait_for('Code')
		assert name in page.texts('h2.function')[0] and not page.texts('.node')
		assert '40 hottest' in page.texts('.absence')[0] and 'brtype annotate' in page.texts('.absence')[0]
		page.open('page.html#code/99999')
		assert 'no function with the number 99999' in page.texts('.absence')[0] and not page.texts('.node, h2.function')

		page.open('chosen.html#code')
		assert [text.split()[1] for text in page.texts('option')] == ['peel(\u2026,'] * 2, page.texts('option')
	END
}

# A switch with many cases makes a graph that is wider than its pane.
a_large_graph_opens_readable() {
	local i

	{
		echo 'volatile int sink; int main(void) { for (unsigned i = 0;; i++) switch (i % 20) {'
		for i in {0..19}; do
			echo "case $i: if (i & 32) sink = $i; if (i & 64) sink ^= $i; break;"
		done
		echo '} }'
	} >cases.c
	gcc -O1 cases.c -o cases
	record_enough perf.data 50 ./cases
	brtype report --html page.html 2>/dev/null
	in_browser <<-'END'
		page.open('page.html#code')
		pane, graph, block = page.box('.pane'), page.box('svg'), page.box('.node.chosen')
		assert graph['width'] > pane['width']
		assert page.value("(e => parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a)(document.querySelector('.node text'))") >= 11.9
		# The block is in the middle, unless that would show what is outside the graph.
		for low, high in ('left', 'right'), ('top', 'bottom'):
		    assert pane[low] <= block[low] and block[high] <= pane[high]
		    offset = (block[low] + block[high] - pane[low] - pane[high]) / 2
		    assert abs(offset) < 20 or (graph[low] > pane[low] - 2 if offset < 0 else graph[high] < pane[high] + 2), (pane, graph, block)
	END
}

the_advice_for_a_missing_objdump_works() {
	local command objdump brtype

	objdump=$(command -v objdump)
	mkdir bin
	ln -s "$(command -v dot)" bin
	cp "$X86/odds.data" perf.data
	for command in 'report -i' 'diff perf.data'; do
		read -ra brtype <<<"brtype $command perf.data --html page.html"
		PATH=$BUILD:$PWD/bin "${brtype[@]}" --symfs "$X86" 2>stderr
		expect_match 'with --objdump' stderr
		expect_no_match '"lines":' page.html
		PATH=$BUILD:$PWD/bin "${brtype[@]}" --symfs "$X86" --objdump "$objdump" 2>stderr
		expect_match '"lines":\[\[' page.html
	done
}

filters_apply_to_flame_and_code() {
	link_loop
	with_loop <<-'END'
		rec.events[0]['fields'] |= CALLCHAIN
		for name in 'f', 'g', 'g':
		    rec.sample(ip=at[name], chain=[2**64 - 512, at[name], at['back']])
		rec.save('perf.data')
		def shown(*options):
		    data = json.loads(re.search(r'json">(.*?)</script>', output('brtype', 'report', '--html', '-', *options), re.S)[1])
		    return [frame[4] for frame in data['flame']], [data['functions'][code['index']][0] for code in data['code']]
		assert shown() == ([3, 1, 2], ['g', 'f']), shown()
		assert shown('-S', 'f') == ([1, 1], ['f'])
		assert shown('-S', 'main')[0] == [3, 1, 2]
	END
}

a_missing_program_leaves_out_its_part() {
	mkdir bin
	ln -s "$(command -v objdump)" bin
	expect_status 0 env PATH="$BUILD:$PWD/bin" brtype report "${ODDS[@]}" --html page.html
	expect_eq warnings 1 "$(grep -c 'install Graphviz' stderr)"
	expect_match '"noGraph":"dot cannot' page.html
	expect_match '"lines":\[\[' page.html
}

no_file_is_lost() {
	cp "$X86/odds.data" perf.data
	chmod u+w perf.data
	expect_status 1 brtype report --html perf.data
	expect_match 'perf.data is a recording' stderr
	expect_status 1 brtype diff --html perf.data perf.data perf.data
	cmp perf.data "$X86/odds.data"

	echo earlier >page.html
	expect_status 1 brtype report -i absent --html page.html
	(ulimit -f 8 && trap '' XFSZ && expect_status 1 brtype report --html page.html)
	expect_match 'cannot write .*page.html' stderr
	expect_eq page earlier "$(cat page.html*)"
	expect_status 1 brtype report --html absent/page.html
	expect_status 1 brtype report --html /dev/full

	expect_status 0 brtype report --html page.html --json
	expect_match '"entries"' stdout
	expect_status 0 brtype report --html -
	cmp stdout page.html
}

ktap_run filters_apply_to_flame_and_code \
	it_works_by_keyboard hostile_names_stay_text long_names_can_be_told_apart \
	back_returns_to_what_was_shown code_that_is_left_out_is_explained a_large_graph_opens_readable \
	the_advice_for_a_missing_objdump_works a_missing_program_leaves_out_its_part no_file_is_lost
