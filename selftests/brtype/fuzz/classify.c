// SPDX-License-Identifier: GPL-2.0
/* Every classifier and entry decoder, against the contracts in lib/classify.h and lib/entry.h. */
#include <stdlib.h>
#include <string.h>

#include "arch/arm64/classify.h"
#include "arch/powerpc/bhrb.h"
#include "arch/powerpc/classify.h"
#include "arch/s390/classify.h"
#include "arch/x86/classify.h"
#include "arch/x86/lbr.h"
#include "selftests/brtype/fuzz/common/fuzz.h"

/* The code follows. */
struct __attribute__((packed)) input {
	u64 from;
	s32 distance;
	u8 flags;
};

static const struct {
	brt_classify_fn *classify;
	brt_decode_entry_fn *decode;
} cpus[] = {
	{ x86_64_classify, x86_lbr_decode },	      { x86_32_classify, x86_lbr_decode },
	{ arm64_classify, brt_decode_entry },	      { powerpc_be_classify, powerpc_bhrb_decode },
	{ powerpc_le_classify, powerpc_bhrb_decode }, { s390_64_classify, brt_decode_entry },
	{ s390_31_classify, brt_decode_entry },
};

static int classify_copy(brt_classify_fn *classify, const u8 *code, size_t size, u64 ip,
			 struct brt_insn *insn)
{
	u8 *copy = fuzz__copy(code, size);
	int err = classify(copy, size, ip, insn);

	free(copy);
	return err;
}

static void check_classifier(brt_classify_fn *classify, const u8 *code, size_t size, u64 ip)
{
	struct brt_insn insn, alone;
	int err = classify(code, size, ip, &insn);

	if (err) {
		PROMISE(err == -EILSEQ || (err == -ENODATA && size < BRT_INSN_MAX_LEN));
		return;
	}
	PROMISE(insn.len && insn.len <= size && insn.len <= BRT_INSN_MAX_LEN);
	PROMISE(insn.type < PERF_BR_EXTEND_ABI);
	PROMISE(insn.branch || !(insn.type || insn.direct || insn.conditional));
	PROMISE(insn.direct || !insn.target);

	PROMISE(!classify_copy(classify, code, insn.len, ip, &alone));
	PROMISE(alone.len == insn.len && alone.type == insn.type && alone.target == insn.target);
	PROMISE(classify_copy(classify, code, insn.len - 1, ip, &alone) == -ENODATA);
}

static struct brt_entry decode(size_t cpu, const struct input *input, size_t size, u8 padding)
{
	struct brt_code code = { .size = min(size, sizeof(code.bytes)),
				 .classify = cpus[cpu].classify };
	struct brt_entry entry = { .from = input->from,
				   .to = input->flags & 1 ? 0 : input->from + input->distance,
				   .abort = input->flags & 2,
				   .from_kernel = input->flags & 4,
				   .to_kernel = input->flags & 8 };

	memset(code.bytes, padding, sizeof(code.bytes));
	memcpy(code.bytes, input + 1, code.size);
	if (brt_entry_needs_code(&entry))
		cpus[cpu].decode(&entry, &code);
	return entry;
}

/* Bytes that could not be read must not count. */
static void check_decoder(size_t cpu, const struct input *input, size_t size)
{
	struct brt_entry entry = decode(cpu, input, size, 0),
			 other = decode(cpu, input, size, 0xff);

	PROMISE(entry.type < PERF_BR_EXTEND_ABI);
	PROMISE(entry.from - input->from <= BRT_INSN_MAX_LEN);
	PROMISE(entry.from == other.from && entry.to == other.to && entry.type == other.type);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct input *input = (const struct input *)data;

	if (size < sizeof(*input))
		return 0;
	size -= sizeof(*input);
	for (size_t cpu = 0; cpu < ARRAY_SIZE(cpus); cpu++) {
		check_classifier(cpus[cpu].classify, data + sizeof(*input), size, input->from);
		check_decoder(cpu, input, size);
	}
	return 0;
}
