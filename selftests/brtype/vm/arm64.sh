#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The tools in arm64 guests. Their reports and files are judged outside.
# ENTRIES is how many to verify in each program, and PROGRAMS names those of harness/real.sh.
# shellcheck disable=SC2016 # the quoted scripts are for the guests' shells
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"
# shellcheck source=selftests/brtype/harness/real.sh
. "$(dirname "$0")/../harness/real.sh"
# shellcheck source=selftests/brtype/harness/workloads.sh
. "$(dirname "$0")/../harness/workloads.sh"

ENTRIES=${ENTRIES:-1600}
PROGRAMS=${PROGRAMS:-python perl xz sqlite awk_floats}
MIN_FULL=95

# The architected signing algorithm is very slow to emulate.
MAX=max,pauth-impdef=on

guest() {
	"$TOP/selftests/brtype/vm/guest.sh" --arch arm64 --out "$PWD" "$@"
}

cross() {
	"$(guest --print cross-compile)$1" "${@:2}"
}

# The program's own code signs return addresses and has landing pads; Debian 12's libraries do not.
build_protected() {
	cross gcc -O2 -mbranch-protection=standard -idirafter /usr/include "$WORKLOADS/images.c" -lm \
		-o images
}

# verify CPU NAME...: each program is ended once the checker has its entries.
verify() {
	local name

	for name in "${@:2}"; do
		real_command=(./images 100)
		if [ "$name" = images ]; then build_protected; else real_program "$name"; fi
		echo "exec ${real_command[*]@Q} >/dev/null" >"$name.sh"
		[ ! -e text ] || { mv text "$name.txt" && sed -i "s/'text'/$name.txt/" "$name.sh"; }
	done
	guest --cpu "$1" --steady --build tools --timeout 2000 -- bash -c '
		for script in *.sh; do
			setsid brtype-check --verify -F $((75 + $0 / 64)) --entries "$0" -- bash "$script" \
				>/tmp/report &
			while kill -0 $! && ! grep -q "^# Totals" /tmp/report; do sleep 0.2; done
			kill -KILL -- -$!
			mv /tmp/report "${script%.sh}.report"
		done 2>/dev/null' "$ENTRIES"

	for name in "${@:2}"; do
		echo "$name:"
		sed -n '/^# Totals/d; s/^# /  /p' "$name.report"
	done
	for name in "${@:2}"; do
		expect_match '^# mismatches: 0$' "$name.report"
		awk -v entries="$ENTRIES" -v full=$MIN_FULL '
			/^# entries:/ && $3 >= entries || /^# full:/ && $3 + 0 >= full { met++ }
			END { exit met != 2 }' "$name.report" ||
			fail "$name: too few entries, or fewer than $MIN_FULL% of the stacks are full"
	done
}

agrees_on_neoverse_n1() {
	# shellcheck disable=SC2086
	verify neoverse-n1 $PROGRAMS
}

agrees_with_pointer_authentication_and_sve() {
	# shellcheck disable=SC2086
	verify $MAX images ${MAX_PROGRAMS:-sqlite}
}

# record_for_bolt CPU: with stock perf and the module, with the preload library, and with ptrace.
record_for_bolt() {
	local source

	cross gcc -O2 "$WORKLOADS/sqlite.c" -l:libsqlite3.a -lm -Wl,--emit-relocs -o sqlite
	cp "$WORKLOADS/shop.sql" .
	guest --cpu "$1" --steady --module --build tools -- bash -ec '
		run=(timeout --foreground 0.9 ./sqlite shop.sql 100)
		perf record -q -N --no-bpf-event -e brtype//u -j any,u,save_type -F 1000 \
			-o /tmp/module.data -- "${run[@]}" >/dev/null || true
		brtype record -q -N --source ptrace -F 300 --depth 32 -o /tmp/ptrace.data -- "${run[@]}" >/dev/null || true
		brtype record -q -N --source preload -F 100 --depth 256 -o /tmp/preload.data -- "${run[@]}" >/dev/null || true
		cp /tmp/*.data .'

	for source in module preload ptrace; do
		"$TOP/selftests/brtype/harness/judge.py" --objdump "$(guest --print cross-compile)objdump" \
			--symfs "$(guest --print sysroot)" --ahead --min-entries 3000 $source.data
		perf2bolt -p $source.data -o $source.fdata sqlite >log 2>&1
		grep -E 'LBR entries|mismatching' log
		expect_bolt_agrees log
	done
}

all_sources_feed_bolt_on_neoverse_n1() {
	record_for_bolt neoverse-n1
}

all_sources_feed_bolt_with_pointer_authentication() {
	record_for_bolt $MAX
}

# The kernel shows a tracer less of an interrupted call than it does on x86.
tracing_does_not_show_in_system_calls() {
	guest --steady --build tools --build selftests/programs/waiter -- bash -ec '
		PATH=$BUILD/selftests/programs:$PATH
		cd /tmp
		for mode in ping-pong ignored-signals handled-signal pipe-transfers; do
			echo $mode
			brtype record -q --source ptrace -F 2000 --depth 8 waiter $mode
			grep -qa brtype-computed-ptrace perf.data
			rm perf.data
		done'
}

# Without ptrace, each sample is the library's.
programs_do_not_notice_the_preload_library() {
	guest --cpu $MAX --steady --build tools --build selftests/programs/unaware \
		--build selftests/programs/deny --build selftests/programs/onstack \
		--build selftests/programs/confined -- bash -ec '
		PATH=$BUILD/selftests/programs:$PATH
		cd /tmp
		for mode in take-all-signals small-stack credentials two-views; do
			deny ptrace brtype record -N -g --depth 32 unaware $mode 2>log
			grep " [1-9][0-9]* entries" log
		done
		for job in "onstack "{one-thread-has-a-stack,overflow,unused-stack} \
			"confined filter-by-"{prctl,generated-code}; do
			brtype record -N --depth 32 $job 2>log
			grep "source preload" log
		done'
}

ktap_run programs_do_not_notice_the_preload_library agrees_on_neoverse_n1 agrees_with_pointer_authentication_and_sve \
	all_sources_feed_bolt_on_neoverse_n1 all_sources_feed_bolt_with_pointer_authentication \
	tracing_does_not_show_in_system_calls
