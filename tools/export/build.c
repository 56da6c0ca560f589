// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/export/build.h"

static struct build *add_build(struct builds *builds, struct binary *binary)
{
	struct build *build = xcalloc(1, sizeof(*build));

	build->binary = binary;
	build->index = builds->all.nr;
	array__push(&builds->all, build);
	return build;
}

static int open_named(struct builds *builds, const char *path)
{
	struct binary *binary;
	struct image *image;
	int err = image__open(path, &image);

	if (!err && !image->segments.nr)
		err = -ENOEXEC;
	if (err) {
		pr_err("cannot read %s: %s; name the program or library that was recorded", path,
		       err == -ENOEXEC ? "it is not an ELF file with code" : strerror(-err));
		image__close(image);
		return err;
	}
	binaries__init(&builds->own, (struct search_paths){});
	binary = binaries__get(&builds->own, path, &image->build_id, false);
	image__close(image);
	builds->named = add_build(builds, binary);
	if (binary->image)
		return 0;
	pr_err("cannot read %s: its name is that of a mapping with no file; write ./ before it",
	       path);
	return -EINVAL;
}

int builds__init(struct builds *builds, struct search_paths paths, const char *named)
{
	int err;

	*builds = (struct builds){};
	err = binaries__init(&builds->recorded, paths);
	if (err || !named)
		return err;
	err = open_named(builds, named);
	if (err)
		builds__exit(builds);
	return err;
}

void builds__exit(struct builds *builds)
{
	HASH_CLEAR(hh, builds->table);
	array__for_each(build, &builds->all)
		free(*build);
	free(builds->all.at);
	free(builds->members.at);
	binaries__exit(&builds->own);
	binaries__exit(&builds->recorded);
}

/* Stripping changes the ELF header, which can be part of the segment. */
static bool has_same_code(const struct image *a, const struct image *b)
{
	const struct extent *left = a->segments.at, *right = b->segments.at;
	u64 skip;

	if (!a->segments.nr || left->size != right->size)
		return false;
	skip = left->offset ? 0 : min(left->size, (u64)sizeof(GElf_Ehdr));
	return !memcmp(a->bytes + left->offset + skip, b->bytes + right->offset + skip,
		       left->size - skip);
}

static bool is_same_build(const struct binary *recorded, const struct binary *named)
{
	if (recorded->build_id.size)
		return build_id__equal(&recorded->build_id, &named->build_id);
	if (recorded->image)
		return has_same_code(recorded->image, named->image);
	return !strcmp(binary__name(recorded), binary__name(named));
}

static struct build *find_build(struct builds *builds, struct binary *binary)
{
	struct build *build;

	if (builds->named && is_same_build(binary, builds->named->binary))
		return builds->named;
	if (!binary->build_id.size)
		return add_build(builds, binary);

	HASH_FIND(hh, builds->table, binary->build_id.bytes, sizeof(build->id), build);
	if (!build) {
		build = add_build(builds, binary);
		memcpy(build->id, binary->build_id.bytes, sizeof(build->id));
		HASH_ADD(hh, builds->table, id, sizeof(build->id), build);
	}
	if (binary->image && !build->binary->image)
		build->binary = binary;
	return build;
}

/* Two files of one build have the same addresses, but need not have them at the same offsets. */
static u64 find_shift(const struct image *from, const struct image *to)
{
	const struct extent *code = from && from->segments.nr ? from->segments.at : NULL;
	const struct extent *same = code ? image__segment_at_address(to, code->address) : NULL;

	return same ? extent__offset(same, code->address) - code->offset : 0;
}

static bool has_file(const struct binary *binary)
{
	return binary->image || !binary__is_anonymous(binary->path, &binary->build_id);
}

struct site builds__locate_slowly(struct builds *builds, struct place place)
{
	struct binary *binary = place.binary;
	struct membership *member;

	while (builds->members.nr <= binary->index)
		array__push(&builds->members, (struct membership){});
	member = &builds->members.at[binary->index];
	if (!member->build) {
		member->build = find_build(builds, binary);
		member->build->is_unproven |= !binary->build_id.size;
		member->shift = find_shift(binary->image, member->build->binary->image);
		member->has_file = has_file(binary);
	}
	/* Such addresses differ in each process, and would make the counts grow with the input. */
	if (!member->has_file && !place__symbol(place))
		return (struct site){ member->build, 0 };
	return (struct site){ member->build, place.offset + member->shift };
}

bool build__is_file(const struct build *build)
{
	return has_file(build->binary) && strcmp(build->binary->path, VDSO_PATH);
}
