/* SPDX-License-Identifier: GPL-2.0 */
/* One of the module's events with its ring buffer, for tests of a loaded module. */
#ifndef BRTYPE_SELFTESTS_HARNESS_SAMPLER_H
#define BRTYPE_SELFTESTS_HARNESS_SAMPLER_H

#include <sys/types.h>

#include "tools/live/ring.h"

struct sampler {
	int fd;
	struct ring ring;
};

/* The record that sampler__attr() asks for. */
struct stack_sample {
	struct perf_event_header header;
	u64 ip;
	u32 pid, tid;
	u64 nr;
	struct perf_branch_entry entries[];
};

/* An enabled event for any,u,save_type from the BRTYPE_SOURCE_* @source. */
struct perf_event_attr sampler__attr(unsigned int source);

/* The program ends with a failure if the event is refused. */
void sampler__open(struct sampler *sampler, struct perf_event_attr *attr, pid_t pid, int cpu);
void sampler__close(struct sampler *sampler);

/* NULL when the buffer is empty. */
const struct stack_sample *sampler__next(struct sampler *sampler);

#endif /* BRTYPE_SELFTESTS_HARNESS_SAMPLER_H */
