// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "lib/names.h"
#include "tools/event/event.h"
#include "tools/event/ring.h"
#include "tools/ktap/ktap.h"
#include "tools/live/probe.h"
#include "tools/live/workload.h"

#define RING_SIZE	 (256 * 1024) /* within an ordinary user's allowance */
#define ROUNDS_PER_DRAIN 20000
#define CPU_SECONDS_MAX	 20

/* The fields on both sides of the stack show that it has the right size and place. */
#define SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT)

struct sample {
	struct perf_event_header header;
	u32 pid, tid;
	u64 nr;
	u64 rest[]; /* hw_idx if asked for, the entries, the weight */
};

static void fault(struct probe *probe, enum probe_fault kind, const char *what,
		  const struct perf_branch_entry *entry)
{
	if (probe->faults[kind]++)
		return;
	if (entry)
		ktap_diag("%s: %#llx -> %#llx, %s", what, entry->from, entry->to,
			  brt_type_name(entry->type));
	else
		ktap_diag("%s", what);
}

static bool is_selected(const struct probe *probe, unsigned int row)
{
	return probe->selected & BIT(workload_branches[row].type);
}

static int find_row(u64 from)
{
	unsigned int row;

	for (row = 0; row < workload_nr_branches; row++)
		if (workload_branches[row].from == from)
			return row;
	return -1;
}

/* @row must be selected. */
static int row_before(const struct probe *probe, unsigned int row)
{
	do
		row = (row + workload_nr_branches - 1) % workload_nr_branches;
	while (!is_selected(probe, row));
	return row;
}

static void check_fields(struct probe *probe, const struct perf_branch_entry *entry,
			 const struct workload_branch *truth)
{
	u64 request = probe->attr.branch_sample_type;

	if (entry->to != truth->to)
		fault(probe, PROBE_ADDRESS, "wrong target", entry);
	if (entry->type != (request & PERF_SAMPLE_BRANCH_TYPE_SAVE ? truth->type : 0))
		fault(probe, PROBE_TYPE, "wrong type", entry);
	if (entry->priv != (request & PERF_SAMPLE_BRANCH_PRIV_SAVE ? PERF_BR_PRIV_USER : 0) ||
	    entry->new_type)
		fault(probe, PROBE_LAYOUT, "wrong priv or new_type", entry);
}

/* Return a bit for each row that appears. */
static unsigned int check_stack(struct probe *probe, const struct perf_branch_entry *entries,
				unsigned int nr)
{
	unsigned int i, seen = 0;
	int row, expected = -1;

	for (i = 0; i < nr; i++) {
		const struct perf_branch_entry *entry = &entries[i];

		if (entry->from < (u64)workload_round_start ||
		    entry->from >= (u64)workload_round_end)
			continue;
		/* Skylake's LBR may hold the newest branch twice. */
		if (i == 1 && entry->from == entries[0].from && entry->predicted != entry->mispred)
			continue;

		probe->entries++;
		row = find_row(entry->from);
		if (row < 0) {
			fault(probe, PROBE_ADDRESS, "no branch is taken there", entry);
			continue;
		}
		check_fields(probe, entry, &workload_branches[row]);
		if (!is_selected(probe, row)) {
			fault(probe, PROBE_FILTER, "not selected by the filter", entry);
			continue;
		}
		if (expected >= 0 && row != expected)
			fault(probe, PROBE_ORDER, "out of order", entry);
		expected = row_before(probe, row);
		seen |= BIT(row);
	}
	return seen;
}

static unsigned int check_sample(struct probe *probe, const struct sample *sample)
{
	bool hw_index = probe->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX;
	const struct perf_branch_entry *entries = (const void *)&sample->rest[hw_index];
	size_t fixed = sizeof(*sample) + (hw_index + 1) * sizeof(u64);

	if (sample->nr > BRTYPE_DEPTH_MAX ||
	    sample->header.size != fixed + sample->nr * sizeof(*entries)) {
		fault(probe, PROBE_LAYOUT, "a sample's size does not fit its number of entries",
		      NULL);
		return 0;
	}
	if (sample->pid != (u32)getpid() || *(const u64 *)&entries[sample->nr])
		fault(probe, PROBE_LAYOUT, "a field beside the stack is wrong", NULL);

	probe->deepest = max(probe->deepest, (unsigned int)sample->nr);
	return check_stack(probe, entries, sample->nr);
}

int probe__open(struct perf_event_attr *attr)
{
	attr->size = sizeof(*attr);
	attr->sample_type = SAMPLE_TYPE;
	attr->branch_sample_type |= PERF_SAMPLE_BRANCH_USER;
	attr->disabled = 1;
	attr->exclude_kernel = 1;
	attr->exclude_hv = 1;
	return event__open(attr, 0, -1);
}

static void collect(struct probe *probe, struct ring *ring)
{
	clock_t deadline = clock() + CPU_SECONDS_MAX * CLOCKS_PER_SEC;
	const struct perf_event_header *record;
	unsigned int row, seen = 0;

	while (probe->entries < probe->wanted && clock() < deadline) {
		workload_run(ROUNDS_PER_DRAIN);
		while (probe->entries < probe->wanted && (record = ring__next(ring)))
			if (record->type == PERF_RECORD_SAMPLE)
				seen |= check_sample(probe, (const void *)record);
	}
	for (row = 0; row < workload_nr_branches; row++) {
		if (!is_selected(probe, row) || (seen & BIT(row)))
			continue;
		if (!probe->missed++)
			ktap_diag("never seen: the %s at %#llx",
				  brt_type_name(workload_branches[row].type),
				  workload_branches[row].from);
	}
}

int probe__run(struct probe *probe)
{
	int fd = probe__open(&probe->attr);
	struct ring ring;
	int err;

	if (fd < 0)
		return fd;
	err = ring__map(&ring, fd, RING_SIZE);
	if (!err) {
		if (ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
			err = -errno;
		else
			collect(probe, &ring);
		ring__unmap(&ring);
	}
	close(fd);
	return err;
}
