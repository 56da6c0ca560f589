// SPDX-License-Identifier: GPL-2.0
#include "lib/lookahead.h"
#include "tools/analysis/time_bias.h"
#include "tools/base/alloc.h"

/* Samples of an event that counts branches have no such bias. */
static bool counts_time(const struct perfdata_event *event)
{
	return event->is_named_computed || (event->side != STACK_BEHIND && !event->nr_votes_left) ||
	       strstr(event->name, "cycles") || strstr(event->name, "clock");
}

void time_bias__add(struct time_bias *bias, const struct perfdata_sample *sample)
{
	const struct perfdata_event *event = sample->event;

	if (!perfdata_event__has_stacks(event) || !counts_time(event))
		return;
	if (!event->is_named_computed || !event->stack_time) {
		bias->untimed++;
		return;
	}
	bias->at_call += !!(sample->misc & PERFDATA_MISC_ENDS_AT_CALL);
	bias->carried += perfdata_sample__is_continuation(sample);
	bias->timed += !perfdata_sample__is_continuation(sample);
	bias->depth = event->stack_depth;
	bias->cut += sample->nr_entries == bias->depth &&
		     bias->depth < brt_usual_depth(event->stack_time);
}

char *time_bias__explain(const struct time_bias *bias, const char *path)
{
	if (bias->untimed)
		return xasprintf(
			"%s has a time bias: its stacks reach a fixed number of entries from a tick, so slow code is over-counted, and the code beside a system call can be missed. For fair counts of user code, use brtype record --source preload or ptrace",
			path);
	if (bias->cut > bias->timed / 2)
		return xasprintf(
			"%s has a time bias: --depth %llu has ended %.0f%% of its stacks before their time, so slow code is over-counted. For fair counts, record without --depth",
			path, bias->depth, 100.0 * (double)bias->cut / (double)bias->timed);
	if (bias->at_call > bias->carried + bias->timed / 4)
		return xasprintf(
			"%s has a time bias: %.0f%% of its samples could not be carried across a system call, so the code after calls is under-counted. That takes ptrace, and is not done for a thread if that could wake another",
			path,
			100.0 * (double)(bias->at_call - bias->carried) / (double)bias->timed);
	return NULL;
}
