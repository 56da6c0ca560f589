// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <asm/hwcap.h>

#include "tools/libbrtype/cpu.h"

/* What glibc 2.36 and Linux 5.10 have no names for */
#define HWCAP_HAS_GCS		BIT_ULL(32)
#define GET_SHADOW_STACK_STATUS 74
#define SVE_IS_STREAMING	1

static u64 hwcap, hwcap2;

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
    ".globl cpu__sigreturn, cpu__call_on_stack\n"
    ".hidden cpu__sigreturn, cpu__call_on_stack\n"
    ".balign 4\n"
    "	nop\n"
    "cpu__sigreturn:\n"
    "	mov x8, #139\n"
    "	svc #0\n"
    "cpu__call_on_stack:\n"
    "	stp x29, x30, [sp, #-16]!\n"
    "	mov x29, sp\n"
    "	mov sp, x2\n"
    "	mov x2, x0\n"
    "	mov x0, x1\n"
    "	blr x2\n"
    "	mov sp, x29\n"
    "	ldp x29, x30, [sp], #16\n"
    "	ret\n"
    ".popsection");

bool cpu__init(void)
{
	u64 shadow_stack = 0;

	hwcap = getauxval(AT_HWCAP);
	hwcap2 = getauxval(AT_HWCAP2);
	if (hwcap & HWCAP_HAS_GCS)
		sys(prctl, GET_SHADOW_STACK_STATUS, &shadow_stack);
	return !shadow_stack;
}

void cpu__describe(struct brt_cpu *cpu)
{
	arm64_describe_cpu(cpu, hwcap, hwcap2);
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

void cpu__copy_state(struct interrupted *state, const ucontext_t *context)
{
	const mcontext_t *frame = &context->uc_mcontext;

	state->regs = (struct arm64_user_regs){
		.base.ip = frame->pc,
		.base.gpr[ARM64_SP] = frame->sp,
		.pstate = frame->pstate,
		.tpidr = (u64)__builtin_thread_pointer(),
		.faults_on_tags = (hwcap2 & HWCAP2_MTE) &&
				  (sys(prctl, PR_GET_TAGGED_ADDR_CTRL) & PR_MTE_TCF_SYNC),
	};
	memcpy(state->regs.base.gpr, frame->regs, sizeof(frame->regs));
	state->vectors = copy_vectors(&state->copy, context) ? &state->copy : NULL;
}
