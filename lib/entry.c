// SPDX-License-Identifier: GPL-2.0
#include "lib/entry.h"

static bool can_lead_to(const struct brt_insn *insn, const struct brt_entry *entry)
{
	if (!entry->to)
		return true;
	if (insn->direct)
		return insn->target == entry->to;
	if (entry->from_kernel == entry->to_kernel)
		return true;
	if (entry->to_kernel)
		return insn->type == PERF_BR_SYSCALL;
	return insn->type == PERF_BR_SYSRET || insn->type == PERF_BR_ERET;
}

void brt_decode_entry(struct brt_entry *entry, const struct brt_code *code)
{
	struct brt_insn insn;

	if (!code->classify(code->bytes, code->size, entry->from, &insn) &&
	    can_lead_to(&insn, entry))
		entry->type = insn.type;
}
