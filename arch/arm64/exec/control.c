// SPDX-License-Identifier: GPL-2.0
/* Branches, hints, system registers, and the instructions that end a stack for a known reason. */
#include "arch/arm64/exec/fpu.h"
#include "arch/arm64/exec/memory.h"
#include "lib/shadow_stack.h"

#define ZERO_LINE_WORK 40

#define PSTATE_DAIF_SHIFT 6
#define PSTATE_DAIF	  (15ULL << PSTATE_DAIF_SHIFT)

#define DCZID_LOG_WORDS	 0x0f
#define DCZID_PROHIBITED 0x10

static void jump_relative_if(struct arm64_thread *t, const struct arm64_op *op, bool taken)
{
	if (taken)
		t->regs.pc = t->base.ip + op->offset;
	t->taken = taken;
}

static void jump(struct arm64_thread *t, const struct arm64_op *op)
{
	jump_relative_if(t, op, true);
}

static void save_return_address(struct arm64_thread *t)
{
	arm64_set(t, ARM64_LR, 8, t->regs.pc);
	brt_shadow_stack_push(&t->base, t->regs.pc);
}

static void call(struct arm64_thread *t, const struct arm64_op *op)
{
	save_return_address(t);
	jump(t, op);
}

static void jump_if(struct arm64_thread *t, const struct arm64_op *op)
{
	jump_relative_if(t, op, arm64_condition(t, arm64_field(op, 3, 0)));
}

static void jump_on_zero(struct arm64_thread *t, const struct arm64_op *op)
{
	jump_relative_if(t, op, !!arm64_get(t, op->rd, op->size) == arm64_bit(op, 24));
}

static void jump_on_bit(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int bit = arm64_bit(op, 31) << 5 | arm64_field(op, 23, 19);

	jump_relative_if(t, op, (arm64_get(t, op->rd, 8) >> bit & 1) == arm64_bit(op, 24));
}

static void ret(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_jump(t, arm64_get(t, op->rn, 8));
	brt_shadow_stack_pop(&t->base, t->regs.pc);
}

/*
 * From a page that is not guarded, any jump counts as a veneer's. Assuming the
 * stricter kind can only end a stack early.
 */
static void jump_indirect(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_jump(t, arm64_get(t, op->rn, 8));
	t->btype = op->rn == 16 || op->rn == 17 ? ARM64_BTYPE_VENEER : ARM64_BTYPE_JUMP;
}

static void call_indirect(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 target = arm64_get(t, op->rn, 8);

	save_return_address(t);
	arm64_jump(t, target);
	t->btype = ARM64_BTYPE_CALL;
}

static void read_thread_pointer(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_set(t, op->rd, 8, t->regs.tpidr);
}

static void write_thread_pointer(struct arm64_thread *t, const struct arm64_op *op)
{
	t->regs.tpidr = arm64_get(t, op->rd, 8);
}

static void read_flags(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_set(t, op->rd, 8, (u64)arm64_flags(t) << ARM64_NZCV_SHIFT);
}

static void write_flags(struct arm64_thread *t, const struct arm64_op *op)
{
	t->nzcv = arm64_get(t, op->rd, 4) >> ARM64_NZCV_SHIFT;
}

static void read_kernel_reg(struct arm64_thread *t, const struct arm64_op *op)
{
	if (brt_require_kernel(&t->base))
		arm64_set(t, op->rd, 8, t->kernel_regs[op->form->arg]);
}

static void move_interrupt_masks(struct arm64_thread *t, const struct arm64_op *op)
{
	if (!brt_require_kernel(&t->base))
		return;
	if (arm64_bit(op, 21))
		arm64_set(t, op->rd, 8, t->regs.pstate & PSTATE_DAIF);
	else
		t->regs.pstate =
			(t->regs.pstate & ~PSTATE_DAIF) | (arm64_get(t, op->rd, 8) & PSTATE_DAIF);
}

static void change_interrupt_masks(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 masks = (u64)arm64_field(op, 11, 8) << PSTATE_DAIF_SHIFT;

	if (brt_require_kernel(&t->base))
		t->regs.pstate =
			arm64_bit(op, 5) ? t->regs.pstate & ~masks : t->regs.pstate | masks;
}

/* The kernel sets PAN so that a wrong access faults, and makes none. */
static void set_access_mode(struct arm64_thread *t, const struct arm64_op *op)
{
	brt_require_kernel(&t->base);
}

static void spin_hint(struct arm64_thread *t, const struct arm64_op *op)
{
	brt_spin(&t->base);
}

/* CNTVCT_EL0, and CNTVCTSS_EL0 which needs no barrier */
static void read_counter(struct arm64_thread *t, const struct arm64_op *op)
{
	if (arm64_bit(op, 7) && !t->cpu->ecv)
		brt_end(&t->base, BRT_STOP_VOLATILE);
	else
		arm64_set(t, op->rd, 8, brt_read_clock(&t->base, t->base.ip).count);
}

static void read_frequency(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_set(t, op->rd, 8, brt_read_clock(&t->base, t->base.ip).frequency);
}

static u32 *float_register(struct arm64_thread *t, const struct arm64_op *op)
{
	return arm64_bit(op, 5) ? &arm64_vectors(t)->fpsr : &arm64_vectors(t)->fpcr;
}

static void read_float_register(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_set(t, op->rd, 8, *float_register(t, op));
}

/* Whether the other bits keep what is written depends on the CPU. */
static void write_float_register(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 writable = arm64_bit(op, 5) ? ARM64_FPSR_MODELLED : ARM64_FPCR_MODELLED;
	u64 value = arm64_get(t, op->rd, 8);
	u32 *reg = float_register(t, op);

	if ((value ^ *reg) & ~writable)
		brt_end(&t->base, BRT_STOP_MODE);
	*reg = value;
}

