// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "selftests/brtype/harness/sampler.h"
#include "tools/base/ktap.h"
#include "tools/live/event.h"

#define PERIOD	  500009 /* nanoseconds or cycles */
#define RING_SIZE (256 * 1024)

struct perf_event_attr sampler__attr(unsigned int source)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = event__pmu_value("type"),
		.config = source << BRTYPE_CONFIG_SOURCE_SHIFT,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER |
				      PERF_SAMPLE_BRANCH_TYPE_SAVE,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
}

void sampler__open(struct sampler *sampler, struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int err = sampler->fd = event__open(attr, pid, cpu);

	if (err >= 0)
		err = ring__map(&sampler->ring, sampler->fd, RING_SIZE);
	if (err) {
		ktap_diag("cannot use the event: %s", strerror(-err));
		exit(KSFT_FAIL);
	}
}

void sampler__close(struct sampler *sampler)
{
	ring__unmap(&sampler->ring);
	close(sampler->fd);
}

const struct stack_sample *sampler__next(struct sampler *sampler)
{
	struct perfdata_record record;

	while (ring__next(&sampler->ring, &record))
		if (record.type == PERF_RECORD_SAMPLE)
			return (const void *)record.bytes;
	return NULL;
}
