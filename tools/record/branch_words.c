// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "lib/filter.h"
#include "tools/base/message.h"
#include "tools/record/branch_words.h"

#define LEVELS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL)

static const struct {
	const char *word;
	u64 bit;
} words[] = {
	{ "u", PERF_SAMPLE_BRANCH_USER },
	{ "k", PERF_SAMPLE_BRANCH_KERNEL },
	{ "hv", PERF_SAMPLE_BRANCH_HV },
	{ "any", PERF_SAMPLE_BRANCH_ANY },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL },
	{ "abort_tx", PERF_SAMPLE_BRANCH_ABORT_TX },
	{ "in_tx", PERF_SAMPLE_BRANCH_IN_TX },
	{ "no_tx", PERF_SAMPLE_BRANCH_NO_TX },
	{ "cond", PERF_SAMPLE_BRANCH_COND },
	{ "stack", PERF_SAMPLE_BRANCH_CALL_STACK },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP },
	{ "call", PERF_SAMPLE_BRANCH_CALL },
	{ "no_flags", PERF_SAMPLE_BRANCH_NO_FLAGS },
	{ "no_cycles", PERF_SAMPLE_BRANCH_NO_CYCLES },
	{ "save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE },
	{ "hw_index", PERF_SAMPLE_BRANCH_HW_INDEX },
	{ "priv", PERF_SAMPLE_BRANCH_PRIV_SAVE },
	{ "counter", PERF_SAMPLE_BRANCH_COUNTERS },
};

static u64 find_word(const char *word, size_t len)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(words); i++)
		if (strlen(words[i].word) == len && !strncasecmp(words[i].word, word, len))
			return words[i].bit;
	return 0;
}

int branch_words__parse(const char *list, u64 *request)
{
	struct brt_filter filter;
	const char *word = list;
	u64 bits = 0;
	int err;

	do {
		size_t len = strcspn(word, ",");
		u64 bit = find_word(word, len);

		if (!bit) {
			pr_err("unknown branch filter '%.*s'; the words are any, any_call, call, ind_call, any_ret, cond, ind_jmp, u, k, priv and save_type",
			       (int)len, word);
			return -EINVAL;
		}
		bits |= bit;
		word += len;
	} while (*word++);

	if ((bits & PERF_SAMPLE_BRANCH_HV) && !(bits & LEVELS)) {
		pr_err("branch filter '%s' leaves out user space and the kernel, which are all that brtype record sees; add u or k",
		       list);
		return -EINVAL;
	}
	bits &= ~(u64)PERF_SAMPLE_BRANCH_HV;
	if (!(bits & LEVELS))
		bits |= PERF_SAMPLE_BRANCH_USER;
	if (!(bits & ~(u64)LEVELS))
		bits |= PERF_SAMPLE_BRANCH_ANY;

	err = brt_filter_init(&filter, bits, LEVELS);
	if (err == -EOPNOTSUPP)
		pr_err("branch filter '%s' is not supported: abort_tx, in_tx, no_tx, stack and counter need perf record on hardware that has them",
		       list);
	else if (err)
		pr_err("branch filter '%s' selects no branch; add a kind, such as any", list);
	*request = bits;
	return err ? -EINVAL : 0;
}
