// SPDX-License-Identifier: GPL-2.0
/* Branches, flag control, hints, and the instructions that end a stack for a known reason. */
#include "arch/x86/exec/flags.h"
#include "lib/shadow_stack.h"

#define LOW_FLAGS	(FLAG_SF | FLAG_ZF | FLAG_AF | FLAG_PF | FLAG_CF)
#define FLAG_ALWAYS_SET 0x2
#define PLACE_AH	(X86_PLACE(X86_RAX) + 1)

static void jump_relative_if(struct x86_thread *t, bool taken)
{
	t->regs.ip += t->imm & -(u64)taken;
	t->taken = taken;
}

static void jump_to(struct x86_thread *t, u64 target)
{
	t->regs.ip = target;
	t->taken = true;
}

static void jump_if(struct x86_thread *t, const struct x86_op *op)
{
	jump_relative_if(t, x86_condition(t, op->insn.opcode));
}

static void jump(struct x86_thread *t, const struct x86_op *op)
{
	jump_relative_if(t, true);
}

static void jump_indirect(struct x86_thread *t, const struct x86_op *op)
{
	jump_to(t, x86_src(t, op));
}

static void call(struct x86_thread *t, const struct x86_op *op)
{
	x86_push(t, t->regs.ip);
	/* A call to the next instruction only fetches the ip, and never returns. */
	if (t->imm)
		brt_shadow_stack_push(&t->base, t->regs.ip);
	jump_relative_if(t, true);
}

static void call_indirect(struct x86_thread *t, const struct x86_op *op)
{
	u64 target = x86_src(t, op);

	x86_push(t, t->regs.ip);
	brt_shadow_stack_push(&t->base, t->regs.ip);
	jump_to(t, target);
}

static void ret(struct x86_thread *t, const struct x86_op *op)
{
	jump_to(t, x86_pop(t));
	brt_shadow_stack_pop(&t->base, t->regs.ip);
	t->regs.gpr[X86_RSP] += (u16)t->imm;
}

static void jump_if_count_zero(struct x86_thread *t, const struct x86_op *op)
{
	jump_relative_if(t, !x86_get_reg(t, X86_RCX, op->insn.flags & X86_INSN_ADDRSIZE ? 4 : 8));
}

static void loop(struct x86_thread *t, const struct x86_op *op)
{
	jump_relative_if(t, --t->regs.gpr[X86_RCX]);
}

/* loopne and loope */
static void loop_while(struct x86_thread *t, const struct x86_op *op)
{
	bool holds = !!x86_need_flags(t, FLAG_ZF) == (op->insn.opcode & 1);

	jump_relative_if(t, --t->regs.gpr[X86_RCX] && holds);
}

/* clc and stc, cld and std */
static void set_flag(struct x86_thread *t, const struct x86_op *op)
{
	u32 flag = op->insn.opcode & 4 ? FLAG_DF : FLAG_CF;

	x86_change_flags(t, flag, x86_flag_if(op->insn.opcode & 1, flag), 0);
}

static void complement_carry(struct x86_thread *t, const struct x86_op *op)
{
	x86_settle_flags(t);
	t->regs.flags ^= FLAG_CF;
}

static void sahf(struct x86_thread *t, const struct x86_op *op)
{
	x86_change_flags(t, LOW_FLAGS, *x86_place(t, PLACE_AH), 0);
}

static void lahf(struct x86_thread *t, const struct x86_op *op)
{
	*x86_place(t, PLACE_AH) = x86_need_flags(t, LOW_FLAGS) | FLAG_ALWAYS_SET;
}

/* V8 does this in each remainder of doubles. The other flags that a user can set are modes. */
static void popf(struct x86_thread *t, const struct x86_op *op)
{
	u32 privileged = brt_in_kernel(&t->base) ? FLAG_IF | FLAG_AC : 0;
	u64 flags = x86_pop(t);

	if (flags & (FLAG_TF | FLAG_NT | FLAG_AC) & ~privileged)
		brt_end(&t->base, BRT_STOP_MODE);
	x86_change_flags(t, FLAGS_STATUS | FLAG_DF | privileged, flags, 0);
}