static void read_dczid(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_set(t, op->rd, 8, t->cpu->dczid);
}

static void zero_block(struct arm64_thread *t, const struct arm64_op *op)
{
	static const u8 zeros[BRT_LINE_SIZE];
	unsigned int size = 4 << (t->cpu->dczid & DCZID_LOG_WORDS), done;
	u64 addr = arm64_get(t, op->rd, 8) & -(u64)size;

	if (t->cpu->dczid & DCZID_PROHIBITED)
		brt_end(&t->base, BRT_STOP_EXCEPTION);
	for (done = 0; done < size && brt_charge(&t->base, ZERO_LINE_WORK); done += sizeof(zeros))
		arm64_write(t, addr + done, zeros, min(size, BRT_LINE_SIZE));
}

void arm64_no_effect(struct arm64_thread *t, const struct arm64_op *op)
{
}

void arm64_end_stack(struct arm64_thread *t, const struct arm64_op *op)
{
	brt_end(&t->base, op->form->arg);
}

const struct arm64_form arm64_control_forms[] = {
	FORM(0xff000010, 0x54000000, jump_if),
	FORM(0x7e000000, 0x34000000, jump_on_zero), /* cbz, cbnz */
	FORM(0x7e000000, 0x36000000, jump_on_bit), /* tbz, tbnz */
	FORM(0xfc000000, 0x14000000, jump),
	FORM(0xfc000000, 0x94000000, call),
	FORM(0xfffffc1f, 0xd65f0000, ret),
	FORM(0xfffffc1f, 0xd63f0000, call_indirect),
	FORM(0xfffffc1f, 0xd61f0000, jump_indirect),

	/* Hints that are not listed may have a meaning on a later CPU. */
	FORM(0xffffffff, 0xd503201f, arm64_no_effect), /* nop */
	FORM(0xffffffff, 0xd503203f, spin_hint), /* yield */
	FORM(0xffffffdf, 0xd503209f, arm64_no_effect), /* sev, sevl */
	FORM(0xffffffff, 0xd503229f, arm64_no_effect), /* csdb */
	FORM(0xffffff3f, 0xd503241f, arm64_no_effect), /* bti */
	FORM(0xfffff0ff, 0xd503305f, arm64_no_effect), /* clrex */
	FORM(0xfffff0df, 0xd503309f, arm64_no_effect), /* dsb, dmb */
	FORM(0xfffff0ff, 0xd50330df, arm64_no_effect), /* isb */
	FORM(0xffffffff, 0xd50330ff, arm64_no_effect, .hwcap = HWCAP_SB),

	FORM(0xffffffe0, 0xd53bd040, read_thread_pointer),
	FORM(0xffffffe0, 0xd51bd040, write_thread_pointer),
	FORM(0xffffffe0, 0xd53b4200, read_flags),
	FORM(0xffffffe0, 0xd51b4200, write_flags),
	FORM(0xffffffc0, 0xd53b4400, read_float_register), /* fpcr, fpsr */
	FORM(0xffffffc0, 0xd51b4400, write_float_register),
	FORM(0xffffffe0, 0xd53b00e0, read_dczid),
	FORM(0xffffffe0, 0xd50b7420, zero_block), /* dc zva */
	FORM(0xffffff60, 0xd53be040, read_counter, .arg = BRT_STOP_VOLATILE, .flags = READS_CLOCK),
	FORM(0xffffffe0, 0xd53be000, read_frequency, .arg = BRT_STOP_VOLATILE,
	     .flags = READS_CLOCK),

	FORM(0xffffffe0, 0xd5384100, read_kernel_reg, .arg = ARM64_SP_EL0, .flags = KERNEL_ONLY),
	FORM(0xffffffe0, 0xd538d080, read_kernel_reg, .arg = ARM64_PERCPU, .flags = KERNEL_ONLY),
	FORM(0xffffffe0, 0xd53cd040, read_kernel_reg, .arg = ARM64_PERCPU, .flags = KERNEL_ONLY),
	FORM(0xffffffe0, 0xd5382040, read_kernel_reg, .arg = ARM64_TCR_EL1, .flags = KERNEL_ONLY),
	FORM(0xffdfffe0, 0xd51b4220, move_interrupt_masks, .flags = KERNEL_ONLY), /* daif */
	FORM(0xfffff0df, 0xd50340df, change_interrupt_masks, .flags = KERNEL_ONLY),
	FORM(0xfffffeff, 0xd500409f, set_access_mode, .flags = KERNEL_ONLY), /* pan */

	STOP_FORM(0xffe0001f, 0xd4000001, BRT_STOP_SYSCALL),
	STOP_FORM(0xffe0001f, 0xd4200000, BRT_STOP_EXCEPTION), /* brk */
	STOP_FORM(0xffff0000, 0x00000000, BRT_STOP_EXCEPTION), /* udf */
	STOP_FORM(0xffffffdf, 0xd503205f, BRT_STOP_VOLATILE), /* wfe, wfi */
	STOP_FORM(0xfffff000, 0xd53be000, BRT_STOP_VOLATILE), /* the other timers */
	STOP_FORM(0xffffffc0, 0xd53b2400, BRT_STOP_VOLATILE), /* rndr, rndrrs */
	STOP_FORM(0xfffff000, 0xd5380000, BRT_STOP_VOLATILE), /* the ID registers */
	STOP_FORM(0xffffffe0, 0xd53b0020, BRT_STOP_VOLATILE), /* ctr_el0 */
	{},
};
