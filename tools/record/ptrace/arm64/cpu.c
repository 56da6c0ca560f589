// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <asm/hwcap.h>
#include <asm/ptrace.h>

#include "arch/arm64/classify.h"
#include "arch/arm64/lookahead.h"
#include "tools/live/proc.h"
#include "tools/record/ptrace/arm64/bti.h"
#include "tools/record/ptrace/cpu.h"

/* What glibc 2.36 and Linux 5.10 have no names for */
#define REGSET_STREAMING 0x40b
#define REGSET_POE	 0x40f
#define REGSET_GCS	 0x410
#define HWCAP_HAS_GCS	 BIT_ULL(32)
#define HWCAP2_HAS_POE	 BIT_ULL(63)
#define GCS_ENABLED	 1

/* In each four bits of POR_EL0 */
#define POR_READ    1
#define POR_EXEC    2
#define POR_WRITE   4
#define POR_AT_EXEC 7

#define INSN_SVC    0xd4000001
#define CALL_NR_REG 8
#define FRAME_REG   29
#define A32_PC	    15

struct arm64_trace_regs {
	struct trace_regs base;
	union {
		struct user_pt_regs a64;
		u32 a32[A32_PC + 1];
	};
	bool is_a64;
	struct arm64_user_regs copy;
	struct arm64_vector_state vectors;
};

#define arm64_regs_of(regs) container_of(regs, struct arm64_trace_regs, base)

/* Return the size that was read, or 0. */
static size_t get_regset(const struct trace_regs *regs, long regset, void *buf, size_t size)
{
	struct iovec iov = { buf, size };

	return ptrace(PTRACE_GETREGSET, regs->tid, regset, &iov) ? 0 : iov.iov_len;
}

static int load(struct trace_regs *regs)
{
	struct arm64_trace_regs *arm64 = arm64_regs_of(regs);
	size_t size = get_regset(regs, NT_PRSTATUS, &arm64->a64, sizeof(arm64->a64));

	arm64->is_a64 = size == sizeof(arm64->a64);
	arm64->copy = (struct arm64_user_regs){
		.base.ip = arm64->is_a64 ? arm64->a64.pc : arm64->a32[A32_PC],
		.base.gpr[ARM64_SP] = arm64->a64.sp,
		.pstate = arm64->is_a64 ? arm64->a64.pstate : PSR_MODE32_BIT,
	};
	memcpy(arm64->copy.base.gpr, arm64->a64.regs, sizeof(arm64->a64.regs));
	regs->user = &arm64->copy.base;
	return size ? 0 : -errno;
}

static bool faults_on_wrong_tags(const struct trace_regs *regs)
{
	u64 control = 0;

	if (getauxval(AT_HWCAP2) & HWCAP2_MTE)
		get_regset(regs, NT_ARM_TAGGED_ADDR_CTRL, &control, sizeof(control));
	return control & PR_MTE_TCF_SYNC;
}

static bool load_vectors(const struct trace_regs *regs, struct arm64_vector_state *state)
{
	struct user_sve_header streaming = {}, sve = {};

	if (getauxval(AT_HWCAP2) & HWCAP2_SME)
		get_regset(regs, REGSET_STREAMING, &streaming, sizeof(streaming));
	if (getauxval(AT_HWCAP) & HWCAP_SVE)
		get_regset(regs, NT_ARM_SVE, &sve, sizeof(sve));
	state->sve_size = sve.vl;
	return (streaming.flags & SVE_PT_REGS_MASK) != SVE_PT_REGS_SVE &&
	       get_regset(regs, NT_PRFPREG, state, offsetof(struct arm64_vector_state, sve_size));
}

static u64 load_gcspr(const struct trace_regs *regs)
{
	struct {
		u64 enabled, locked, pointer;
	} gcs = {};

	if (getauxval(AT_HWCAP) & HWCAP_HAS_GCS)
		get_regset(regs, REGSET_GCS, &gcs, sizeof(gcs));
	return gcs.enabled & GCS_ENABLED ? gcs.pointer : 0;
}

static void load_keys(struct trace_regs *regs)
{
	u64 por = POR_AT_EXEC;
	unsigned int key;

	if (getauxval(AT_HWCAP2) & HWCAP2_HAS_POE)
		get_regset(regs, REGSET_POE, &por, sizeof(por));
	regs->uses_keys = por != POR_AT_EXEC;
	for (key = 0; key < TRACE_NR_KEYS; key++, por >>= 4)
		regs->key_access[key] = (por & POR_READ ? BRT_READ : 0) |
					(por & POR_WRITE ? BRT_WRITE : 0) |
					(por & POR_EXEC ? BRT_EXEC : 0);
}