/* The kernel saves its flags only for IF and AC, so it does not matter that others are undefined. */
static void pushf(struct x86_thread *t, const struct x86_op *op)
{
	x86_settle_flags(t);
	if (brt_require_kernel(&t->base))
		x86_push(t, t->regs.flags & ~(u64)FLAG_RF);
}

/* cli and sti */
static void set_interrupt_flag(struct x86_thread *t, const struct x86_op *op)
{
	if (brt_require_kernel(&t->base))
		x86_change_flags(t, FLAG_IF, x86_flag_if(op->insn.opcode & 1, FLAG_IF), 0);
}

/* clac and stac, which the kernel has only on a CPU with SMAP */
static void set_access_flag(struct x86_thread *t, const struct x86_op *op)
{
	if (op->insn.rm / 2 != 1)
		brt_end(&t->base, BRT_STOP_UNMODELLED);
	if (brt_require_kernel(&t->base))
		x86_change_flags(t, FLAG_AC, x86_flag_if(op->insn.rm & 1, FLAG_AC), 0);
}

static void no_operation(struct x86_thread *t, const struct x86_op *op)
{
}

/* The unwinder asks this. Without a shadow stack it is a nop. */
static void read_shadow_stack_pointer(struct x86_thread *t, const struct x86_op *op)
{
	if (t->base.shadow_stack.pointer)
		x86_set_dst(t, op, t->base.shadow_stack.pointer);
}

/* With REX.B the opcode of pause is an exchange on some CPUs. */
static void spin_hint(struct x86_thread *t, const struct x86_op *op)
{
	if (op->insn.flags & X86_INSN_B)
		brt_end(&t->base, BRT_STOP_UNMODELLED);
	brt_spin(&t->base);
}

/* Beside the fences in 0f ae are other instructions that differ in ModRM.rm alone. */
static void fence(struct x86_thread *t, const struct x86_op *op)
{
	if (op->insn.rm)
		brt_end(&t->base, BRT_STOP_UNMODELLED);
}

/*
 * glibc's string functions ask this before they return. Whatever stopped the
 * thread has aborted any transaction, and xbegin has no model.
 */
static void xtest(struct x86_thread *t, const struct x86_op *op)
{
	if (op->insn.rm != 6)
		brt_end(&t->base, BRT_STOP_UNMODELLED);
	x86_set_flags(t, FLAG_ZF, 0);
}

static struct brt_clock read_clock(struct x86_thread *t, const struct x86_op *op)
{
	return brt_read_clock(&t->base, t->regs.ip - op->insn.len);
}

static void set_count(struct x86_thread *t, u64 count)
{
	t->regs.gpr[X86_RAX] = (u32)count;
	t->regs.gpr[X86_RDX] = count >> 32;
}

static void rdtsc(struct x86_thread *t, const struct x86_op *op)
{
	set_count(t, read_clock(t, op).count);
}

static void rdtscp(struct x86_thread *t, const struct x86_op *op)
{
	struct brt_clock clock;

	if (op->insn.rm != 1) {
		brt_end(&t->base, BRT_STOP_VOLATILE);
		return;
	}
	clock = read_clock(t, op);
	set_count(t, clock.count);
	t->regs.gpr[X86_RCX] = clock.cpu;
}

static void rdpid(struct x86_thread *t, const struct x86_op *op)
{
	x86_set_dst(t, op, read_clock(t, op).cpu);
}

/* The vDSO's way to the CPU's number, where there is no rdpid */
static void load_segment_limit(struct x86_thread *t, const struct x86_op *op)
{
	if ((u16)x86_src(t, op) != BRT_CPU_SEGMENT) {
		brt_end(&t->base, BRT_STOP_VOLATILE);
		return;
	}
	x86_set_dst(t, op, read_clock(t, op).cpu);
	x86_change_flags(t, FLAG_ZF, FLAG_ZF, 0);
}

static void end_stack(struct x86_thread *t, const struct x86_op *op)
{
	brt_end(&t->base, op->form->arg);
}

static void interrupt(struct x86_thread *t, const struct x86_op *op)
{
	brt_end(&t->base, (u8)t->imm == 0x80 ? BRT_STOP_SYSCALL : BRT_STOP_EXCEPTION);
}

