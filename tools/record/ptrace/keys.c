// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "tools/base/clock.h"
#include "tools/record/ptrace/keys.h"

/*
 * What a sample may spend on smaps. A process that does not catch SIGSEGV is ended by
 * its first fault, and one that has opened no key has most likely none.
 */
#define SHARE_IF_LIKELY (500 * NSEC_PER_USEC)
#define SHARE_OTHERWISE (10 * NSEC_PER_USEC)

/* The walk keeps the process from changing its mappings, so larger ones are not read. */
#define MAX_PAGE_TABLES_KB (16 * 1024)

const struct keys no_keys;

unsigned int keys__access(const struct keys *keys, const struct trace_regs *regs, u64 start,
			  u64 end)
{
	size_t i = array__partition(range, &keys->ranges, range->end <= start);
	unsigned int access = BRT_READ | BRT_WRITE | BRT_EXEC;

	for (; i < keys->ranges.nr && keys->ranges.at[i].start < end; i++) {
		const struct keyed_range *range = &keys->ranges.at[i];

		access &= regs->key_access[range->key] & (range->is_shadow_stack ? BRT_READ : ~0);
		start = range->start <= start ? range->end : start;
	}
	return start < end ? access & regs->key_access[0] : access;
}

/* Return false if the process has ended. Each mapping's last line has its flags. */
static bool read_ranges(pid_t tid, struct keyed_ranges *ranges)
{
	FILE *smaps = fdopen(proc__open(tid, "smaps"), "r");
	struct keyed_range range = {};
	char *line = NULL, *end;
	size_t size = 0;

	while (smaps && getline(&line, &size, smaps) > 0) {
		u64 start = strtoull(line, &end, 16);

		if (*end == '-') {
			range = (struct keyed_range){ start, strtoull(end + 1, NULL, 16) };
		} else if (!strncmp(line, "ProtectionKey:", strlen("ProtectionKey:"))) {
			range.key = strtoul(strchr(line, ':') + 1, NULL, 10) % TRACE_NR_KEYS;
		} else if (!strncmp(line, "VmFlags:", strlen("VmFlags:"))) {
			range.is_shadow_stack = strstr(line, " ss ");
			if (range.key || range.is_shadow_stack)
				array__push(ranges, range);
		}
	}
	free(line);
	if (smaps)
		fclose(smaps);
	return range.end;
}

static u64 own_cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void keys__update(struct keys *keys, pid_t tid, bool uses_keys, const struct proc_status *status)
{
	bool likely = uses_keys || (status->caught & proc__signal_bit(SIGSEGV));
	struct keyed_ranges ranges = {};
	u64 start;

	keys->spent = max(keys->spent - (s64)(likely ? SHARE_IF_LIKELY : SHARE_OTHERWISE), 0);
	if (keys->spent || status->page_tables_kb > MAX_PAGE_TABLES_KB)
		return;
	start = own_cpu_time();
	if (read_ranges(tid, &ranges)) {
		keys__exit(keys);
		keys->ranges = ranges;
	}
	keys->spent = own_cpu_time() - start;
}

void keys__exit(struct keys *keys)
{
	free(keys->ranges.at);
	*keys = (struct keys){};
}
