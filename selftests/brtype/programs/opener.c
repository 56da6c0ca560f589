// SPDX-License-Identifier: GPL-2.0
/*
 * Open and close the module's events while it comes and goes. On SIGTERM, print
 * how many opens succeeded and how many were refused.
 */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/sampler.h"
#include "tools/live/event.h"

static volatile sig_atomic_t stop;

static void on_term(int signal)
{
	stop = 1;
}

int main(void)
{
	unsigned long opened = 0, refused = 0;

	signal(SIGTERM, on_term);
	while (!stop) {
		struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_AUTO);
		int fd;

		/* The module takes cycles too. */
		if (random_below(2))
			attr.type = PERF_TYPE_HARDWARE;
		event__pmu_value("stops/full");
		fd = event__open(&attr, 0, -1);
		if (fd < 0) {
			refused++;
			continue;
		}
		opened++;
		for (volatile int i = 0; i < 100000; i++)
			;
		close(fd);
		/* Leave rmmod a chance. */
		usleep(random_below(50000));
	}
	printf("%lu %lu\n", opened, refused);
	return 0;
}