/* Intel and AMD disagree on what 66 does to a near branch. */
#define NEAR (LEGACY | NO_16BIT)

const struct x86_form x86_control_forms[] = {
	FORM(0x070, NEAR, jump_if, .count = 16),
	FORM(0x180, NEAR, jump_if, .count = 16),
	FORM(0x0e9, NEAR, jump),
	FORM(0x0eb, NEAR, jump),
	FORM(0x0ff, NEAR | MEMBER(4), jump_indirect, NONE, RM, STACK_SIZED),
	FORM(0x0e8, NEAR, call),
	FORM(0x0ff, NEAR | MEMBER(2), call_indirect, NONE, RM, STACK_SIZED),
	FORM(0x0c2, NEAR, ret, .count = 2),
	FORM(0x0e0, NEAR | NO_ADDR32 | NO_REP, loop_while, .count = 2),
	FORM(0x0e2, NEAR | NO_ADDR32 | NO_REP, loop),
	FORM(0x0e3, NEAR, jump_if_count_zero),

	FORM(0x0f5, LEGACY, complement_carry),
	FORM(0x0f8, LEGACY, set_flag, .count = 2),
	FORM(0x0fc, LEGACY, set_flag, .count = 2),
	FORM(0x09e, LEGACY, sahf, .isa = X86_ISA_LAHF),
	FORM(0x09f, LEGACY, lahf, .isa = X86_ISA_LAHF),
	FORM(0x09d, LEGACY | NO_16BIT, popf),
	FORM(0x09c, LEGACY | NO_16BIT, pushf, .flags = KERNEL_ONLY),
	FORM(0x0fa, LEGACY, set_interrupt_flag, .flags = KERNEL_ONLY, .count = 2),
	FORM(0x101, LEGACY | NP | REG_ONLY | MEMBER(1), set_access_flag, .flags = KERNEL_ONLY),

	FORM(0x11f, LEGACY, no_operation),
	FORM(0x118, LEGACY, no_operation), /* prefetch */
	FORM(0x10d, LEGACY | NP | MEM_ONLY | MEMBERS(0x03), no_operation), /* prefetchw */
	FORM(0x11e, LEGACY | PF3 | REG_ONLY | MEMBER(7), no_operation), /* endbr64 */
	FORM(0x11e, LEGACY | PF3 | REG_ONLY | NO_16BIT | MEMBER(1), read_shadow_stack_pointer, RM),
	FORM(0x090, LEGACY | PF3, spin_hint),
	FORM(0x1ae, LEGACY | NP | REG_ONLY | MEMBERS(0xe0), fence),
	FORM(0x101, LEGACY | NP | REG_ONLY | MEMBER(2), xtest, .isa = X86_ISA_RTM),

	FORM(0x131, LEGACY, rdtsc),
	FORM(0x101, LEGACY | NP | REG_ONLY | MEMBER(7), rdtscp, .isa = X86_ISA_RDTSCP),
	FORM(0x1c7, LEGACY | PF3 | REG_ONLY | NO_16BIT | MEMBER(7), rdpid, RM,
	     .isa = X86_ISA_RDPID),
	FORM(0x103, LEGACY | NP | REG_ONLY, load_segment_limit, REG, RM),

	FORM(0x105, LEGACY, end_stack, .arg = BRT_STOP_SYSCALL),
	FORM(0x134, LEGACY, end_stack, .arg = BRT_STOP_SYSCALL),
	FORM(0x0cd, LEGACY, interrupt),
	FORM(0x0cc, LEGACY, end_stack, .arg = BRT_STOP_EXCEPTION), /* int3 */
	FORM(0x10b, LEGACY, end_stack, .arg = BRT_STOP_EXCEPTION), /* ud2 */
	FORM(0x133, LEGACY, end_stack, .arg = BRT_STOP_VOLATILE), /* rdpmc */
	FORM(0x1a2, LEGACY, end_stack, .arg = BRT_STOP_VOLATILE), /* cpuid */
	/* rdrand and rdseed */
	FORM(0x1c7, LEGACY | REG_ONLY | MEMBERS(0xc0), end_stack, .arg = BRT_STOP_VOLATILE),
	{},
};
