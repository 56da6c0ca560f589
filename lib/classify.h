/* SPDX-License-Identifier: GPL-2.0 */
/* What every CPU's classifier says of an instruction. */
#ifndef BRTYPE_LIB_CLASSIFY_H
#define BRTYPE_LIB_CLASSIFY_H

#include "lib/base.h"
#include "uapi/brtype.h"

/* No CPU has a longer instruction. */
#define BRT_INSN_MAX_LEN 15

/**
 * struct brt_insn - an instruction's effect on control flow
 * @target: where a @direct branch goes, otherwise 0
 * @len: length in bytes
 * @type: PERF_BR_*. It is PERF_BR_UNKNOWN for an instruction that is no
 *	branch, and for a branch that perf has no type for, such as int3.
 * @branch: the instruction can transfer control
 * @direct: the target is part of the instruction
 * @conditional: the branch can also fall through
 */
struct brt_insn {
	u64 target;
	u8 len;
	u8 type;
	bool branch;
	bool direct;
	bool conditional;
};

/**
 * typedef brt_classify_fn - classify one instruction; pure, and safe in any context
 * @code: the instruction's bytes, in memory order
 * @size: how many bytes may be read
 * @ip: the instruction's address
 * @insn: filled on success
 *
 * Return: 0, -ENODATA if the instruction goes on past @size, or -EILSEQ if
 * the bytes are no instruction.
 */
typedef int brt_classify_fn(const u8 *code, size_t size, u64 ip, struct brt_insn *insn);

#endif /* BRTYPE_LIB_CLASSIFY_H */
