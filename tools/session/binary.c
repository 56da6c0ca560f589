// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <sys/stat.h>

#include "tools/base/message.h"
#include "tools/binary/build_id_cache.h"
#include "tools/binary/debuginfod.h"
#include "tools/session/kernel_file.h"

#define DELETED " (deleted)"
#define MEMFD	"/memfd:*"

bool binary__is_anonymous(const char *path, const struct build_id *id)
{
	static const char *const patterns[] = {
		"//anon", "/anon_hugepage*", "/dev/zero*", MEMFD, "/SYSV*", "\\[*]", "",
	};
	size_t i;

	if (!strcmp(path, VDSO_PATH) || (id->size && !fnmatch(MEMFD, path, 0)))
		return false;
	for (i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], path, 0))
			return true;
	return false;
}

/* Take @image, if it is the recorded build. */
static bool try_image(struct binary *binary, struct image *image)
{
	if (!image)
		return false;
	if (!binary->build_id.size || build_id__equal(&binary->build_id, &image->build_id)) {
		binary->image = image;
		binary->state = image->cpu ? BINARY_FOUND : BINARY_OTHER_CPU;
		binary->in_doubt = image->cpu && !binary->build_id.size;
		return true;
	}
	if (!binary->refused) {
		binary->refused = xstrdup(image->path);
		binary->state = BINARY_OTHER_BUILD;
	}
	image__close(image);
	return false;
}

/* Frees @path. */
static bool try_path(struct binary *binary, char *path)
{
	struct image *image;
	int err = image__open(path, &image);

	if (!err && !image->segments.nr) {
		image__close(image);
		image = NULL;
		err = -ENOEXEC;
	}
	if (err && err != -ENOENT && err != -ENOTDIR && !binary->refused) {
		binary->refused = xstrdup(path);
		binary->state = BINARY_UNREADABLE;
	}
	free(path);
	return try_image(binary, image);
}

/* Only a build-id can tell that a file from another place is the same. */
static bool try_elsewhere(struct binary *binary)
{
	const struct debug_dirs *dirs = binary->dirs;
	const struct build_id *id = &binary->build_id;
	const char *name = binary__name(binary);
	int len = strlen(binary->path);

	if (!fnmatch("*" DELETED, binary->path, 0) &&
	    try_path(binary,
		     xasprintf("%s%.*s", dirs->root, len - (int)strlen(DELETED), binary->path)))
		return true;
	/* Before Linux 4.8, the cache's link led to the file itself. */
	return try_path(binary, build_id__path(id, dirs->cache, "/elf")) ||
	       try_path(binary, build_id__path(id, dirs->cache, "")) ||
	       (dirs->root[0] && try_path(binary, xasprintf("%s/%s", dirs->root, name)));
}

/* Ours will do if this is the kernel that made the recording. That it is not needs no warning. */
static void try_vdso(struct binary *binary)
{
	if (!try_path(binary, build_id__path(&binary->build_id, binary->dirs->cache, "/vdso")) &&
	    !try_image(binary, image__open_vdso()))
		binary->state = BINARY_MISSING;
}

static void try_debuginfod(struct binary *binary)
{
	char *path = debuginfod__fetch_binary(&binary->build_id);

	if (path)
		try_path(binary, path);
}

static void find_file(struct binary *binary)
{
	const char *root = binary->dirs->root, *path = binary->path;
	bool is_vdso = !strcmp(path, VDSO_PATH);

	binary->state = BINARY_MISSING;
	if (!is_vdso &&
	    try_path(binary, xasprintf("%s%s%s", root, root[0] && path[0] != '/' ? "/" : "", path)))
		return;
	if (binary->build_id.size && is_vdso)
		try_vdso(binary);
	else if (binary->build_id.size && !try_elsewhere(binary))
		try_debuginfod(binary);
}

static struct binary *add_binary(struct binaries *binaries, const char *path, char *key)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));

	*binary = (struct binary){ .path = xstrdup(path),
				   .index = binaries->all.nr,
				   .dirs = &binaries->dirs,
				   .key = key };
	HASH_ADD_KEYPTR(hh, binaries->table, key, strlen(key), binary);
	array__push(&binaries->all, binary);
	return binary;
}

