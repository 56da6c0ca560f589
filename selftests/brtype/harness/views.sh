# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of the views, of brtype diff and of the page share.
# shellcheck source=selftests/brtype/harness/read.sh
. "$(dirname "${BASH_SOURCE[0]}")/read.sh"

KNOWN=$TOP/selftests/brtype/workloads/known.c

# Run the Python on standard input with views.py's names.
with_views() {
	PYTHONPATH=$HARNESS /usr/bin/python3 -c "from views import *
$(cat)" || fail "the Python has failed"
}

# record_enough FILE SAMPLES PROGRAM [ARGUMENT]...: known.c, for as long as that takes on this machine.
# RECORD_OPTIONS are added.
record_enough() {
	record_samples "$1" "$2" 512 ${RECORD_OPTIONS:+"$RECORD_OPTIONS"} -- ${ON_CPU:+taskset -c "$ON_CPU"} \
		"$3" 600000 "${@:4}"
}

# ./p: main calls f for ever, and f loops and then jumps to g.
link_loop() {
	needs_x86
	link_asm p -static <<-'END'
		.type main, @function
		main: call f
		back: jmp main
		.size main, . - main
		.type f, @function
		f: nop
		top: dec %ecx
		again: jnz top
		tail: jmp g
		.size f, . - f
		.type g, @function
		g: ret
		.size g, 1
	END
	cat >loop.py <<-END
		from views import *
		rec = Recording()
		at = rec.map_elf('$PWD/p', 0)
		def visits(counts, typed=True, **flags):
		    def step(source, target, type):
		        return entry(at[source], at[target], type if typed else 'UNKNOWN', **flags)
		    return [e for count in counts for e in
		            [step('main', 'f', 'CALL')] + [step('again', 'top', 'COND')] * (count - 1) +
		            [step('tail', 'g', 'UNCOND'), step('g', 'back', 'RET'), step('back', 'main', 'UNCOND')]]
	END
}

# The same as with_views, with a recording rec of ./p, its symbols in at, and visits().
with_loop() {
	with_views <<<"from loop import *
$(cat)"
}
