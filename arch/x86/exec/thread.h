/* SPDX-License-Identifier: GPL-2.0 */
/* An interpreted x86-64 thread. */
#ifndef BRTYPE_ARCH_X86_EXEC_THREAD_H
#define BRTYPE_ARCH_X86_EXEC_THREAD_H

#include "arch/x86/decode.h"
#include "arch/x86/exec/cpu.h"
#include "arch/x86/exec/fpu_state.h"
#include "arch/x86/lookahead.h"
#include "lib/thread.h"

/* In the order of their encoding. R8 to R15 follow. */
enum x86_gpr {
	X86_RAX,
	X86_RCX,
	X86_RDX,
	X86_RBX,
	X86_RSP,
	X86_RBP,
	X86_RSI,
	X86_RDI,
	X86_NR_GPRS = 16,
};

struct x86_regs {
	u64 flags;
	u64 gpr[X86_NR_GPRS];
	u64 ip;
	u64 fs_base;
	u64 gs_base;
};

struct x86_op;
struct x86_thread;

typedef void x86_exec_fn(struct x86_thread *t, const struct x86_op *op);

/**
 * struct x86_op - an instruction that is decoded and bound to its model
 * @imm: its immediate
 * @disp: its displacement, scaled
 * @insn: its fields
 * @form: its line of the tables
 * @size: operand size in bytes
 * @src_size: the same for the source operand
 * @dst: where the destination is: see op.h
 * @src: where the source is
 * @disp_scale: what EVEX multiplies the displacement by
 * @shortcut: for sse.c: what it does there, or 0
 * @rm_kind: likewise, its r/m operand
 */
struct x86_op {
	s64 imm;
	s32 disp;
	struct x86_insn insn;
	const struct x86_form *form;
	u8 size;
	u8 src_size;
	u8 dst;
	u8 src;
	u8 disp_scale;
	u8 shortcut;
	u8 rm_kind;
};

/**
 * struct x86_trace_cache - the decoded code in brt_thread.cache, which trace.h describes
 * @links: to the traces, by a hash of their address. They fill the end of the cache.
 * @hash_shift: 64 less the bits of that hash
 * @epoch: grows whenever code may have changed
 * @newest: the one trace that can still grow
 * @recent: links to the last two that were compared, the older first
 * @returns: for the latest calls, the link to the code that follows, or NULL
 * @nr_calls: calls less returns, as an index into that ring
 */
struct x86_trace_cache {
	u32 *links;
	unsigned int hash_shift;
	u32 epoch;
	struct x86_trace *newest;
	u32 recent[2];
	u32 *returns[16];
	unsigned int nr_calls;
};

/**
 * struct x86_thread - the state of one look-ahead
 * @regs: the general registers; the ip is that of the next instruction
 * @zero: the value of X86_TERM_NONE
 * @one: the count of a shift by 1
 * @imm: the current instruction's immediate, so that it reads like a register
 * @sink: takes the result of a nop
 * @disp: its displacement
 * @lazy_flags: what the status flags follow from, while @undefined has FLAGS_LAZY
 * @undefined: the flags that the manual leaves undefined at this point
 * @taken: the current instruction has branched
 * @stack: in the kernel, the bits of the stack pointer under @stack_mask; both are 0 elsewhere
 * @stack_mask: see @stack
 * @cpu: the CPU
 * @cache: the one part that outlasts a look-ahead
 * @base: the CPU-neutral part
 * @fpu: the vector and floating-point registers
 * @saved: for xrstor
 */
struct x86_thread {
	struct x86_regs regs;
	u64 zero;
	u64 one;
	u64 imm;
	u64 sink;
	u64 disp;
	struct {
		u64 result;
		u64 carries;
		u8 spare;
	} lazy_flags;
	u32 undefined;
	bool taken;
	u64 stack;
	u64 stack_mask;
	const struct x86_cpu *cpu;
	struct x86_trace_cache cache;
	struct brt_thread base;
	struct x86_fpu fpu;
	struct x86_saved_fpu saved;
} __aligned(BRT_WORKSPACE_ALIGN);

/**
 * x86_thread_init() - prepare a thread for brt_thread_run(&thread->base, ...)
 * @thread: zeroed before its first use; it may be used again for any other thread
 * @cpu: from x86_cpu_probe()
 * @regs: the user registers of a thread whose mode has a model
 * @reader: the host's
 */
void x86_thread_init(struct x86_thread *thread, const struct x86_cpu *cpu,
		     const struct x86_regs *regs, struct brt_reader *reader);

#endif /* BRTYPE_ARCH_X86_EXEC_THREAD_H */
