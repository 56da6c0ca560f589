// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "lib/names.h"
#include "tools/base/ktap.h"
#include "tools/check/machine/probe.h"
#include "tools/check/machine/workload.h"
#include "tools/live/event.h"
#include "tools/live/ring.h"
#include "tools/perfdata/sample.h"

#define RING_SIZE	 (256 * 1024) /* within an ordinary user's allowance */
#define ROUNDS_PER_DRAIN 20000
#define CPU_SECONDS_MAX	 20

/* The fields on both sides of the stack show that it has the right size and place. */
#define SAMPLE_TYPE \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT)

/* The most that the kernel allows. It cuts the dump so that the sample is just under 64 KiB. */
#define STACK_DUMP_SIZE 65528

struct sample {
	u64 ip;
	u32 pid;
	u64 nr;
	const struct perf_branch_entry *entries;
	u64 weight;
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
	const struct perfdata_entry fields = perfdata_entry__from_native(entry);
	u64 request = probe->attr.branch_sample_type;

	if (entry->to != truth->to)
		fault(probe, PROBE_ADDRESS, "wrong target", entry);
	if (entry->type != (request & PERF_SAMPLE_BRANCH_TYPE_SAVE ? truth->type : 0))
		fault(probe, PROBE_TYPE, "wrong type", entry);
	if (perfdata_entry__field(&fields, ENTRY_PRIV) !=
		    (request & PERF_SAMPLE_BRANCH_PRIV_SAVE ? PERF_BR_PRIV_USER : 0) ||
	    perfdata_entry__field(&fields, ENTRY_NEW_TYPE))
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

/* The code runs straight from @ip to the next branch that is taken. */
static void check_start(struct probe *probe, u64 ip, const struct perf_branch_entry *oldest)
{
	u64 next = UINT64_MAX;
	unsigned int row;

	if (ip < (u64)workload_round_start || ip >= (u64)workload_round_end)
		return;
	for (row = 0; row < workload_nr_branches; row++)
		if (workload_branches[row].from >= ip)
			next = min(next, workload_branches[row].from);
	probe->starts++;
	if (oldest->from != next)
		fault(probe, PROBE_START, "the oldest entry is not the next branch", oldest);
}

/* Return whether the fields fill the record exactly. A recording's reader is more lenient. */
static bool parse_sample(struct sample *sample, const struct perf_event_attr *attr,
			 const struct perfdata_record *record)
{
	struct parser parser = perfdata_record__body(record);

	sample->ip = parser__u64(&parser);
	sample->pid = parser__u32(&parser);
	parser__u32(&parser);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		parser__array(&parser, parser__u64(&parser), sizeof(u64));
	if (attr->sample_type & PERF_SAMPLE_RAW)
		parser__bytes(&parser, parser__u32(&parser));

	sample->nr = parser__u64(&parser);
	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		parser__u64(&parser);
	sample->entries =
		(const void *)parser__array(&parser, sample->nr, sizeof(*sample->entries));

	if ((attr->sample_type & PERF_SAMPLE_REGS_USER) && parser__u64(&parser))
		parser__array(&parser, hweight64(attr->sample_regs_user), sizeof(u64));
	if (attr->sample_type & PERF_SAMPLE_STACK_USER) {
		u64 size = parser__u64(&parser);

		parser__bytes(&parser, size ? size + sizeof(u64) : 0);
	}
	sample->weight = parser__u64(&parser);
	return !parser.overrun && !parser.left;
}

static unsigned int check_sample(struct probe *probe, const struct perfdata_record *record)
{
	struct sample sample;

	if (!parse_sample(&sample, &probe->attr, record) || sample.nr > BRTYPE_DEPTH_MAX) {
		fault(probe, PROBE_LAYOUT, "a sample's size does not fit its fields", NULL);
		return 0;
	}
	if (sample.pid != (u32)getpid() || sample.weight)
		fault(probe, PROBE_LAYOUT, "a field beside the stack is wrong", NULL);

	if (probe->computed && sample.nr)
		check_start(probe, sample.ip, &sample.entries[sample.nr - 1]);
	probe->deepest = max(probe->deepest, (unsigned int)sample.nr);
	return check_stack(probe, sample.entries, sample.nr);
}

int probe__open(struct probe *probe)
{
	struct perf_event_attr *attr = &probe->attr;

	attr->size = sizeof(*attr);
	attr->sample_type = SAMPLE_TYPE | probe->fields;
	attr->branch_sample_type |= PERF_SAMPLE_BRANCH_USER;
	attr->sample_regs_user = BIT(0) | BIT(1);
	attr->sample_stack_user = STACK_DUMP_SIZE;
	attr->disabled = 1;
	attr->exclude_kernel = 1;
	attr->exclude_callchain_kernel = 1;
	attr->exclude_hv = 1;
	return event__open(attr, 0, -1);
}

/* A sample of the wrong size may have damaged the records after it. */
static bool wants_more(const struct probe *probe)
{
	return probe->entries < probe->wanted && !probe->faults[PROBE_LAYOUT];
}

static void collect(struct probe *probe, struct ring *ring, int fd)
{
	clock_t deadline = clock() + CPU_SECONDS_MAX * CLOCKS_PER_SEC;
	struct perfdata_record record;
	unsigned int row, seen = 0;

	while (wants_more(probe) && clock() < deadline) {
		workload_run(ROUNDS_PER_DRAIN);
		/* Large samples of this loop itself could come faster than it reads them. */
		ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
		while (wants_more(probe) && ring__next(ring, &record))
			if (record.type == PERF_RECORD_SAMPLE)
				seen |= check_sample(probe, &record);
		ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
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

int probe__sample(struct probe *probe, int fd)
{
	struct ring ring;
	int err = ring__map(&ring, fd, RING_SIZE);

	if (err)
		return err;
	if (ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
		err = -errno;
	else
		collect(probe, &ring, fd);
	ring__unmap(&ring);
	return err;
}

int probe__run(struct probe *probe)
{
	int fd = probe__open(probe);
	int err;

	if (fd < 0)
		return fd;
	err = probe__sample(probe, fd);
	close(fd);
	return err;
}

bool probe__is_faultless(const struct probe *probe)
{
	bool passed = probe->entries >= probe->wanted && !probe->missed;
	unsigned int kind;

	for (kind = 0; kind < PROBE_NR_FAULTS; kind++)
		passed &= !probe->faults[kind];
	return passed;
}
