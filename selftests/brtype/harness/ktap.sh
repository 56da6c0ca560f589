# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# KTAP output for shell tests. A test is a function; ktap_run runs each one
# that it is given in a subshell under "set -e", in an empty folder.
#
# The shell drops the status of a command or process substitution, so a failure
# and a skip each leave a file, and no status is taken for a skip.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd -P)
BUILD=${BUILD:-$TOP/build}
PATH=$BUILD:$PATH

# shellcheck source=selftests/brtype/harness/needs.sh
. "$TOP/selftests/brtype/harness/needs.sh"

# No test may ask a server that it has not set up.
unset DEBUGINFOD_URLS

# Seconds to wait for something that must happen
export PATIENCE=${PATIENCE:-60}

# A test's recordings keep their binaries out of the user's build-id cache.
ktap_set_environment() {
	export KTAP_TEST=$1 PERF_BUILDID_DIR=${PERF_BUILDID_DIR:-$ktap_files.cache}
}

ktap_note_failure() {
	echo "$*" >&2
	[ -z "${ktap_files:-}" ] || : >"$ktap_files.failed"
}

# End the current test as failed.
fail() {
	ktap_note_failure "$@"
	exit 1
}

# End the current test as skipped. The reason must lie in the machine, and never in brtype.
skip() {
	[ "$BASHPID" = "$ktap_shell" ] || fail "a subshell cannot skip: $*"
	echo "$*" >"$ktap_files.skipped"
	exit 0
}

# expect_eq WHAT EXPECTED ACTUAL: two commands that both print nothing do not agree.
expect_eq() {
	[ -n "$2" ] || fail "$1: nothing to compare '$3' with"
	[ "$2" = "$3" ] || fail "$1: expected '$2', got '$3'"
}

# expect_empty WHAT ACTUAL
expect_empty() {
	[ -z "$2" ] || fail "$1: expected nothing, got '$2'"
}

# expect_match REGEX FILE: it reads to the end, so that the writer of a pipe gets no SIGPIPE.
expect_match() {
	[ "$(grep -Ec -- "$1" "$2")" -gt 0 ] || fail "no '$1' in $2: $(head -c 2000 "$2")"
}

# expect_no_match REGEX FILE [GREP-OPTION]: an empty or missing file proves nothing.
expect_no_match() {
	local status=0

	[ -s "$2" ] || fail "$2 is empty or missing"
	grep -a -m 20 "${3:--E}" -- "$1" "$2" || status=$?
	[ $status = 1 ] || fail "'$1' must not be in $2"
}

# expect_status STATUS COMMAND...: leaves the command's output in ./stdout and ./stderr.
expect_status() {
	local expected=$1 status=0

	shift
	"$@" >stdout 2>stderr || status=$?
	[ "$status" = "$expected" ] ||
		fail "$*: expected status $expected, got $status: $(head -c 2000 stderr)"
}

# expect_checked ARGUMENT...: brtype-check passes a recording, and says so in ./stdout.
expect_checked() {
	expect_status 0 brtype-check "$@"
	expect_match '^# Totals: pass:[1-9][0-9]* fail:0 ' stdout
}

# await COMMAND...: wait until the command succeeds.
await() {
	local deadline=$((SECONDS + PATIENCE))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "never true: $*"
		sleep 0.02
	done
}

# ktap_run FUNCTION...: call it as a plain command, since "set -e" is off in a condition.
# The regular expression TESTS selects among the functions, and WITHOUT leaves some out.
ktap_run() {
	local name status number=0 failed=0 selected=() ktap_files ktap_shell

	for name; do
		[[ $name =~ ${TESTS:-} && ! $name =~ ${WITHOUT:-^$} ]] && selected+=("$name")
	done
	echo "KTAP version 1"
	echo "1..${#selected[@]}"
	for name in "${selected[@]}"; do
		number=$((number + 1))
		ktap_files=$(mktemp -d) || exit 1
		(
			set -eEo pipefail
			trap 'ktap_note_failure "failed: $BASH_COMMAND"' ERR
			ktap_shell=$BASHPID
			ktap_set_environment "$name"
			cd "$ktap_files"
			"$name"
			: >"$ktap_files.finished"
		) >"$ktap_files.log" 2>&1 </dev/null
		status=$?
		sed -e 's/^/# /' -e "\$a\\" "$ktap_files.log"
		[ ! -e "$ktap_files.failed" ] || status=1
		if [ $status = 0 ] && [ -e "$ktap_files.finished" ]; then
			echo "ok $number $name"
		elif [ $status = 0 ] && [ -e "$ktap_files.skipped" ]; then
			echo "ok $number $name # SKIP $(cat "$ktap_files.skipped")"
		else
			echo "not ok $number $name"
			failed=1
		fi
		rm -rf "$ktap_files"{,.cache,.log,.failed,.skipped,.finished}
	done
	return $failed
}
