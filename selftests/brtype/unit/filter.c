// SPDX-License-Identifier: GPL-2.0
/* Each -j word selects exactly its types, and each ABI bit is honoured or refused. */
#include <stdio.h>
#include <string.h>

#include "lib/filter.h"
#include "lib/names.h"
#include "tools/base/ktap.h"

#define U   PERF_SAMPLE_BRANCH_USER
#define K   PERF_SAMPLE_BRANCH_KERNEL
#define HV  PERF_SAMPLE_BRANCH_HV
#define ANY PERF_SAMPLE_BRANCH_ANY

static const struct {
	const char *word;
	u64 request;
	const char *types;
} selections[] = {
	{ "any", ANY,
	  "UNKNOWN COND UNCOND IND CALL IND_CALL RET SYSCALL SYSRET COND_CALL COND_RET ERET IRQ SERROR NO_TX EXTEND_ABI " },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL, "CALL IND_CALL SYSCALL COND_CALL IRQ " },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN, "RET SYSRET COND_RET ERET " },
	{ "call", PERF_SAMPLE_BRANCH_CALL, "CALL " },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL, "IND_CALL " },
	{ "cond", PERF_SAMPLE_BRANCH_COND, "COND COND_CALL COND_RET " },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP, "IND " },
	{ "call,ind_jmp", PERF_SAMPLE_BRANCH_CALL | PERF_SAMPLE_BRANCH_IND_JUMP, "IND CALL " },
};

static const struct {
	const char *words;
	u64 request;
	int err;
} requests[] = {
	{ "any,u,k,hv", ANY | U | K | HV, 0 },
	{ "any,k", ANY | K, -EOPNOTSUPP },
	{ "any,hv", ANY | HV, -EOPNOTSUPP },
	{ "u,save_type", U | PERF_SAMPLE_BRANCH_TYPE_SAVE, -EINVAL },
	{ "any,u,abort_tx", ANY | U | PERF_SAMPLE_BRANCH_ABORT_TX, -EOPNOTSUPP },
	{ "any,u,in_tx", ANY | U | PERF_SAMPLE_BRANCH_IN_TX, -EOPNOTSUPP },
	{ "any,u,no_tx", ANY | U | PERF_SAMPLE_BRANCH_NO_TX, -EOPNOTSUPP },
	{ "stack,u", U | PERF_SAMPLE_BRANCH_CALL_STACK, -EOPNOTSUPP },
	{ "any,u,counter", ANY | U | PERF_SAMPLE_BRANCH_COUNTERS, -EOPNOTSUPP },
	{ "any,u,no_flags", ANY | U | PERF_SAMPLE_BRANCH_NO_FLAGS, 0 },
	{ "any,u,no_cycles", ANY | U | PERF_SAMPLE_BRANCH_NO_CYCLES, 0 },
	{ "any,u,hw_index", ANY | U | PERF_SAMPLE_BRANCH_HW_INDEX, 0 },
	{ "any,u,priv", ANY | U | PERF_SAMPLE_BRANCH_PRIV_SAVE, 0 },
	{ "an undefined bit", ANY | U | BIT_ULL(40), -EINVAL },
};

static bool selects(u64 request, const char *expected)
{
	struct brt_filter filter;
	char types[256] = "";
	int len = 0;

	if (brt_filter_init(&filter, request | U, U))
		return false;
	for (unsigned int type = 0; type < PERF_BR_MAX; type++)
		if (brt_filter_keeps(&filter, type, PERF_BR_PRIV_USER))
			len += sprintf(types + len, "%s ", brt_type_name(type));
	return !strcmp(types, expected);
}

static bool keeps_level(u64 request, u64 visible, unsigned int priv)
{
	struct brt_filter filter;

	return !brt_filter_init(&filter, ANY | request, visible) &&
	       brt_filter_keeps(&filter, PERF_BR_COND, priv);
}

int main(void)
{
	struct brt_filter filter;

	ktap_begin(ARRAY_SIZE(selections) + ARRAY_SIZE(requests) + 2);
	for (size_t i = 0; i < ARRAY_SIZE(selections); i++)
		ktap_result(selects(selections[i].request, selections[i].types),
			    "%s selects its types", selections[i].word);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		ktap_result(brt_filter_init(&filter, requests[i].request, U) == requests[i].err,
			    "%s gives %d", requests[i].words, requests[i].err);
	ktap_result(keeps_level(U | K, U, PERF_BR_PRIV_USER) &&
			    !keeps_level(U | K, U, PERF_BR_PRIV_KERNEL),
		    "k adds nothing where the source sees user space only");
	ktap_result(keeps_level(K, U | K, PERF_BR_PRIV_KERNEL) &&
			    !keeps_level(K, U | K, PERF_BR_PRIV_USER),
		    "k selects kernel targets where the source sees them");
	return ktap_end();
}
