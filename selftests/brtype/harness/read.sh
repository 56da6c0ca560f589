# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of the commands that read recordings share.
# shellcheck source=selftests/brtype/harness/ktap.sh
. "$(dirname "${BASH_SOURCE[0]}")/ktap.sh"

HARNESS=$TOP/selftests/brtype/harness
FIXTURES=$TOP/selftests/brtype/fixtures
X86=$FIXTURES/x86_64
PATH=$BUILD/selftests/programs:$PATH

# The user's build-id cache and perf configuration must not matter.
export HOME=/nonexistent LC_ALL=C.UTF-8 PYTHONDONTWRITEBYTECODE=1
unset PERF_BUILDID_DIR

# Run the Python on standard input with recording.py's names. fixture() loads the x86 one.
synthesize() {
	PYTHONPATH=$HARNESS python3 -c "from recording import *
def fixture(): return load('$X86/odds.data')
$(cat)" || fail "the recording was not made"
}

# report_value EXPRESSION ARGUMENT...: a Python expression of the JSON report, which is r.
report_value() {
	brtype report --json "${@:2}" | python3 -c "import json, sys; r = json.load(sys.stdin); print($1)"
}

# counts ARGUMENT...: the samples and the entries
counts() {
	report_value 'r["samples"], r["entries"]' "$@"
}

# hottest ARGUMENT...: each branch as COUNT:SOURCE>TARGET, by the symbols alone
hottest() {
	report_value '*("%d:%s>%s" % (b["count"], b["from"].get("symbol"), b["to"].get("symbol"))
		for b in r["branches"])' --percent-type local-hits "$@"
}

# link_asm OUTPUT [OPTION]...: of the assembly on standard input, with no start-up code
link_asm() {
	gcc -nostdlib -Wl,--build-id,-e,0,-z,noexecstack -x assembler - -o "$@" ||
		fail "$1 was not built"
}

# Debian's libc for a CPU, named as in its triplet
libc_of() {
	case $1 in
	s390) echo /usr/s390x-linux-gnu/lib32/libc.so.6 ;;
	x86_64) realpath "$(gcc -print-file-name=libc.so.6)" ;;
	*) echo "/usr/$1-linux-gnu/lib/libc.so.6" ;;
	esac
}

has_size() {
	[ -e "$1" ] && [ "$(stat -c %s "$1")" -ge "$2" ]
}

# record_samples FILE SAMPLES DEPTH ARGUMENT...: record an endless program until FILE has so many
# samples. A test then has the same amount of data on any machine, under any load.
record_samples() {
	local recorder status=0

	rm -f "$1"
	brtype record -q --source ptrace -F 4000 -o "$1" --depth "${@:3}" &
	recorder=$!
	(PATIENCE=$((5 * PATIENCE)) await has_size "$1" $(($2 * ($3 * 24 + 256) + 8192))) || true
	kill $recorder
	wait $recorder 2>/dev/null || status=$?
	expect_eq "the recorder's status" $((128 + $(kill -l TERM))) $status
	[ "$(brtype report -i "$1" | awk '/^# Samples/ { print $3 }')" -ge "$2" ]
}