static void load_rest(struct trace_regs *regs)
{
	struct arm64_trace_regs *arm64 = arm64_regs_of(regs);

	get_regset(regs, NT_ARM_TLS, &arm64->copy.tpidr, sizeof(arm64->copy.tpidr));
	arm64->copy.faults_on_tags = faults_on_wrong_tags(regs);
	arm64->copy.base.shadow_stack = load_gcspr(regs);
	regs->vectors = load_vectors(regs, &arm64->vectors) ? &arm64->vectors : NULL;
	load_keys(regs);
}

/*
 * A call's result overwrites its first argument. The kernel keeps a copy, but
 * shows it only for a seccomp stop, which it tells by the stop's siginfo. So the
 * stop is labelled as one for a moment.
 */
static bool read_first_argument(pid_t tid, u64 *value)
{
	siginfo_t real,
		seccomp = { .si_signo = SIGTRAP, .si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8 };
	struct __ptrace_syscall_info info = {};

	if (ptrace(PTRACE_GETSIGINFO, tid, NULL, &real) ||
	    ptrace(PTRACE_SETSIGINFO, tid, NULL, &seccomp))
		return false;
	ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof(info), &info);
	ptrace(PTRACE_SETSIGINFO, tid, NULL, &real);
	*value = info.seccomp.args[0];
	return info.op == PTRACE_SYSCALL_INFO_SECCOMP;
}

static bool is_svc(const struct trace_regs *regs, u64 addr)
{
	u32 word;

	return !proc__read_memory(regs->tid, addr, &word, sizeof(word)) && word == INSN_SVC;
}

/* A signal's frame begins with a copy of the frame pointer and the link register. */
static bool was_in_handler(const struct trace_regs *regs)
{
	const struct user_pt_regs *user = &arm64_regs_of(regs)->a64;
	u64 record[2];

	return !proc__read_memory(regs->tid, user->sp - sizeof(record), record, sizeof(record)) &&
	       !memcmp(record, &user->regs[FRAME_REG], sizeof(record));
}

/* By the time of a stop, the kernel has moved the pc back to a call that it means to repeat. */
static bool get_call(const struct trace_regs *regs, struct trace_call *call)
{
	const struct user_pt_regs *user = &arm64_regs_of(regs)->a64;

	if (!arm64_regs_of(regs)->is_a64)
		return false;
	*call = (struct trace_call){ .nr = TRACE_CALL_FOREIGN };
	if (!is_svc(regs, user->pc - ARM64_INSN_LEN))
		return is_svc(regs, user->pc);
	call->nr = (s32)user->regs[CALL_NR_REG];
	memcpy(call->args, user->regs, sizeof(call->args));
	call->ip = user->pc;
	call->free_stack = user->sp;
	call->result = user->regs[0];
	if ((call->result == -EINTR && was_in_handler(regs)) ||
	    !read_first_argument(regs->tid, &call->args[0]))
		*call = (struct trace_call){ .nr = TRACE_CALL_FOREIGN };
	return true;
}

static int set_call(struct trace_regs *regs, const struct trace_call *call)
{
	struct user_pt_regs *user = &arm64_regs_of(regs)->a64;
	struct iovec iov = { user, sizeof(*user) };

	memcpy(user->regs, call->args, sizeof(call->args));
	user->pc = call->ip;
	if (call->result == -ERESTARTNOHAND || call->result == -ERESTARTNOINTR)
		user->pc -= ARM64_INSN_LEN;
	else
		user->regs[0] = call->result;
	return ptrace(PTRACE_SETREGSET, regs->tid, (long)NT_PRSTATUS, &iov) ? -errno : 0;
}

const struct trace_cpu *trace_cpu__probe(void)
{
	static const char *const names[] = { "x0",  "x1",  "x2",  "x3",	 "x4",	"x5",  "x6",
					     "x7",  "x8",  "x9",  "x10", "x11", "x12", "x13",
					     "x14", "x15", "x16", "x17", "x18", "x19", "x20",
					     "x21", "x22", "x23", "x24", "x25", "x26", "x27",
					     "x28", "x29", "x30", "sp",	 NULL };
	static struct brt_cpu description;
	static struct trace_cpu arm64 = {
		.regs_size = sizeof(struct arm64_trace_regs),
		.description = &description,
		.gpr_names = names,
		.call_number = 8,
		.call_argument = 0,
		.load = load,
		.load_rest = load_rest,
		.get_call = get_call,
		.set_call = set_call,
		.forgets_calls = true,
		.is_guarded = bti__is_guarded,
		.classify = arm64_classify,
	};

	arm64_describe_cpu(&description, getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
	arm64.has_keys = getauxval(AT_HWCAP2) & HWCAP2_HAS_POE;
	return &arm64;
}
