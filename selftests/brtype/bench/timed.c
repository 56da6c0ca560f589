// SPDX-License-Identifier: GPL-2.0
/* timed FILE COMMAND...: run a command, and add its wall and CPU microseconds to FILE as a line. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/brtype/harness/modes.h"
#include "tools/base/clock.h"

static long microseconds(struct timeval time)
{
	return time.tv_sec * 1000000 + time.tv_usec;
}

int main(int argc, char **argv)
{
	struct rusage usage;
	FILE *out;
	u64 start;
	int status;

	REQUIRE(argc > 2 && (out = fopen(argv[1], "ae")));
	start = clock__now();
	if (!fork())
		REQUIRE(!execvp(argv[2], argv + 2));
	REQUIRE(wait3(&status, 0, &usage) > 0);
	fprintf(out, "%llu %ld\n", (clock__now() - start) / NSEC_PER_USEC,
		microseconds(usage.ru_utime) + microseconds(usage.ru_stime));
	return fclose(out) || status;
}
