/* SPDX-License-Identifier: GPL-2.0 */
/* The straight run of code from one entry's target to the next entry's source. */
#ifndef BRTYPE_TOOLS_SESSION_RANGE_H
#define BRTYPE_TOOLS_SESSION_RANGE_H

#include "tools/session/binary.h"

/* A longer range is not decoded, so that each costs a bounded time. */
#define RANGE_MAX_DECODED (64 << 10)

enum range_verdict {
	RANGE_POSSIBLE,
	RANGE_NO_CODE, /* it runs forward in one binary, and no more is known */
	RANGE_SPLIT,
	RANGE_BACKWARD,
	RANGE_OFF_BOUNDARY,
	RANGE_PASSES_BRANCH,
};

/* A stack of user branches has no entry for a trip into the kernel, which comes back. */
static inline bool range__can_pass(const struct brt_insn *insn, u64 ip)
{
	return !insn->branch || insn->conditional || insn->type == PERF_BR_SYSCALL ||
	       insn->type == PERF_BR_UNKNOWN || (insn->direct && insn->target == ip + insn->len);
}

/* @last is the start of the run's last instruction. */
enum range_verdict range__judge(struct place first, struct place last);

static inline bool range_verdict__is_possible(enum range_verdict verdict)
{
	return verdict == RANGE_POSSIBLE || verdict == RANGE_NO_CODE;
}

/* Why an impossible range is so */
const char *range_verdict__reason(enum range_verdict verdict);

#endif /* BRTYPE_TOOLS_SESSION_RANGE_H */
