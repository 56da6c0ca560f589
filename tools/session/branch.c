// SPDX-License-Identifier: GPL-2.0
#include "lib/names.h"
#include "tools/session/branch.h"

struct brt_entry branch__decode(const struct branch *branch)
{
	const struct extent *extent = place__code(branch->from);
	const struct image *image = branch->from.binary->image;
	struct brt_entry entry = {
		.from = branch->entry.from,
		.to = branch->entry.to,
		.abort = perfdata_entry__field(&branch->entry, ENTRY_ABORT),
		.from_kernel = branch->from.binary->kernel,
		.to_kernel = branch->to.binary->kernel,
	};
	struct brt_code code;
	u64 subject;

	if (!extent || !brt_entry_needs_code(&entry))
		return entry;
	subject = image__subject(image, extent, branch->from.offset);
	code.classify = image->cpu->classify;
	code.size = min(sizeof(code.bytes), extent__left(extent, subject));
	memcpy(code.bytes, image->bytes + subject, code.size);

	entry.from += subject - branch->from.offset;
	image->cpu->decode_entry(&entry, &code);
	entry.from -= subject - branch->from.offset;
	return entry;
}

bool branch__is_indirect(struct place from, unsigned int type)
{
	struct brt_insn insn;

	if (type == PERF_BR_IND || type == PERF_BR_IND_CALL)
		return true;
	/* powerpc and s390 have conditional ones too, which only the code tells from the direct. */
	if ((type != PERF_BR_COND && type != PERF_BR_COND_CALL) || !place__code(from) ||
	    from.binary->image->cpu->family == CPU_X86)
		return false;
	return place__classify(from, &insn) && insn.branch && !insn.direct;
}

const char *branch_type__name(unsigned int type)
{
	static const char *const extended[PERF_BR_NEW_MAX] = {
		[PERF_BR_NEW_FAULT_ALGN] = "FAULT_ALGN", [PERF_BR_NEW_FAULT_DATA] = "FAULT_DATA",
		[PERF_BR_NEW_FAULT_INST] = "FAULT_INST", [PERF_BR_NEW_ARCH_1] = "ARCH_1",
		[PERF_BR_NEW_ARCH_2] = "ARCH_2",	 [PERF_BR_NEW_ARCH_3] = "ARCH_3",
		[PERF_BR_NEW_ARCH_4] = "ARCH_4",	 [PERF_BR_NEW_ARCH_5] = "ARCH_5",
	};

	if (type >= PERF_BR_MAX)
		return extended[type - PERF_BR_MAX];
	return type == PERF_BR_EXTEND_ABI ? NULL : brt_type_name(type);
}

bool branch_type__is_exception(unsigned int type)
{
	return type == PERF_BR_IRQ || type == PERF_BR_SERROR || type >= PERF_BR_MAX;
}
