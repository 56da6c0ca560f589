# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# For shell tests that run where the module is loaded.

# shellcheck source=selftests/brtype/harness/ktap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../harness/ktap.sh"

PMU=/sys/bus/event_source/devices/brtype
BRANCHY=$BUILD/selftests/programs/branchy

# offers lookahead|hardware
offers() {
	[ "$(cat "$PMU/caps/$1")" = 1 ]
}

# Without these options perf spends seconds on build-ids and BPF programs.
perf_record() {
	perf record -q -B -N --no-bpf-event "$@"
}

# entries_of FILE: one line for each entry.
entries_of() {
	perf script -f -i "$1" -F brstack | tr -s ' ' '\n' | { grep / || true; }
}

# Events are freed a moment after their last descriptor is closed.
expect_no_references() {
	for _ in {1..100}; do
		[ "$(cat /sys/module/brtype/refcnt)" != 0 ] || return 0
		sleep 0.1
	done
	fail "the reference count stays at $(cat /sys/module/brtype/refcnt)"
}