struct binary *binaries__add_image(struct binaries *binaries, const char *path, struct image *image)
{
	struct binary *binary = add_binary(binaries, path, xasprintf("image%zu", binaries->all.nr));

	binary->image = image;
	binary->state = image->cpu ? BINARY_FOUND : BINARY_OTHER_CPU;
	return binary;
}

/* A compiler patches its code after it has logged it. */
struct binary *binaries__add_jit(struct binaries *binaries, const char *path, struct image *image)
{
	struct binary *binary = binaries__add_image(binaries, path, image);

	binary->state = image->cpu ? BINARY_FOUND : BINARY_ANONYMOUS;
	binary->is_jit = binary->text.may_differ = true;
	return binary;
}

struct binary *binaries__get(struct binaries *binaries, const char *path, const struct build_id *id,
			     bool kernel)
{
	struct build_id padded = id ? *id : (struct build_id){};
	char hex[BUILD_ID_HEX_SIZE], *key;
	struct binary *binary;

	padded.size = BUILD_ID_MAX;
	key = xasprintf("%d%s%s", kernel, build_id__format(&padded, hex), path);
	HASH_FIND_STR(binaries->table, key, binary);
	if (binary) {
		free(key);
		return binary;
	}

	binary = add_binary(binaries, path, key);
	binary->kernel = kernel;
	if (id)
		binary->build_id = *id;

	if (kernel)
		binary->state = BINARY_KERNEL;
	else if (binary__is_anonymous(path, &binary->build_id))
		binary->state = BINARY_ANONYMOUS;
	else
		find_file(binary);
	if (kernel && binary->build_id.size)
		kernel_file__find(binary, binaries);
	return binary;
}

static void close_file(struct binary *binary)
{
	source_map__delete(binary->source_map);
	symbols__exit(&binary->symbols);
	debug_info__delete(binary->debug_info);
	image__close(binary->image);
	image__close(binary->linked);
	binary->symbols = (struct symbols){};
	binary->source_map = NULL;
	binary->debug_info = NULL;
	binary->image = NULL;
}

void binary__refuse(struct binary *binary)
{
	free(binary->refused);
	binary->refused = xstrdup(binary->image->path);
	binary->state = BINARY_MISFIT;
	close_file(binary);
}

int binaries__init(struct binaries *binaries, struct search_paths paths)
{
	const char *symfs = paths.symfs;
	struct stat st;

	if (symfs && (stat(symfs, &st) || !S_ISDIR(st.st_mode))) {
		pr_err("--symfs %s is not a folder; name the one that stands for the recording machine's root",
		       symfs);
		return -ENOTDIR;
	}
	*binaries = (struct binaries){ .vmlinux = paths.vmlinux };
	if (paths.vmlinux && build_id__from_file(&binaries->vmlinux_id, paths.vmlinux)) {
		pr_err("--vmlinux %s is not an ELF file with a build-id; name the uncompressed kernel, as its debug package has it",
		       paths.vmlinux);
		return -ENOEXEC;
	}
	binaries->cache = build_id_cache__dir(symfs);
	binaries->dirs = (struct debug_dirs){ .root = symfs ?: "", .cache = binaries->cache };
	binaries->unmapped = binaries__get(binaries, "[unknown]", NULL, false);
	binaries->unmapped->state = BINARY_UNMAPPED;
	binaries->kernel = binaries__get(binaries, KERNEL_NAME, NULL, true);
	return 0;
}

static void binary__delete(struct binary *binary)
{
	close_file(binary);
	free(binary->refused);
	free(binary->path);
	free(binary->key);
	free(binary);
}

void binaries__exit(struct binaries *binaries)
{
	HASH_DESTROY(binaries->table, binary__delete);
	free(binaries->all.at);
	free(binaries->cache);
	if (binaries->kallsyms)
		kallsyms__exit(binaries->kallsyms);
	free(binaries->kallsyms);
}

const char *binary__name(const struct binary *binary)
{
	return binary->state == BINARY_ANONYMOUS && !binary->is_jit ? binary->path :
								      basename(binary->path);
}

