// SPDX-License-Identifier: GPL-2.0
/* Any bytes as a binary: offsets to addresses, code, symbols, lines, PLT stubs and the sweep. */
#include "selftests/brtype/fuzz/common/fuzz.h"
#include "tools/binary/source_map.h"
#include "tools/binary/sweep.h"

static void check_offset(const struct image *image, u64 offset)
{
	const struct extent *code = image__segment_at_offset(image, offset);
	struct brt_insn insn;
	u64 address;

	if (!code)
		return;
	address = extent__address(code, offset);
	PROMISE(offset < image->size && extent__left(code, offset) <= image->size - offset);
	PROMISE(extent__offset(code, address) == offset);
	PROMISE(image__segment_at_address(image, address));
	if (image->cpu && !image__classify(image, code, offset, address, &insn))
		PROMISE(insn.len <= extent__left(code, offset));
}

static void check_segments(const struct image *image)
{
	array__for_each(segment, &image->segments) {
		for (u64 near = -2; near != 3; near++) {
			check_offset(image, segment->offset + near);
			check_offset(image, segment->offset + segment->size + near);
		}
		image__fits_mapping(image, segment->offset, segment->size);
	}
}

static void check_frames(struct debug_info *info, const struct symbols *symbols)
{
	struct source_map *map = source_map__new(info, symbols);
	struct source_frames frames = {};

	array__for_each(symbol, &symbols->functions) {
		source_map__frames(map, symbol->start, &frames);
		array__for_each(frame, &frames)
			PROMISE(frame->name && frame->dwarf_name && frame->file);
	}
	free(frames.at);
	source_map__delete(map);
}

static void check_symbols(const struct image *image)
{
	static const struct debug_dirs dirs = { .root = "root", .cache = "root" };
	struct debug_info *info = debug_info__new(image, &dirs);
	struct symbols symbols = {};
	u64 end = 0;

	symbols__load(&symbols, info);
	array__for_each(symbol, &symbols.functions) {
		PROMISE(end <= symbol->start && symbol->start <= symbol->end);
		PROMISE(symbol->start == symbol->end ||
			symbols__find(&symbols, symbol->end - 1) == symbol);
		PROMISE(symbol__name(symbol));
		end = symbol->end;
	}
	check_frames(info, &symbols);
	symbols__exit(&symbols);
	debug_info__delete(info);
}

static void check_instruction(u64 address, const struct brt_insn *insn)
{
	PROMISE(insn->len && insn->len <= BRT_INSN_MAX_LEN);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct image *image;

	if (image__open(fuzz__file(data, size), &image))
		return 0;
	check_segments(image);
	check_symbols(image);
	if (image->cpu && !image__is_cut_off(image))
		image__sweep(image, check_instruction);
	image__close(image);
	return 0;
}
