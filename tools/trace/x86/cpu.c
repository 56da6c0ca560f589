// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <asm/processor-flags.h>

#include "arch/x86/classify.h"
#include "arch/x86/exec/thread.h"
#include "tools/trace/cpu.h"

#define USER64_CS     0x33
#define DR7_ENABLE_0  1UL
#define FXSAVE_SIZE   512
#define DEBUG_REG(nr) offsetof(struct user, u_debugreg[nr])

static pid_t loaded_tid;
static struct user_regs_struct user;
static struct x86_cpu cpu;
static struct x86_thread thread;

static const struct {
	const char *name;
	const unsigned long long *value;
} gprs[X86_NR_GPRS] = {
	{ "rax", &user.rax }, { "rcx", &user.rcx }, { "rdx", &user.rdx }, { "rbx", &user.rbx },
	{ "rsp", &user.rsp }, { "rbp", &user.rbp }, { "rsi", &user.rsi }, { "rdi", &user.rdi },
	{ "r8", &user.r8 },   { "r9", &user.r9 },   { "r10", &user.r10 }, { "r11", &user.r11 },
	{ "r12", &user.r12 }, { "r13", &user.r13 }, { "r14", &user.r14 }, { "r15", &user.r15 },
};

static unsigned long long *const call_args[] = {
	&user.rdi, &user.rsi, &user.rdx, &user.r10, &user.r8, &user.r9,
};

/* Unlike PTRACE_GETREGSET, this gives the 64-bit layout for a 32-bit thread too. */
static int load(pid_t tid)
{
	loaded_tid = tid;
	return ptrace(PTRACE_GETREGS, tid, NULL, &user) ? -errno : 0;
}

static u64 ip(void)
{
	return user.rip;
}

static bool get_call(struct trace_call *call)
{
	/* If rip has left the return address, the kernel has set up a repeat, and rax is no result. */
	bool native = user.cs == USER64_CS && user.rip == user.rcx;
	size_t i;

	if ((int)user.orig_rax < 0)
		return false;
	call->nr = native ? (long)user.orig_rax : TRACE_CALL_FOREIGN;
	call->result = native ? (s64)user.rax : (s32)user.rax;
	call->ip = user.rip;
	for (i = 0; i < ARRAY_SIZE(call_args); i++)
		call->args[i] = *call_args[i];
	return true;
}

static int set_call(const struct trace_call *call)
{
	size_t i;

	if (call->nr != TRACE_CALL_FOREIGN)
		user.orig_rax = call->nr;
	user.rax = call->result;
	user.rip = call->ip;
	for (i = 0; i < ARRAY_SIZE(call_args); i++)
		*call_args[i] = call->args[i];
	return ptrace(PTRACE_SETREGS, loaded_tid, NULL, &user) ? -errno : 0;
}

static struct brt_thread *interpreter(struct brt_reader *reader)
{
	struct x86_regs regs = {
		.ip = user.rip,
		.flags = user.eflags,
		.fs_base = user.fs_base,
		.gs_base = user.gs_base,
	};
	size_t i;

	/* A thread that has set its own trap flag takes a signal after each instruction. */
	if (user.cs != USER64_CS || (user.eflags & X86_EFLAGS_TF))
		return NULL;
	for (i = 0; i < ARRAY_SIZE(gprs); i++)
		regs.gpr[i] = *gprs[i].value;
	x86_thread_init(&thread, &cpu, &regs, reader);
	return &thread.base;
}

static const void *vector_state(struct brt_reader *reader)
{
	static u8 image[X86_XSAVE_MAX_SIZE] __aligned(64);
	struct iovec iov = { image, cpu.xstates ? sizeof(image) : FXSAVE_SIZE };
	long regset = cpu.xstates ? NT_X86_XSTATE : NT_PRFPREG;

	return ptrace(PTRACE_GETREGSET, loaded_tid, regset, &iov) ? NULL : image;
}

static bool get_register(unsigned int index, struct trace_register *reg)
{
	if (index >= ARRAY_SIZE(gprs))
		return false;
	reg->name = gprs[index].name;
	reg->computed = thread.regs.gpr[index];
	reg->real = *gprs[index].value;
	return true;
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

static int break_at(u64 addr)
{
	if (addr && ptrace(PTRACE_POKEUSER, loaded_tid, DEBUG_REG(0), addr))
		return -errno;
	return ptrace(PTRACE_POKEUSER, loaded_tid, DEBUG_REG(7), addr ? DR7_ENABLE_0 : 0) ? -errno :
											    0;
}

const struct trace_cpu *trace_cpu__probe(void)
{
	static const struct trace_cpu x86 = {
		.state = &thread,
		.state_size = sizeof(thread),
		.load = load,
		.ip = ip,
		.get_call = get_call,
		.set_call = set_call,
		.interpreter = interpreter,
		.vector_state = vector_state,
		.get_register = get_register,
		.classify = x86_64_classify,
		.resists_stepping = resists_stepping,
		.break_at = break_at,
	};

	x86_cpu_probe(&cpu);
	return &x86;
}
