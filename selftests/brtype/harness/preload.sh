# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of the preload source share.
# shellcheck source=selftests/brtype/harness/record.sh
. "$(dirname "${BASH_SOURCE[0]}")/record.sh"

SOURCE=preload

# alone ARGUMENT...: every sample is at a tick of the library's.
alone() {
	timeout -k 5 120 deny ptrace brtype record -q -F 100 "$@"
	expect_complete
}

# spinner FILE [OPTION]...: its time goes to a function in_FILE.
spinner() {
	gcc -O1 -x c -o "$1" - "${@:2}" <<-END
		#include <time.h>
		__attribute__((noipa)) void in_$1(void) { for (volatile int i = 0; i < 99999; i++); }
		int main(void) { while (clock() < 400000) in_$1(); }
	END
}
