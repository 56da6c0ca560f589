// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/export/frames.h"

#define X86_CALL_SIZE 5
#define PART_SUFFIX   ".part."

/* A caller's place is the last byte of its call. */
static bool calls_own_part(struct place place, const struct source_frame *frame)
{
	const struct extent *code = place__code(place);
	const struct image *image = place.binary->image;
	size_t len = strlen(frame->dwarf_name);
	const struct symbol *callee;
	struct brt_insn insn;
	u64 size, start;

	if (!code)
		return false;
	size = image->cpu->family == CPU_X86 ? X86_CALL_SIZE : sizeof(u32);
	start = place.offset + 1 - size;
	if (start - code->offset >= code->size ||
	    image__classify(image, code, start, extent__address(code, start), &insn) ||
	    insn.type != PERF_BR_CALL)
		return false;
	callee = symbols__find(binary__symbols(place.binary), insn.target);
	return callee && !strncmp(callee->raw_name, frame->dwarf_name, len) &&
	       !strncmp(callee->raw_name + len, PART_SUFFIX, strlen(PART_SUFFIX));
}

/* The call of a part that was inlined again is at the function's declaration. */
static bool has_inlined_own_part(const struct source_frame *frame, const struct source_frame *inner)
{
	return frame->line && frame->line == frame->start_line && !strcmp(frame->name, inner->name);
}

void place__frames_in_source(struct place place, struct source_frames *frames)
{
	size_t i, nr = 0;

	place__frames(place, frames);
	for (i = frames->nr > 1 && calls_own_part(place, frames->at); i < frames->nr; i++)
		if (!nr || !has_inlined_own_part(&frames->at[i], &frames->at[nr - 1]))
			frames->at[nr++] = frames->at[i];
	frames->nr = nr;
}
