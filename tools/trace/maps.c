// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/container/array.h"
#include "tools/trace/clock.h"
#include "tools/trace/maps.h"
#include "tools/trace/proc.h"

/* The layout of PROCMAP_QUERY, which older headers lack. */
struct vma_query {
	u64 size;
	u64 query_flags;
	u64 addr;
	u64 start;
	u64 end;
	u64 flags;
	u64 page_size;
	u64 offset;
	u64 inode;
	u32 major;
	u32 minor;
	u32 name_size;
	u32 build_id_size;
	u64 name;
	u64 build_id;
};

#define VMA_QUERY	 _IOWR('f', 17, struct vma_query)
#define VMA_QUERY_ACCESS 0x7 /* the same bits as enum brt_access */
#define VMA_QUERY_SHARED 0x8

/* Changes that cancel out in the sizes are found by age. A line takes about 1 us to read. */
#define COPY_LIFE_PER_LINE (1000 * NSEC_PER_USEC)

struct line {
	struct vma vma;
	char *name;
};

struct maps {
	pid_t tid;
	int fd; /* for queries */

	ARRAY_OF(struct line) lines;
	u64 expiry;
	u64 other_kb;
	u64 code_kb;
	bool fresh; /* read during this stop */
};

static bool kernel_lacks_query;

static bool parse_line(char *text, struct vma *vma, const char **name)
{
	char *at;

	text[strcspn(text, "\n")] = '\0';
	vma->start = strtoull(text, &at, 16);
	if (strlen(at) < sizeof("-0 rwxp"))
		return false;
	vma->end = strtoull(at + 1, &at, 16);
	vma->access = (at[1] == 'r' ? BRT_READ : 0) | (at[2] == 'w' ? BRT_WRITE : 0) |
		      (at[3] == 'x' ? BRT_EXEC : 0);
	vma->shared = at[4] == 's';
	vma->offset = strtoull(at + 5, &at, 16);
	vma->major = strtoul(at, &at, 16);
	vma->minor = strtoul(at + 1, &at, 16);
	vma->inode = strtoull(at, &at, 10);
	*name = at + strspn(at, " ");
	return true;
}

int maps__for_each(pid_t tid, void (*visit)(const struct vma *vma, const char *name, void *arg),
		   void *arg)
{
	int fd = proc__open(tid, "maps");
	char *text = NULL;
	const char *name;
	size_t size = 0;
	struct vma vma;
	FILE *file;

	if (fd < 0)
		return fd;
	file = fdopen(fd, "r");
	if (!file)
		out_of_memory();
	while (getline(&text, &size, file) > 0)
		if (parse_line(text, &vma, &name))
			visit(&vma, name, arg);
	free(text);
	fclose(file);
	return 0;
}

static void drop_lines(struct maps *maps)
{
	while (maps->lines.nr)
		free(maps->lines.at[--maps->lines.nr].name);
}

static void add_line(const struct vma *vma, const char *name, void *arg)
{
	struct maps *maps = arg;

	array__push(&maps->lines, (struct line){ *vma, xstrdup(name) });
}

static int read_copy(struct maps *maps)
{
	int err;

	drop_lines(maps);
	err = maps__for_each(maps->tid, add_line, maps);
	maps->expiry = clock__now() + maps->lines.nr * COPY_LIFE_PER_LINE;
	maps->fresh = true;
	return err;
}

static int check_copy(struct maps *maps)
{
	struct proc_status status;
	int err = proc__status(maps->tid, &status);

	maps->fresh = false;
	if (err)
		return err;
	if (status.other_kb == maps->other_kb && status.code_kb == maps->code_kb &&
	    clock__now() < maps->expiry)
		return 0;
	maps->other_kb = status.other_kb;
	maps->code_kb = status.code_kb;
	return read_copy(maps);
}

