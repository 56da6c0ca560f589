/* SPDX-License-Identifier: GPL-2.0 */
/* An interpreted A64 thread. */
#ifndef BRTYPE_ARCH_ARM64_EXEC_THREAD_H
#define BRTYPE_ARCH_ARM64_EXEC_THREAD_H

#include "arch/arm64/classify.h"
#include "arch/arm64/exec/cpu.h"
#include "arch/arm64/lookahead.h"
#include "lib/thread.h"

#define ARM64_FP	    29
#define ARM64_LR	    30
#define ARM64_NR_PREDICATES 16
#define ARM64_VEC_SIZE	    16U
#define ARM64_SVE_MAX_SIZE  256

struct arm64_regs {
	u64 x[ARM64_NR_REGS];
	u64 pc;
	u64 pstate;
	u64 tpidr;
};

/**
 * struct arm64_sve - what SVE adds to the registers, as far as this look-ahead has written it
 * @known_p: a bit for each predicate that is in @p
 * @known_z: a bit for each vector whose upper part is known
 * @wide_z: of those, the ones that are in @z; the others' upper parts are zero
 * @p: Each predicate's number of active bytes, which are its first ones.
 * @z: whole vectors
 */
struct arm64_sve {
	u32 known_p;
	u32 known_z;
	u32 wide_z;
	u16 p[ARM64_NR_PREDICATES];
	u8 z[ARM64_NR_REGS][ARM64_SVE_MAX_SIZE];
};

/**
 * struct arm64_hidden - the registers, mostly signed pointers, that this look-ahead could not compute
 * @regs: a bit for each register that holds a pointer without its signature
 * @whole: of those, the registers of which nothing at all is known
 */
struct arm64_hidden {
	u32 regs;
	u32 whole;
};

/**
 * struct arm64_op - an instruction that is bound to its model
 * @form: the model
 * @word: the instruction, which alone decides the rest
 * @offset: from a direct branch to its target
 * @rd: bits 4:0, which loads and stores call Rt
 * @rn: bits 9:5
 * @ra: bits 14:10, which pairs call Rt2
 * @rm: bits 20:16, which atomics call Rs
 * @size: of the operands or their elements in bytes, as the form's sizing says
 * @len: how many bytes of a vector register take part
 * @type: PERF_BR_*
 * @tries: how many forms were passed over
 * @work: what it costs to run, unless its model charges more
 */
struct arm64_op {
	const struct arm64_form *form;
	u32 word;
	s32 offset;
	u8 rd;
	u8 rn;
	u8 ra;
	u8 rm;
	u8 size;
	u8 len;
	u8 type;
	u8 tries;
	u16 work;
};

/**
 * struct arm64_op_cache - the decoded code in brt_thread.cache
 * @ops: by a hash of their word, so they are right at any address and in any thread
 * @bound: a bit for each of them that is in use
 * @hash_shift: 32 less the bits of that hash
 */
struct arm64_op_cache {
	struct arm64_op *ops;
	u64 *bound;
	unsigned int hash_shift;
};

/**
 * struct arm64_thread - the state of one look-ahead
 * @regs: the general registers; the pc is that of the next instruction
 * @nzcv: the condition flags, in bits 3:0, or FLAGS_UNKNOWN
 * @btype: PSTATE.BTYPE, the kind of indirect branch that has just been taken
 * @taken: the current instruction has branched
 * @in_block: the stages of a copy or fill are being run
 * @has_vectors: @vectors has been read
 * @kernel_regs: as in struct arm64_user_regs
 * @cpu: the CPU
 * @code: the block that the pc was last in
 * @vectors: the vector and floating-point registers
 * @hidden: see pauth.c
 * @sve: see sve.c
 * @cache: the one part that outlasts a look-ahead
 * @base: the CPU-neutral part
 */
struct arm64_thread {
	struct arm64_regs regs;
	u8 nzcv;
	u8 btype;
	bool taken;
	bool in_block;
	bool has_vectors;
	u64 kernel_regs[ARM64_NR_KERNEL_REGS];
	const struct arm64_cpu *cpu;
	struct brt_block *code;
	struct arm64_vector_state vectors;
	struct arm64_hidden hidden;
	struct arm64_sve sve;
	struct arm64_op_cache cache;
	struct brt_thread base;
} __aligned(BRT_WORKSPACE_ALIGN);

/**
 * arm64_thread_init() - prepare a thread for brt_thread_run(&thread->base, ...)
 * @thread: zeroed before its first use; it may be used again for any other thread
 * @cpu: from arm64_cpu_probe()
 * @regs: the user registers of a thread whose mode has a model
 * @reader: the host's
 */
void arm64_thread_init(struct arm64_thread *thread, const struct arm64_cpu *cpu,
		       const struct arm64_regs *regs, struct brt_reader *reader);

/* The bits of a pointer that its signature takes. In the kernel, the top byte is no tag. */
static inline u64 arm64_signature(const struct arm64_thread *t)
{
	return t->cpu->signature |
	       (t->cpu->signature && t->base.priv == PERF_BR_PRIV_KERNEL ? GENMASK_ULL(63, 56) : 0);
}

/* The bits of a general register that the last look-ahead does not know. */
static inline u64 arm64_hidden_bits(const struct arm64_thread *thread, unsigned int reg)
{
	if (!(thread->hidden.regs >> reg & 1))
		return 0;
	return thread->hidden.whole >> reg & 1 ? ~0ULL : arm64_signature(thread);
}

#endif /* BRTYPE_ARCH_ARM64_EXEC_THREAD_H */
