/* SPDX-License-Identifier: GPL-2.0 */
/* Sampling the workload with one event, and comparing the samples with what it really does. */
#ifndef BRTYPE_TOOLS_LIVE_PROBE_H
#define BRTYPE_TOOLS_LIVE_PROBE_H

#include "lib/base.h"
#include "uapi/brtype.h"

enum probe_fault {
	PROBE_LAYOUT, /* a sample's size, its other fields, or bits that nobody asked for */
	PROBE_ADDRESS, /* a source or target that is not the workload's */
	PROBE_TYPE,
	PROBE_ORDER, /* neighbours that were not taken one after the other */
	PROBE_FILTER, /* a branch that was not selected */
	PROBE_NR_FAULTS,
};

/**
 * struct probe - one run
 * @attr: the event's type, config, period and branch_sample_type
 * @selected: a bit for each PERF_BR_* type that the filter should keep
 * @wanted: stop after this many of the workload's entries, or else after a time limit
 * @entries: how many of them came
 * @deepest: the most entries in a sample
 * @missed: how many of the selected branches never appeared
 * @faults: counts; the first of each kind is also printed as a KTAP diagnostic
 */
struct probe {
	struct perf_event_attr attr;
	unsigned int selected;
	unsigned long wanted;

	unsigned long entries;
	unsigned int deepest;
	unsigned int missed;
	unsigned long faults[PROBE_NR_FAULTS];
};

/* Open @attr, completed as for a run, on this thread. Return a descriptor or a negative errno. */
int probe__open(struct perf_event_attr *attr);

/* Return 0, or a negative errno if the event cannot be used. */
int probe__run(struct probe *probe);

#endif /* BRTYPE_TOOLS_LIVE_PROBE_H */
