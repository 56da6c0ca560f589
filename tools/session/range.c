// SPDX-License-Identifier: GPL-2.0
#include "tools/session/range.h"

static enum range_verdict decode(struct place first, struct place last)
{
	const struct extent *code = place__code(first);
	struct brt_insn insn;
	u64 offset;

	/* A JIT compiler may list one run of code as several functions. */
	if (first.binary != last.binary)
		return first.binary->is_jit || last.binary->is_jit ? RANGE_NO_CODE : RANGE_SPLIT;
	if (first.offset > last.offset)
		return RANGE_BACKWARD;
	if (!code || code != place__code(last) || last.offset - first.offset > RANGE_MAX_DECODED)
		return RANGE_NO_CODE;

	for (offset = first.offset; offset < last.offset; offset += insn.len) {
		u64 ip = extent__address(code, offset);

		if (image__classify(first.binary->image, code, offset, ip, &insn))
			return RANGE_OFF_BOUNDARY;
		if (!range__can_pass(&insn, ip) && !first.binary->text.may_differ)
			return RANGE_PASSES_BRANCH;
	}
	if (offset != last.offset || offset % first.binary->image->cpu->alignment)
		return RANGE_OFF_BOUNDARY;
	return RANGE_POSSIBLE;
}

/* Where the text was patched, a branch may have become a no-op, and an instruction several. */
enum range_verdict range__judge(struct place first, struct place last)
{
	enum range_verdict verdict = decode(first, last);

	return verdict == RANGE_OFF_BOUNDARY && first.binary->text.may_differ ? RANGE_NO_CODE :
										verdict;
}

const char *range_verdict__reason(enum range_verdict verdict)
{
	switch (verdict) {
	case RANGE_SPLIT:
		return "its ends are in different binaries";
	case RANGE_BACKWARD:
		return "it runs backward";
	case RANGE_OFF_BOUNDARY:
		return "its instructions do not lead from one end to the other";
	default:
		return "it passes a branch that is always taken";
	}
}
