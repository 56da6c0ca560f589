/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernel versions is in this file. */
#ifndef BRTYPE_KERNEL_COMPAT_H
#define BRTYPE_KERNEL_COMPAT_H

#include <linux/perf_event.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "brtype needs Linux 6.1 or later"
#endif

/* Without this, a second PMU may not have perf_hw_context before Linux 6.2. */
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
#define BRT_PMU_CAP_SHARED_CONTEXT PERF_PMU_CAP_HETEROGENEOUS_CPUS
#else
#define BRT_PMU_CAP_SHARED_CONTEXT 0
#endif

static inline struct perf_branch_stack *brt_sample_stack(const struct perf_sample_data *data)
{
	return data->sample_flags & PERF_SAMPLE_BRANCH_STACK ? data->br_stack : NULL;
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)

/* Take the branch stack, if any, off the sample's running size. */
static inline void brt_sample_forget_stack(struct perf_sample_data *data, struct perf_event *event)
{
	const struct perf_branch_stack *old = brt_sample_stack(data);

	if (data->sample_flags & PERF_SAMPLE_BRANCH_STACK)
		data->dyn_size -= sizeof(old->nr);
	if (!old)
		return;
	data->dyn_size -= old->nr * sizeof(old->entries[0]);
	if (branch_sample_hw_index(event))
		data->dyn_size -= sizeof(old->hw_idx);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 8, 0)
	if (data->br_stack_cntr)
		data->dyn_size -= old->nr * sizeof(*data->br_stack_cntr);
#endif
}

static inline void brt_sample_set_stack(struct perf_sample_data *data, struct perf_event *event,
					struct perf_branch_stack *stack)
{
	/*
	 * For a BPF program the core sizes the sample before we see it, and a
	 * dump of the user stack may then have taken all the room.
	 */
	if ((data->sample_flags & PERF_SAMPLE_STACK_USER) && !brt_sample_stack(data))
		return;

	brt_sample_forget_stack(data, event);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 8, 0)
	perf_sample_save_brstack(data, event, stack, NULL);
#else
	perf_sample_save_brstack(data, event, stack);
#endif
}

#else /* before Linux 6.3 */

static inline void brt_sample_set_stack(struct perf_sample_data *data, struct perf_event *event,
					struct perf_branch_stack *stack)
{
	data->br_stack = stack;
	data->sample_flags |= PERF_SAMPLE_BRANCH_STACK;
}

#endif /* before Linux 6.3 */

/* Such a mapping has VM_WRITE, but ordinary stores to it fault. */
#ifdef VM_SHADOW_STACK
#define BRT_VM_SHADOW_STACK VM_SHADOW_STACK
#else
#define BRT_VM_SHADOW_STACK VM_NONE
#endif

#endif /* BRTYPE_KERNEL_COMPAT_H */
