// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "arch/x86/classify.h"
#include "arch/x86/lookahead.h"
#include "lib/sized.h"
#include "tools/live/proc.h"
#include "tools/record/ptrace/cpu.h"

#define USER64_CS     0x33
#define DR7_ENABLE_0  1UL
#define FXSAVE_SIZE   512
#define RED_ZONE      128
#define DEBUG_REG(nr) offsetof(struct user, u_debugreg[nr])

#define INSN_SYSCALL	 0x050f
#define INSN_SYSCALL_LEN 2

/* NT_X86_SHSTK, which only a thread with a shadow stack has */
#define REGSET_SHADOW_STACK 0x204

#define CPUID_FEATURES	 7
#define CPUID_OSPKE	 BIT(4)
#define CPUID_XSTATE	 0xd
#define XSTATE_PKRU	 9
#define XSTATE_BV_OFFSET 512
#define PKRU_NO_ACCESS	 1
#define PKRU_NO_WRITE	 2
#define PKRU_AT_EXEC	 0x55555554

struct x86_trace_regs {
	struct trace_regs base;
	struct user_regs_struct user;
	struct x86_user_regs copy;
	u8 xsave[X86_XSAVE_MAX_SIZE];
};

#define x86_regs_of(regs) container_of(regs, struct x86_trace_regs, base)
#define USER_REG(name)	  offsetof(struct user_regs_struct, name)

static u32 xstates;
static unsigned int pkru_offset; /* in an XSAVE image, or 0 */

static const size_t call_args[] = {
	USER_REG(rdi), USER_REG(rsi), USER_REG(rdx), USER_REG(r10), USER_REG(r8), USER_REG(r9),
};

static u64 *user_reg(const struct trace_regs *regs, size_t offset)
{
	return (u64 *)((u8 *)&x86_regs_of(regs)->user + offset);
}

/* Unlike PTRACE_GETREGSET, this gives the 64-bit layout for a 32-bit thread too. */
static int load(struct trace_regs *regs)
{
	struct user_regs_struct *user = &x86_regs_of(regs)->user;
	struct x86_user_regs *copy = &x86_regs_of(regs)->copy;

	if (ptrace(PTRACE_GETREGS, regs->tid, NULL, user))
		return -errno;
	*copy = (struct x86_user_regs){
		.base.ip = user->rip,
		.base.gpr = { user->rax, user->rcx, user->rdx, user->rbx, user->rsp, user->rbp,
			      user->rsi, user->rdi, user->r8, user->r9, user->r10, user->r11,
			      user->r12, user->r13, user->r14, user->r15 },
		.flags = user->eflags,
		.fs_base = user->fs_base,
		.gs_base = user->gs_base,
		.is_64bit = user->cs == USER64_CS,
	};
	regs->user = &copy->base;
	return 0;
}

static bool get_regset(const struct trace_regs *regs, long regset, void *buf, size_t size)
{
	return !ptrace(PTRACE_GETREGSET, regs->tid, regset, &(struct iovec){ buf, size });
}

static u32 pkru_of(const struct x86_trace_regs *x86)
{
	if (!x86->base.vectors)
		return ~0U;
	if (!(brt_get_le64(x86->xsave + XSTATE_BV_OFFSET) & BIT(XSTATE_PKRU)))
		return 0;
	return brt_get_le64(x86->xsave + pkru_offset);
}

static void load_rest(struct trace_regs *regs)
{
	struct x86_trace_regs *x86 = x86_regs_of(regs);
	unsigned int key;
	u32 pkru;

	regs->vectors = x86->xsave;
	if (xstates ? !get_regset(regs, NT_X86_XSTATE, x86->xsave, sizeof(x86->xsave)) :
		      !get_regset(regs, NT_PRFPREG, x86->xsave, FXSAVE_SIZE))
		regs->vectors = NULL;
	get_regset(regs, REGSET_SHADOW_STACK, &x86->copy.base.shadow_stack, sizeof(u64));

	/* No key stops an instruction fetch. */
	pkru = pkru_offset ? pkru_of(x86) : PKRU_AT_EXEC;
	regs->uses_keys = pkru != PKRU_AT_EXEC;
	for (key = 0; key < TRACE_NR_KEYS; key++, pkru >>= 2)
		regs->key_access[key] = BRT_EXEC | (pkru & PKRU_NO_ACCESS ? 0 : BRT_READ) |
					(pkru & (PKRU_NO_ACCESS | PKRU_NO_WRITE) ? 0 : BRT_WRITE);
}

