// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <string.h>
#include <elf.h>
#include <sys/prctl.h>
#include <asm/hwcap.h>

#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/symbols.h"

/* What glibc 2.36 and Linux 5.10 have no names for */
#define HWCAP_HAS_GCS		BIT_ULL(32)
#define GET_SHADOW_STACK_STATUS 74
#define SVE_IS_STREAMING	1

static bool has_tags;

long cpu__syscall(long nr, long a, long b, long c, long d, long e, long f)
{
	register long x0 asm("x0") = a, x1 asm("x1") = b, x2 asm("x2") = c, x3 asm("x3") = d;
	register long x4 asm("x4") = e, x5 asm("x5") = f, x8 asm("x8") = nr;

	asm volatile("svc #0"
		     : "+r"(x0)
		     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
		     : "memory");
	return x0;
}

/* Unwinders know a signal's frame by these very instructions, if nothing describes them. */
asm(".pushsection .text\n"
    ".globl cpu__sigreturn\n"
    ".hidden cpu__sigreturn\n"
    ".balign 4\n"
    "	nop\n"
    "cpu__sigreturn:\n"
    "	mov x8, #139\n"
    "	svc #0\n"
    ".popsection");

bool cpu__init(void)
{
	u64 shadow_stack = 0;

	has_tags = symbols__auxval(AT_HWCAP2) & HWCAP2_MTE;
	if (symbols__auxval(AT_HWCAP) & HWCAP_HAS_GCS)
		sys(prctl, GET_SHADOW_STACK_STATUS, &shadow_stack);
	return !shadow_stack;
}

/* Long vectors do not fit the frame's own room, and are then in its extra part. */
static const struct _aarch64_ctx *find_record(const ucontext_t *context, u32 magic)
{
	const struct _aarch64_ctx *record = (const void *)context->uc_mcontext.__reserved;

	while (record->magic && record->magic != magic)
		record = record->magic == EXTRA_MAGIC ?
				 (const void *)((const struct extra_context *)record)->datap :
				 (const void *)((const u8 *)record + record->size);
	return record->magic ? record : NULL;
}

static bool copy_vectors(struct arm64_vector_state *copy, const ucontext_t *context)
{
	const struct fpsimd_context *fpsimd = (const void *)find_record(context, FPSIMD_MAGIC);
	/* The length, and then the flags, follow the header. */
	const u16 *sve = (const u16 *)find_record(context, SVE_MAGIC);

	if (!fpsimd || (sve && (sve[5] & SVE_IS_STREAMING)))
		return false;
	memcpy(copy->v, fpsimd->vregs, sizeof(copy->v));
	copy->fpsr = fpsimd->fpsr;
	copy->fpcr = fpsimd->fpcr;
	copy->sve_size = sve ? sve[4] : 0;
	return true;
}

int cpu__with_tick(const ucontext_t *context, int (*ask)(const struct tick *tick, void *arg),
		   void *arg)
{
	const mcontext_t *frame = &context->uc_mcontext;
	struct {
		struct tick tick;
		struct arm64_vector_state vectors;
	} state = { .tick.regs = {
			    .base.ip = frame->pc,
			    .base.gpr[ARM64_SP] = frame->sp,
			    .pstate = frame->pstate,
			    .tpidr = (u64)__builtin_thread_pointer(),
			    .faults_on_tags = has_tags && (sys(prctl, PR_GET_TAGGED_ADDR_CTRL) &
							   PR_MTE_TCF_SYNC),
		    } };

	memcpy(state.tick.base.gpr, frame->regs, sizeof(frame->regs));
	if (copy_vectors(&state.vectors, context))
		state.tick.vectors = (u64)&state.vectors;
	return ask(&state.tick, arg);
}

u8 *cpu__free_stack(const ucontext_t *context)
{
	return (u8 *)context->uc_mcontext.sp;
}

u8 *cpu__frame_start(const struct signal_frame *frame)
{
	return (u8 *)frame->info;
}

/* The kernel puts a frame record at the top, and a jump through x16 passes any landing pad. */
void cpu__enter_copy(const struct signal_frame *frame, long distance, u8 *top, handler_fn *handler)
{
	struct _aarch64_ctx *record = (void *)frame->context->uc_mcontext.__reserved;

	while (record->magic && record->magic != EXTRA_MAGIC)
		record = (void *)((u8 *)record + record->size);
	if (record->magic)
		((struct extra_context *)record)->datap += distance;
	{
		register long x0 asm("x0") = frame->signal;
		register void *x1 asm("x1") = frame->info, *x2 asm("x2") = frame->context;
		register void *x3 asm("x3") = top, *x4 asm("x4") = frame->restorer;
		register handler_fn *x16 asm("x16") = handler;

		asm volatile("mov sp, x1\n"
			     "sub x29, x3, #16\n"
			     "mov x30, x4\n"
			     "br x16"
			     :
			     : "r"(x0), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x16)
			     : "memory");
	}
	__builtin_unreachable();
}
