# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# KTAP output for shell tests. A test is a function; ktap_run runs each one
# that it is given in a subshell under "set -e", in an empty folder.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
BUILD=${BUILD:-$TOP/build}
PATH=$BUILD:$PATH

KSFT_SKIP=4

# End the current test as failed.
fail() {
	echo "$*" >&2
	exit 1
}

# End the current test as skipped.
skip() {
	echo "$*" >&2
	exit $KSFT_SKIP
}

# expect_eq WHAT EXPECTED ACTUAL
expect_eq() {
	[ "$2" = "$3" ] || fail "$1: expected '$2', got '$3'"
}

# expect_match REGEX FILE
expect_match() {
	grep -Eq -- "$1" "$2" || fail "no '$1' in $2: $(head -c 2000 "$2")"
}

# expect_status STATUS COMMAND...: leaves the command's output in ./stdout and ./stderr.
expect_status() {
	local expected=$1 status=0

	shift
	"$@" >stdout 2>stderr || status=$?
	[ "$status" = "$expected" ] ||
		fail "$*: expected status $expected, got $status: $(head -c 2000 stderr)"
}

# ktap_run FUNCTION...: call it as a plain command, since "set -e" is off in a condition.
# TESTS, a regular expression, selects among the functions.
ktap_run() {
	local name scratch status number=0 failed=0 selected=()

	for name; do
		[[ $name =~ ${TESTS:-} ]] && selected+=("$name")
	done
	echo "KTAP version 1"
	echo "1..${#selected[@]}"
	for name in "${selected[@]}"; do
		number=$((number + 1))
		scratch=$(mktemp -d)
		(
			set -eEo pipefail
			trap 'echo "failed: $BASH_COMMAND" >&2' ERR
			cd "$scratch"
			"$name"
		) >"$scratch.log" 2>&1 </dev/null
		status=$?
		sed -e 's/^/# /' -e "\$a\\" "$scratch.log"
		case $status in
		0) echo "ok $number $name" ;;
		"$KSFT_SKIP") echo "ok $number $name # SKIP $(tail -n 1 "$scratch.log")" ;;
		*)
			echo "not ok $number $name"
			failed=1
			;;
		esac
		rm -rf "$scratch" "$scratch.log"
	done
	return $failed
}
