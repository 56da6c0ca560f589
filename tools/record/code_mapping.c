// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/base/hash.h"
#include "tools/binary/image.h"
#include "tools/live/proc.h"
#include "tools/record/code_mapping.h"
#include "tools/record/keeper.h"

#define DELETED " (deleted)"

/* Between a file's header and its code, or between a copy and the file's next mapping */
#define MAX_NEIGHBOURS 8

struct known_file {
	struct file_version version;
	struct build_id id;
	UT_hash_handle hh;
};

static struct known_file *known_files;

static bool strip_deleted(char *path)
{
	size_t len = strlen(path);

	if (len < strlen(DELETED) || strcmp(path + len - strlen(DELETED), DELETED))
		return false;
	path[len - strlen(DELETED)] = '\0';
	return true;
}

/* The thread may be in a container, or may have ended. The caller frees the result. */
static char *locate(const char *path, pid_t tid, struct stat *st)
{
	char *inside = xasprintf("/proc/%d/root%s", tid, path);

	if (!stat(inside, st))
		return inside;
	free(inside);
	return stat(path, st) ? NULL : xstrdup(path);
}

static bool id_from_path(const struct code_mapping *code, pid_t tid, struct build_id *id)
{
	struct file_version version;
	struct known_file *file;
	struct stat st;
	char *path;

	if (!code_mapping__version(code, tid, &version))
		return false;
	HASH_FIND(hh, known_files, &version, sizeof(version), file);
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->version = version;
		path = locate(code->path, tid, &st);
		build_id__from_file(&file->id, path ?: code->path);
		free(path);
		HASH_ADD(hh, known_files, version, sizeof(version), file);
	}
	*id = file->id;
	return true;
}

/* Linkers put the note right after the headers, which the first segment maps. */
static void id_from_memory(const struct vma *code, pid_t tid, struct maps *maps,
			   struct build_id *id)
{
	union {
		Elf64_Ehdr header;
		char bytes[BRT_BLOCK_SIZE];
	} first;
	bool found = !maps__begin(maps, tid);
	struct vma vma = *code;
	unsigned int i;
	Elf *elf;

	/* Some linkers begin each segment of a small file in its first page. */
	for (i = 0; found && i < MAX_NEIGHBOURS; i++) {
		struct vma lower;

		if (maps__find(maps, vma.start - 1, BRT_READ, &lower) ||
		    lower.inode != code->inode || lower.offset > vma.offset)
			break;
		vma = lower;
	}
	if (vma.offset || proc__read_memory(tid, vma.start, &first, sizeof(first)) ||
	    first.header.e_ident[EI_CLASS] != ELFCLASS64)
		return;
	first.header.e_shoff = first.header.e_shnum = first.header.e_shstrndx = 0;
	elf_version(EV_CURRENT);
	elf = elf_memory(first.bytes, sizeof(first));
	if (elf)
		build_id__from_elf(id, elf);
	elf_end(elf);
}

/* It frees @path. */
static struct image *open_if_same(char *path, const struct code_mapping *code)
{
	struct image *image = NULL;
	struct stat st;

	if (path && !stat(path, &st) && (!code->vma.inode || st.st_ino == code->vma.inode))
		image__open(path, &image);
	free(path);
	if (image && code->id.size && !build_id__equal(&image->build_id, &code->id)) {
		image__close(image);
		return NULL;
	}
	return image;
}

/* Only root may follow the links in map_files. A memfd is mostly still open. */
static struct image *open_without_path(const struct code_mapping *code, pid_t tid)
{
	char *folder = xasprintf("/proc/%d/fd", tid);
	struct dirent *entry;
	struct image *image;
	DIR *files;

	image = open_if_same(xasprintf("/proc/%d/exe", tid), code) ?:
			open_if_same(xasprintf("/proc/%d/map_files/%llx-%llx", tid,
					       (unsigned long long)code->vma.start,
					       (unsigned long long)code->vma.end),
				     code);
	files = image ? NULL : opendir(folder);
	while (files && !image && (entry = readdir(files)))
		image = open_if_same(xasprintf("%s/%s", folder, entry->d_name), code);
	if (files)
		closedir(files);
	free(folder);
	return image;
}

/* Whether readers on this machine would find the very file by its path */
static bool is_at_path(const struct code_mapping *code)
{
	struct build_id id;

	return !build_id__from_file(&id, code->path) && build_id__equal(&id, &code->id);
}

struct image *code_mapping__open(const struct code_mapping *code, pid_t tid)
{
	struct stat st;

	return open_if_same(locate(code->path, tid, &st), code) ?: open_without_path(code, tid);
}

bool code_mapping__version(const struct code_mapping *code, pid_t tid, struct file_version *version)
{
	struct stat st;
	char *path = locate(code->path, tid, &st);

	free(path);
	/* Overlays and subvolumes show other devices here than in the mappings. */
	if (!path || (code->vma.inode && st.st_ino != code->vma.inode))
		return false;
	*version = (struct file_version){ st.st_dev, st.st_ino, st.st_ctim };
	return true;
}

void code_mapping__keep(const struct code_mapping *code, pid_t tid)
{
	struct image *image;
	int fd;

	if (!code->id.size || code->path[0] != '/' || !keeper__wants(&code->id))
		return;
	image = code_mapping__open(code, tid);
	fd = image ? open(image->path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd >= 0)
		keeper__add(fd, code->path, &code->id, !is_at_path(code));
	image__close(image);
}

static struct build_id own_vdso_id(void)
{
	static struct image *vdso;

