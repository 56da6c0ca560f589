/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernels is in this file. Each is decided by a macro of the kernel's
 * or by an answer from probes.c, and never by the version.
 */
#ifndef BRTYPE_KERNEL_COMPAT_H
#define BRTYPE_KERNEL_COMPAT_H

#include <linux/mm.h>
#include <linux/perf_event.h>

#include "kernel/features.h"
#include "uapi/brtype.h"

/* Where a task has one context for all hardware PMUs, a second such PMU needs this. */
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
#define BRT_PMU_CAP_SHARED_CONTEXT PERF_PMU_CAP_HETEROGENEOUS_CPUS
#else
#define BRT_PMU_CAP_SHARED_CONTEXT 0
#endif

/* The PMU is one of several, each for one kind of core. */
#ifdef PERF_PMU_CAP_EXTENDED_HW_TYPE
#define BRT_PMU_CAP_HYBRID PERF_PMU_CAP_EXTENDED_HW_TYPE
#else
#define BRT_PMU_CAP_HYBRID 0
#endif

#ifdef BRT_HAVE_PMU_EVENT_LIST

/*
 * The core lists an event under the PMU that took it, but unlists it under the lock of
 * event->pmu. That is harmless once the event is on no list.
 */
static inline void brt_pmu_unlist_event(struct pmu *pmu, struct perf_event *event)
{
	spin_lock(&pmu->events_lock);
	list_del_init(&event->pmu_list);
	spin_unlock(&pmu->events_lock);
}

#else

static inline void brt_pmu_unlist_event(struct pmu *pmu, struct perf_event *event)
{
}

#endif /* BRT_HAVE_PMU_EVENT_LIST */

static inline struct perf_branch_stack *brt_sample_stack(const struct perf_sample_data *data)
{
#ifdef BRT_HAVE_SAMPLE_FLAGS
	if (!(data->sample_flags & PERF_SAMPLE_BRANCH_STACK))
		return NULL;
#endif
	return data->br_stack;
}

#ifdef BRT_HAVE_SAMPLE_SIZE

/*
 * The sample has a running size, which may count a driver's stack, or every field if the core
 * has prepared it for a BPF program. So it is begun anew, with the fields of fixed size that
 * only a driver knows. The core adds the others.
 */
static inline void brt_sample_set_stack(struct perf_sample_data *data, struct perf_event *event,
					struct perf_branch_stack *stack)
{
	const u64 kept = data->sample_flags & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC |
					       PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_TRANSACTION);
	const u64 nr = stack->nr;

	perf_sample_data_init(data, 0, data->period);
	data->sample_flags |= kept;

	/* This may cut a stack to the limit for call chains, so the entries are added after it. */
	stack->nr = 0;
#ifdef BRT_HAVE_BRANCH_COUNTERS
	perf_sample_save_brstack(data, event, stack, NULL);
#else
	perf_sample_save_brstack(data, event, stack);
#endif
	stack->nr = nr;
	data->dyn_size += nr * sizeof(stack->entries[0]);
}

/* The sample's running size without the entries of its stack, or 0 if there is no such size. */
static inline u64 brt_sample_size_of_rest(const struct perf_sample_data *data)
{
	return data->dyn_size - data->br_stack->nr * sizeof(data->br_stack->entries[0]);
}

#else /* The core sizes a sample as it writes it. */

static inline void brt_sample_set_stack(struct perf_sample_data *data, struct perf_event *event,
					struct perf_branch_stack *stack)
{
	data->br_stack = stack;
#ifdef BRT_HAVE_SAMPLE_FLAGS
	data->sample_flags |= PERF_SAMPLE_BRANCH_STACK;
#endif
}

static inline u64 brt_sample_size_of_rest(const struct perf_sample_data *data)
{
	return 0;
}

#endif /* BRT_HAVE_SAMPLE_SIZE */

/* The core keeps a driver's call chain. Older ones do so only for an event that always has one. */
#ifdef BRT_HAVE_SAMPLE_FLAGS
#define BRT_CAN_SET_CHAIN true
#else
#define BRT_CAN_SET_CHAIN false
#endif