static bool is_syscall(const struct trace_regs *regs, u64 addr)
{
	u16 code;

	return !proc__read_memory(regs->tid, addr, &code, sizeof(code)) && code == INSN_SYSCALL;
}

/*
 * To repeat a call, the kernel puts its number back in rax and moves rip back to it. That rcx
 * holds the return address would tell too, but FRED leaves rcx alone.
 */
static bool has_returned(const struct trace_regs *regs)
{
	const struct user_regs_struct *user = &x86_regs_of(regs)->user;

	return user->cs == USER64_CS && is_syscall(regs, user->rip - INSN_SYSCALL_LEN) &&
	       (user->rax != user->orig_rax || !is_syscall(regs, user->rip));
}

static bool get_call(const struct trace_regs *regs, struct trace_call *call)
{
	const struct user_regs_struct *user = &x86_regs_of(regs)->user;
	bool native;
	size_t i;

	if ((int)user->orig_rax < 0)
		return false;
	native = has_returned(regs);
	call->nr = native ? (long)user->orig_rax : TRACE_CALL_FOREIGN;
	call->result = native ? (s64)user->rax : (s32)user->rax;
	call->ip = user->rip;
	call->free_stack = user->rsp - RED_ZONE;
	for (i = 0; i < ARRAY_SIZE(call_args); i++)
		call->args[i] = *user_reg(regs, call_args[i]);
	return true;
}

static int set_call(struct trace_regs *regs, const struct trace_call *call)
{
	struct user_regs_struct *user = &x86_regs_of(regs)->user;
	size_t i;

	user->rax = call->result;
	user->rip = call->ip;
	/* The kernel acts on such a result only if it looks for a signal on its way out. */
	if (call->result == -ERESTARTNOINTR) {
		user->rax = call->nr;
		user->rip -= INSN_SYSCALL_LEN;
	}
	for (i = 0; i < ARRAY_SIZE(call_args); i++)
		*user_reg(regs, call_args[i]) = call->args[i];
	return ptrace(PTRACE_SETREGS, regs->tid, NULL, user) ? -errno : 0;
}

/* A repeated string instruction traps once an iteration; pushf and popf move the trap flag. */
static bool resists_stepping(const u8 *code, unsigned int len)
{
	static const u8 others[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67 };
	bool repeated = false;
	unsigned int i;

	/* None of them has a byte after its opcode. */
	for (i = 0; i < len - 1; i++) {
		if (code[i] == 0xf2 || code[i] == 0xf3)
			repeated = true;
		else if ((code[i] & 0xf0) != 0x40 && !memchr(others, code[i], sizeof(others)))
			return false;
	}
	switch (code[i]) {
	case 0x9c: /* pushf */
	case 0x9d: /* popf */
		return true;
	case 0xa4 ... 0xa7: /* movs, cmps */
	case 0xaa ... 0xaf: /* stos, lods, scas */
		return repeated;
	default:
		return false;
	}
}

static int break_at(pid_t tid, u64 addr)
{
	if (addr && ptrace(PTRACE_POKEUSER, tid, DEBUG_REG(0), addr))
		return -errno;
	return ptrace(PTRACE_POKEUSER, tid, DEBUG_REG(7), addr ? DR7_ENABLE_0 : 0) ? -errno : 0;
}

const struct trace_cpu *trace_cpu__probe(void)
{
	static const char *const names[] = { "rax", "rcx", "rdx", "rbx", "rsp", "rbp",
					     "rsi", "rdi", "r8",  "r9",	 "r10", "r11",
					     "r12", "r13", "r14", "r15", NULL };
	static struct brt_cpu description;
	static struct trace_cpu x86 = {
		.regs_size = sizeof(struct x86_trace_regs),
		.description = &description,
		.gpr_names = names,
		.call_number = 0,
		.call_argument = 7,
		.load = load,
		.load_rest = load_rest,
		.get_call = get_call,
		.set_call = set_call,
		.classify = x86_64_classify,
		.resists_stepping = resists_stepping,
		.break_at = break_at,
	};
	unsigned int size, features = 0, unused;

	xstates = x86_describe_cpu(&description);
	__get_cpuid_count(CPUID_FEATURES, 0, &unused, &unused, &features, &unused);
	x86.has_keys = xstates && (features & CPUID_OSPKE);
	if (x86.has_keys)
		__cpuid_count(CPUID_XSTATE, XSTATE_PKRU, size, pkru_offset, unused, unused);
	return &x86;
}