	vdso = vdso ?: image__open_vdso();
	return vdso ? vdso->build_id : (struct build_id){};
}

void code_mapping__identify(struct code_mapping *code, pid_t tid, struct maps *maps)
{
	struct build_id at_path;

	if (!code->path[0] || !strncmp(code->path, "[anon:", strlen("[anon:"))) {
		free(code->path);
		code->path = xstrdup(ANONYMOUS_PATH);
		code->vma.offset = code->vma.start;
	}
	/* A 32-bit task has another. */
	if (!strcmp(code->path, VDSO_PATH) && code->vma.start > ~0U)
		code->id = own_vdso_id();
	if (code->path[0] != '/' || code->path[1] == '/')
		return;

	if (id_from_path(code, tid, &at_path) &&
	    (!code->id.size || build_id__equal(&code->id, &at_path))) {
		code->id = at_path;
		return;
	}
	if (!code->id.size)
		id_from_memory(&code->vma, tid, maps, &code->id);
	if (!code->id.size)
		return;
	/* The build-id tells whether a file that comes back under the name is the same. */
	strip_deleted(code->path);
}

bool code_mapping__is_same(const struct code_mapping *known, const struct code_mapping *code)
{
	const struct vma *a = &known->vma, *b = &code->vma;

	if (a->start != b->start || a->end != b->end || a->offset != b->offset ||
	    a->inode != b->inode || a->major != b->major || a->minor != b->minor)
		return false;
	/* An inode is used again, and a file can be rewritten in place. */
	if (code->id.size)
		return build_id__equal(&known->id, &code->id) && !strcmp(known->path, code->path);
	return !strncmp(known->path, code->path, strlen(known->path));
}

static bool holds_text(const struct image *image, const struct extent *text, u64 bias,
		       const struct vma *copy, pid_t tid)
{
	u64 start = max(copy->start, text->address + bias);
	u64 end = min(copy->end, text->address + bias + text->size);
	u64 size = min(end - start, BRT_BLOCK_SIZE - start % BRT_BLOCK_SIZE);
	u8 bytes[BRT_BLOCK_SIZE];

	return start < end && !proc__read_memory(tid, start, bytes, size) &&
	       !memcmp(bytes, image->bytes + extent__offset(text, start - bias), size);
}

/* Optimisers expect a segment to be mapped whole, as it was at first. */
static bool find_text(const struct image *image, u64 bias, const struct vma *copy, pid_t tid,
		      struct code_mapping *original)
{
	u64 page = getpagesize();

	array__for_each(text, &image->segments) {
		if (!holds_text(image, text, bias, copy, tid))
			continue;
		original->vma.start = (text->address + bias) & -page;
		original->vma.end = (text->address + bias + text->size + page - 1) & -page;
		original->vma.offset = text->offset & -page;
		original->vma.access = BRT_READ | BRT_EXEC;
		original->id = image->build_id;
		return true;
	}
	return false;
}

static bool find_in_program(const struct vma *copy, pid_t tid, struct code_mapping *original)
{
	char *link = xasprintf("/proc/%d/exe", tid), path[PATH_MAX];
	ssize_t len = readlink(link, path, sizeof(path) - 1);
	struct image *image = NULL;
	struct proc_stat process;
	struct stat st = {};
	bool found;

	*original = (struct code_mapping){};
	found = len > 0 && !proc__stat(tid, &process) && !stat(link, &st) &&
		!image__open(link, &image) && image->segments.nr &&
		find_text(image, process.start_code - image->segments.at[0].address, copy, tid,
			  original);
	original->vma.inode = st.st_ino;
	if (found)
		original->path = xasprintf("%.*s", (int)len, path);
	image__close(image);
	free(link);
	return found;
}

/* Segments can share a page of the file, so each that fits the mapping is tried. */
static bool find_in_library(const struct vma *copy, pid_t tid, struct code_mapping *original)
{
	const struct vma neighbour = original->vma;
	struct image *image;
	GElf_Phdr segment;
	bool found = false;
	struct stat st;
	int i;

	image = open_if_same(locate(original->path, tid, &st), original);
	for (i = 0; image && !found && gelf_getphdr(image->elf, i, &segment); i++)
		found = segment.p_type == PT_LOAD &&
			neighbour.offset >= (segment.p_offset & -(u64)getpagesize()) &&
			neighbour.offset < segment.p_offset + segment.p_filesz &&
			find_text(image,
				  neighbour.start - neighbour.offset + segment.p_offset -
					  segment.p_vaddr,
				  copy, tid, original);
	image__close(image);
	return found;
}

bool code_mapping__find_original(const struct code_mapping *copy, pid_t tid, struct maps *maps,
				 struct code_mapping *original)
{
	bool found = copy->path[0] != '[' && find_in_program(&copy->vma, tid, original);
	struct vma next = copy->vma;
	unsigned int i;

	/* A library's data follow its text, though further copies on huge pages may come first. */
	for (i = 0; !found && i < MAX_NEIGHBOURS && !maps__begin(maps, tid) &&
		    !maps__next_file(maps, next.end, &next);
	     i++) {
		*original = (struct code_mapping){ next };
		original->path = xstrdup(maps__name(maps, &next));
		found = find_in_library(&copy->vma, tid, original);
		if (!found)
			free(original->path);
		if (!(next.access & BRT_EXEC))
			break;
	}
	/* A file with no build-id is its own original. */
	if (found && original->vma.inode == copy->vma.inode) {
		free(original->path);
		return false;
	}
	if (found)
		code_mapping__identify(original, tid, maps);
	return found;
}