static const struct line *find_line(const struct maps *maps, u64 addr)
{
	size_t below = array__partition(line, &maps->lines, line->vma.end <= addr);

	if (below == maps->lines.nr || addr < maps->lines.at[below].vma.start)
		return NULL;
	return &maps->lines.at[below];
}

/* One library that takes the place of another can leave every size as it was. */
static bool maps_same_file(const struct maps *maps, const struct line *line)
{
	char link[80], path[PATH_MAX];
	ssize_t len;

	snprintf(link, sizeof(link), "/proc/%d/map_files/%llx-%llx", maps->tid,
		 (unsigned long long)line->vma.start, (unsigned long long)line->vma.end);
	len = readlink(link, path, sizeof(path) - 1);
	path[max(len, 0)] = '\0';
	return line->vma.inode ? !strcmp(path, line->name) : len < 0;
}

static int find_in_copy(struct maps *maps, u64 addr, enum brt_access access, struct vma *vma)
{
	const struct line *line = find_line(maps, addr);

	if (!maps->fresh && !line && access != BRT_EXEC) {
		/* By the sizes, all that can be new is private, writable memory. */
		addr -= addr % BRT_BLOCK_SIZE;
		*vma = (struct vma){ addr, addr + BRT_BLOCK_SIZE, .access = BRT_READ | BRT_WRITE };
		return 0;
	}
	if (!maps->fresh && (!line || !(line->vma.access & access) ||
			     ((line->vma.access & BRT_EXEC) && !maps_same_file(maps, line)))) {
		read_copy(maps);
		line = find_line(maps, addr);
	}
	if (!line)
		return -ENOENT;
	*vma = line->vma;
	return 0;
}

static int reopen(struct maps *maps)
{
	if (maps->fd >= 0)
		close(maps->fd);
	maps->fd = proc__open(maps->tid, "maps");
	return min(maps->fd, 0);
}

static int query(struct maps *maps, struct vma_query *request)
{
	request->size = sizeof(*request);
	if (!ioctl(maps->fd, VMA_QUERY, request))
		return 0;
	/* The thread through which the file was opened may have ended. */
	if (errno == ESRCH && !reopen(maps) && !ioctl(maps->fd, VMA_QUERY, request))
		return 0;
	return -errno;
}

struct maps *maps__new(void)
{
	struct maps *maps = xcalloc(1, sizeof(*maps));

	maps->fd = -1;
	return maps;
}

void maps__delete(struct maps *maps)
{
	if (maps->fd >= 0)
		close(maps->fd);
	drop_lines(maps);
	free(maps->lines.at);
	free(maps);
}

int maps__begin(struct maps *maps, pid_t tid)
{
	maps->tid = tid;
	if (!kernel_lacks_query && maps->fd < 0) {
		int err = reopen(maps);

		if (err)
			return err;
		err = query(maps, &(struct vma_query){});
		kernel_lacks_query = err && err != -ENOENT && err != -ESRCH;
	}
	return kernel_lacks_query ? check_copy(maps) : 0;
}

int maps__find(struct maps *maps, u64 addr, enum brt_access access, struct vma *vma)
{
	struct vma_query request = { .addr = addr };
	int err;

	if (kernel_lacks_query)
		return find_in_copy(maps, addr, access, vma);
	err = query(maps, &request);
	*vma = (struct vma){
		.start = request.start,
		.end = request.end,
		.offset = request.offset,
		.inode = request.inode,
		.major = request.major,
		.minor = request.minor,
		.access = request.flags & VMA_QUERY_ACCESS,
		.shared = request.flags & VMA_QUERY_SHARED,
	};
	return err;
}

const char *maps__name(struct maps *maps, const struct vma *vma)
{
	static char name[PATH_MAX];
	struct vma_query request = {
		.addr = vma->start,
		.name = (unsigned long)name,
		.name_size = sizeof(name),
	};

	if (kernel_lacks_query) {
		const struct line *line = find_line(maps, vma->start);

		return line ? line->name : "";
	}
	return query(maps, &request) || !request.name_size ? "" : name;
}