/* Call this after brt_sample_set_stack(). */
static inline void brt_sample_set_chain(struct perf_sample_data *data,
					struct perf_callchain_entry *chain)
{
	data->callchain = chain;
#ifdef BRT_HAVE_SAMPLE_FLAGS
	data->sample_flags |= PERF_SAMPLE_CALLCHAIN;
#endif
#ifdef BRT_HAVE_SAMPLE_SIZE
	data->dyn_size += (1 + chain->nr) * sizeof(u64);
#endif
}

/* Such a mapping has VM_WRITE, but ordinary stores to it fault. */
#ifdef VM_SHADOW_STACK
#define BRT_VM_SHADOW_STACK VM_SHADOW_STACK
#else
#define BRT_VM_SHADOW_STACK VM_NONE
#endif

#ifdef CONFIG_ARCH_HAS_CC_PLATFORM
#include <linux/cc_platform.h>
#define brt_memory_is_encrypted() cc_platform_has(CC_ATTR_GUEST_MEM_ENCRYPT)
#else
#define brt_memory_is_encrypted() false
#endif

/* PR_SET_TSC can forbid that, on arm64 since Linux 6.12. */
static inline bool brt_may_read_counter(void)
{
#if defined(TIF_NOTSC)
	return !test_thread_flag(TIF_NOTSC);
#elif defined(TIF_TSC_SIGSEGV)
	return !test_thread_flag(TIF_TSC_SIGSEGV);
#else
	return true;
#endif
}

#ifdef CONFIG_X86
#include <asm/msr.h>
#include <asm/prctl.h>

#ifndef rdmsrq
#define rdmsrq rdmsrl
#endif

#ifdef BRT_HAVE_PCPU_HOT
#define brt_preempt_count_ptr() ((u32 *)this_cpu_ptr(&pcpu_hot.preempt_count))
#else
#define brt_preempt_count_ptr() ((u32 *)this_cpu_ptr(&__preempt_count))
#endif

/* Give 0 if the thread has no shadow stack. Return false if the pointer is not in the CPU. */
static inline bool brt_read_user_ssp(u64 *ssp)
{
	*ssp = 0;
#ifdef CONFIG_X86_USER_SHADOW_STACK
	if (current->thread.features & ARCH_SHSTK_SHSTK) {
		if (test_thread_flag(TIF_NEED_FPU_LOAD))
			return false;
		rdmsrq(MSR_IA32_PL3_SSP, *ssp);
	}
#endif
	return true;
}
#endif /* CONFIG_X86 */

#ifdef CONFIG_ARM64
#include <linux/prctl.h>
#include <asm/cpufeature.h>

#define brt_preempt_count_ptr() (&current_thread_info()->preempt.count)

#ifdef _ASM_EXTABLE_KACCESS_ERR
#define BRT_ASM_EXTABLE(insn, fixup) _ASM_EXTABLE_KACCESS_ERR(insn, fixup, wzr)
#else
#define BRT_ASM_EXTABLE _ASM_EXTABLE
#endif

#ifndef BRT_HAVE_THREAD_GET_SVE_VL
#define thread_get_sve_vl(thread) ((thread)->sve_vl)
#endif

/* A kernel that knows nothing of SME keeps threads from using it. */
static inline bool brt_in_streaming_mode(void)
{
#ifdef CONFIG_ARM64_SME
	return system_supports_sme() && (read_sysreg_s(SYS_SVCR) & SVCR_SM_MASK);
#else
	return false;
#endif
}

/* Return 0 if the thread has no guarded control stack. */
static inline u64 brt_read_user_gcspr(void)
{
#ifdef CONFIG_ARM64_GCS
	if (current->thread.gcs_el0_mode & PR_SHADOW_STACK_ENABLE)
		return read_sysreg_s(SYS_GCSPR_EL0);
#endif
	return 0;
}

static inline bool brt_key_allows_exec(pte_t pte)
{
#ifdef CONFIG_ARM64_POE
	return por_el0_allows_pkey(FIELD_GET(PTE_PO_IDX_MASK, pte_val(pte)), false, true);
#else
	return true;
#endif
}
#endif /* CONFIG_ARM64 */

#endif /* BRTYPE_KERNEL_COMPAT_H */