#define USE_SYMFS "copy the recorded file under a folder, and name that with --symfs"

char *binary__explain(const struct binary *binary)
{
	char hex[BUILD_ID_HEX_SIZE];

	switch (binary->state) {
	case BINARY_MISSING:
		if (!strcmp(binary->path, VDSO_PATH))
			return xstrdup(
				VDSO_PATH
				" is not known to be this kernel's; bring it from the recording machine with 'perf archive'");
		return xasprintf("%s was not found; " USE_SYMFS, binary->path);
	case BINARY_UNREADABLE:
		return xasprintf("%s is not a readable ELF file with code; " USE_SYMFS,
				 binary->refused);
	case BINARY_OTHER_BUILD:
		return xasprintf(
			"%s is another build, without the recorded build-id %s; " USE_SYMFS,
			binary->refused, build_id__format(&binary->build_id, hex));
	case BINARY_MISFIT:
		return xasprintf(
			"%s does not fit the recording, which has no build-id for it; " USE_SYMFS,
			binary->refused);
	case BINARY_OTHER_CPU:
		return xasprintf("%s is not for x86, arm64, powerpc or s390", binary->path);
	case BINARY_ANONYMOUS:
		if (binary->is_jit)
			return xasprintf(
				"%s has only names; have the JIT compiler write a jitdump, which has the code",
				binary->path);
		return xasprintf("%s is code that no file holds, such as a JIT compiler's",
				 binary->path);
	case BINARY_KERNEL:
		return xasprintf(
			"%s is kernel code that was not found; read the recording as root on the kernel that made it, or name its vmlinux with --vmlinux",
			binary__name(binary));
	case BINARY_UNMAPPED:
		return xstrdup("the recording has no mapping for the address");
	default:
		return xasprintf("%s has no such branch at the address", binary->path);
	}
}

struct symbols *binary__symbols(struct binary *binary)
{
	if (!binary->image)
		return NULL;
	if (!binary->debug_info) {
		binary->debug_info = debug_info__new(binary->linked ?: binary->image, binary->dirs);
		binary->debug_info->recorded_path = binary->path;
		symbols__load(&binary->symbols, binary->debug_info);
	}
	return &binary->symbols;
}

struct source_map *binary__source_map(struct binary *binary)
{
	if (!binary->source_map && binary__symbols(binary))
		binary->source_map = source_map__new(binary->debug_info, &binary->symbols);
	return binary->source_map;
}

bool binary__has_lines(struct binary *binary)
{
	return binary->image && source_map__has_lines(binary__source_map(binary));
}

static const struct extent *place__segment(struct place place)
{
	const struct image *image = place.binary->image;

	return image ? image__segment_at_offset(image, place.offset) : NULL;
}

const struct extent *place__code(struct place place)
{
	return place.binary->state == BINARY_FOUND ? place__segment(place) : NULL;
}

bool place__classify(struct place place, struct brt_insn *insn)
{
	const struct extent *code = place__code(place);

	return code && !image__classify(place.binary->image, code, place.offset,
					extent__address(code, place.offset), insn);
}

u64 place__address(struct place place)
{
	const struct extent *segment = place__segment(place);

	return segment ? extent__address(segment, place.offset) : place.offset;
}

struct symbol *place__symbol(struct place place)
{
	if (!place__segment(place))
		return NULL;
	return symbols__find(binary__symbols(place.binary), place__address(place));
}

bool place__source(struct place place, struct source_line *line)
{
	return place__segment(place) &&
	       source_map__line(binary__source_map(place.binary), place__address(place), line);
}

void place__frames(struct place place, struct source_frames *frames)
{
	frames->nr = 0;
	if (place__segment(place))
		source_map__frames(binary__source_map(place.binary), place__address(place), frames);
}

char *place__describe(struct place place)
{
	struct symbol *symbol = place__symbol(place);
	u64 address = place__address(place);

	if (!symbol)
		return xasprintf("0x%llx", address);
	if (address == symbol->start)
		return xstrdup(symbol__name(symbol));
	return xasprintf("%s+0x%llx", symbol__name(symbol), address - symbol->start);
}
