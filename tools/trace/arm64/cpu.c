// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <asm/hwcap.h>
#include <asm/ptrace.h>

#include "arch/arm64/exec/thread.h"
#include "lib/lanes.h"
#include "tools/trace/arm64/guard.h"
#include "tools/trace/cpu.h"
#include "tools/trace/proc.h"

/* glibc 2.36 has none for the registers of SME's streaming mode. */
#define REGSET_STREAMING 0x40b

#define INSN_SVC    0xd4000001
#define CALL_NR_REG 8
#define A32_PC	    15

static pid_t loaded_tid;
static union {
	struct user_pt_regs a64;
	u32 a32[A32_PC + 1];
} user;
static bool is_a64;
static struct arm64_cpu cpu;
static struct arm64_thread thread;

/* Return the size that was read, or 0. */
static size_t get_regset(long regset, void *buf, size_t size)
{
	struct iovec iov = { buf, size };

	return ptrace(PTRACE_GETREGSET, loaded_tid, regset, &iov) ? 0 : iov.iov_len;
}

static int load(pid_t tid)
{
	size_t size;

	loaded_tid = tid;
	size = get_regset(NT_PRSTATUS, &user, sizeof(user));
	is_a64 = size == sizeof(user.a64);
	return size ? 0 : -errno;
}

static u64 ip(void)
{
	return is_a64 ? user.a64.pc : user.a32[A32_PC];
}

/*
 * A call's result overwrites its first argument. The kernel keeps a copy, but
 * shows it only for a seccomp stop, which it tells by the stop's siginfo. So the
 * stop is labelled as one for a moment.
 */
static bool read_first_argument(u64 *value)
{
	siginfo_t real,
		seccomp = { .si_signo = SIGTRAP, .si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8 };
	struct __ptrace_syscall_info info = {};

	if (ptrace(PTRACE_GETSIGINFO, loaded_tid, NULL, &real) ||
	    ptrace(PTRACE_SETSIGINFO, loaded_tid, NULL, &seccomp))
		return false;
	ptrace(PTRACE_GET_SYSCALL_INFO, loaded_tid, sizeof(info), &info);
	ptrace(PTRACE_SETSIGINFO, loaded_tid, NULL, &real);
	*value = info.seccomp.args[0];
	return info.op == PTRACE_SYSCALL_INFO_SECCOMP;
}

/* The words before and at the pc, or 0 where there is none. */
static void read_code(u32 words[2])
{
	unsigned int i;

	if (!proc__read_memory(loaded_tid, ip() - ARM64_INSN_LEN, words, 2 * ARM64_INSN_LEN))
		return;
	for (i = 0; i < 2; i++)
		if (proc__read_memory(loaded_tid, ip() - ARM64_INSN_LEN * (1 - i), &words[i],
				      ARM64_INSN_LEN))
			words[i] = 0;
}

/* By the time of a stop, the kernel has moved the pc back to a call that it means to repeat. */
static bool get_call(struct trace_call *call)
{
	u32 words[2];

	if (!is_a64)
		return false;
	read_code(words);
	call->nr = (s32)user.a64.regs[CALL_NR_REG];
	memcpy(call->args, user.a64.regs, sizeof(call->args));
	if (words[0] == INSN_SVC) {
		call->ip = ip();
		call->result = user.a64.regs[0];
		return read_first_argument(&call->args[0]);
	}
	call->ip = ip() + ARM64_INSN_LEN;
	call->result = -ERESTARTNOHAND;
	return words[1] == INSN_SVC;
}

static int set_call(const struct trace_call *call)
{
	struct iovec iov = { &user, sizeof(user) };

	memcpy(user.a64.regs, call->args, sizeof(call->args));
	user.a64.regs[CALL_NR_REG] = call->nr;
	user.a64.pc = call->ip;
	if (call->result == -ERESTARTNOHAND)
		user.a64.pc -= ARM64_INSN_LEN;
	else
		user.a64.regs[0] = call->result;
	return ptrace(PTRACE_SETREGSET, loaded_tid, (long)NT_PRSTATUS, &iov) ? -errno : 0;
}

static bool faults_on_wrong_tags(void)
{
	u64 control = 0;

	if (getauxval(AT_HWCAP2) & HWCAP2_MTE)
		get_regset(NT_ARM_TAGGED_ADDR_CTRL, &control, sizeof(control));
	return control & PR_MTE_TCF_SYNC;
}

static struct brt_thread *interpreter(struct brt_reader *reader)
{
	struct arm64_regs regs = {
		.x[ARM64_SP] = user.a64.sp,
		.pc = user.a64.pc,
		.pstate = user.a64.pstate,
	};

	if (!is_a64 || faults_on_wrong_tags() ||
	    !get_regset(NT_ARM_TLS, &regs.tpidr, sizeof(regs.tpidr)))
		return NULL;
	memcpy(regs.x, user.a64.regs, sizeof(user.a64.regs));
	reader->is_guarded = guard__is_set;
	arm64_thread_init(&thread, &cpu, &regs, reader);
	return &thread.base;
}

static bool is_streaming(void)
{
	struct user_sve_header header = {};

	if (getauxval(AT_HWCAP2) & HWCAP2_SME)
		get_regset(REGSET_STREAMING, &header, sizeof(header));
	return (header.flags & SVE_PT_REGS_MASK) == SVE_PT_REGS_SVE;
}

static const void *vector_state(struct brt_reader *reader)
{
	static struct arm64_vector_state state;
	struct user_sve_header header = {};

	if (is_streaming() ||
	    !get_regset(NT_PRFPREG, &state, offsetof(struct arm64_vector_state, sve_size)))
		return NULL;
	if (getauxval(AT_HWCAP) & HWCAP_SVE)
		get_regset(NT_ARM_SVE, &header, sizeof(header));
	state.sve_size = header.vl;
	return &state;
}

static bool get_register(unsigned int index, struct trace_register *reg)
{
	static char name[8];

	if (index >= ARM64_NR_REGS)
		return false;
	snprintf(name, sizeof(name), "x%u", index);
	reg->name = index == ARM64_SP ? "sp" : name;
	reg->real = index == ARM64_SP ? user.a64.sp : user.a64.regs[index];
	reg->computed =
		brt_select_bits(arm64_hidden_bits(&thread, index), reg->real, thread.regs.x[index]);
	return true;
}

static bool is_hidden(u64 addr)
{
	return arm64_byte_is_hidden(&thread, addr);
}

const struct trace_cpu *trace_cpu__probe(void)
{
	static const struct trace_cpu arm64 = {
		.state = &thread,
		.state_size = sizeof(thread),
		.load = load,
		.ip = ip,
		.get_call = get_call,
		.set_call = set_call,
		.forgets_calls = true,
		.interpreter = interpreter,
		.vector_state = vector_state,
		.get_register = get_register,
		.is_hidden = is_hidden,
		.classify = arm64_classify,
	};

	arm64_cpu_probe(&cpu, getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
	return &arm64;
}
