#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What brtype advises under a container's default filter is what that filter asks for.
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "$0")/../harness/record.sh"

# advised ENGINE [OPTION]...: the capabilities that brtype-check asks for in that container
advised() {
	expect_status 4 deny "$@" brtype-check
	grep -ho -- '--cap-add [A-Z_]*' stdout stderr | cut -d ' ' -f 2 | xargs
}

needs_capabilities() {
	needs_perf_events
	setpriv --bounding-set -perfmon setpriv --dump | grep -E 'bounding set:.*sys_admin' |
		grep -qv perfmon || skip "capabilities cannot be dropped"
}

the_advised_capability_allows_perf_events() {
	needs_capabilities
	expect_eq "on today's Docker" "PERFMON SYS_ADMIN" "$(advised docker)"
	deny docker --cap-add PERFMON perf stat -e cpu-clock:u true 2>/dev/null

	expect_eq "on Docker 20.10" "PERFMON SYS_ADMIN" "$(advised docker-20.10)"
	expect_match 'on Docker 20\.10 .*SYS_ADMIN' <(cat stdout stderr)
	deny docker-20.10 --cap-add SYS_ADMIN perf stat -e cpu-clock:u true 2>/dev/null
}

a_capability_that_has_not_helped_is_not_advised() {
	needs_capabilities
	expect_eq advice SYS_ADMIN "$(advised docker-20.10 --cap-add PERFMON)"
	expect_empty "advice outside a container" "$(advised perf || true)"
	expect_match 'allow the call in its profile' <(cat stdout stderr)
}

ktap_run the_advised_capability_allows_perf_events a_capability_that_has_not_helped_is_not_advised
