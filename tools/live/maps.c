// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/base/array.h"
#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/live/file_views.h"
#include "tools/live/maps.h"
#include "tools/live/proc.h"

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
#define VMA_QUERY_NEXT	 0x10
#define VMA_QUERY_FILE	 0x20

/* In an entry of /proc/PID/pagemap */
#define PAGE_PRESENT	    BIT_ULL(63)
#define PAGE_OF_FILE	    BIT_ULL(61)
#define PAGE_UFFD_PROTECTED BIT_ULL(57)
#define PAGE_SOFT_DIRTY	    BIT_ULL(55)

/* Each entry costs the kernel a cache miss, and a stack seldom uses many neighbours. */
#define WINDOW_PAGES 8
#define NR_WINDOWS   256

#define MAX_RANGE_PAGES 4096

/* To map its files does not pay for a process that is stopped only a few times. */
#define STOPS_WITHOUT_VIEWS 8

/* The last three have a bit for each page, as of the stop numbered @stop. */
struct window {
	u64 number;
	u64 stop;
	u16 present;
	u16 of_file;
	u16 untouched;
};

/* Changes that cancel out in the sizes are found by age. A line takes about 1 us to read. */
#define COPY_LIFE_PER_LINE (1000 * NSEC_PER_USEC)

struct line {
	struct vma vma;
	char *name;
};

struct maps {
	struct maps **last_begun;
	pid_t tid;
	int fd; /* for queries */
	int pagemap;
	int memory; /* only where process_vm_readv is refused */
	u64 nr_stops;
	struct file_views views;

	ARRAY_OF(struct line) lines;
	u64 expiry;
	u64 other_kb;
	u64 code_kb;
	bool fresh; /* read during this stop */
	bool lacks_query;
	bool is_held;
};

static __thread u64 stop_number;

/* It closes @fd, which may be a negative errno. */
static int visit_file(int fd, maps_visit_fn *visit, void *arg)
{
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
	while (getline(&text, &size, file) > 0) {
		text[strcspn(text, "\n")] = '\0';
		name = vma__parse(&vma, text);
		if (name)
			visit(&vma, name, arg);
	}
	free(text);
	fclose(file);
	return 0;
}

int maps__for_each(pid_t tid, maps_visit_fn *visit, void *arg)
{
	return visit_file(proc__open(tid, "maps"), visit, arg);
}

int maps__visit(struct maps *maps, maps_visit_fn *visit, void *arg)
{
	if (!maps->is_held)
		return maps__for_each(maps->tid, visit, arg);
	return lseek(maps->fd, 0, SEEK_SET) ? -errno : visit_file(dup(maps->fd), visit, arg);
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
	err = maps__visit(maps, add_line, maps);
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
	if (len < 0 && errno == EACCES)
		return true;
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

static void close_files(struct maps *maps)
{
	if (maps->fd >= 0)
		close(maps->fd);
	if (maps->pagemap >= 0)
		close(maps->pagemap);
	if (maps->memory >= 0)
		close(maps->memory);
	maps->fd = maps->pagemap = maps->memory = -1;
}

static int open_files(struct maps *maps)
{
	if (maps->is_held)
		return -ESRCH;
	close_files(maps);
	maps->fd = proc__open(maps->tid, "maps");
	maps->pagemap = proc__open(maps->tid, "pagemap");
	return min(maps->fd, 0) ?: maps->pagemap == -ENOENT ? 0 : min(maps->pagemap, 0);
}

static int query(struct maps *maps, struct vma_query *request)
{
	request->size = sizeof(*request);
	if (!ioctl(maps->fd, VMA_QUERY, request))
		return 0;
	/* The thread through which the file was opened may have ended. */
	if (errno == ESRCH && !open_files(maps) && !ioctl(maps->fd, VMA_QUERY, request))
		return 0;
	return -errno;
}

struct maps *maps__new_among(struct maps **last_begun)
{
	struct maps *maps = xcalloc(1, sizeof(*maps));

	maps->last_begun = last_begun;
	maps->fd = maps->pagemap = maps->memory = -1;
	return maps;
}

struct maps *maps__new(void)
{
	static struct maps *last_begun;

	return maps__new_among(&last_begun);
}

void maps__delete(struct maps *maps)
{
	if (!maps->is_held && maps == *maps->last_begun)
		*maps->last_begun = NULL;
	close_files(maps);
	drop_lines(maps);
	free(maps->lines.at);
	file_views__exit(&maps->views);
	free(maps);
}

int maps__begin(struct maps *maps, pid_t tid)
{
	maps->tid = tid;
	maps->nr_stops++;
	stop_number++;
	if (!maps->is_held && maps != *maps->last_begun) {
		int err;

		if (*maps->last_begun)
			close_files(*maps->last_begun);
		err = open_files(maps);
		*maps->last_begun = err ? NULL : maps;
		if (err)
			return err;
		err = query(maps, &(struct vma_query){});
		maps->lacks_query = err && err != -ENOENT && err != -ESRCH;
	}
	return maps->lacks_query ? check_copy(maps) : 0;
}

int maps__hold(struct maps *maps, pid_t tid)
{
	int err = maps__begin(maps, tid);

	if (err)
		return err;
	maps->memory = proc__open(tid, "mem");
	maps->is_held = true;
	*maps->last_begun = NULL;
	return min(maps->memory, 0);
}

static int query_vma(struct maps *maps, u64 addr, u64 flags, struct vma *vma)
{
	struct vma_query request = { .addr = addr, .query_flags = flags };
	int err = query(maps, &request);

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

int maps__find(struct maps *maps, u64 addr, enum brt_access access, struct vma *vma)
{
	return maps->lacks_query ? find_in_copy(maps, addr, access, vma) :
				   query_vma(maps, addr, 0, vma);
}

int maps__next_file(struct maps *maps, u64 addr, struct vma *vma)
{
	size_t i;

	if (!maps->lacks_query)
		return query_vma(maps, addr, VMA_QUERY_NEXT | VMA_QUERY_FILE, vma);
	for (i = array__partition(line, &maps->lines, line->vma.end <= addr); i < maps->lines.nr;
	     i++) {
		*vma = maps->lines.at[i].vma;
		if (vma->inode)
			return 0;
	}
	return -ENOENT;
}

static struct window read_window(struct maps *maps, u64 number)
{
	struct window window = { number, stop_number };
	u64 entries[WINDOW_PAGES];
	off_t offset = number * sizeof(entries);
	ssize_t len = pread(maps->pagemap, entries, sizeof(entries), offset);
	int i;

	/* The file stays with the address space that it was opened for. */
	if (len <= 0 && !open_files(maps))
		len = pread(maps->pagemap, entries, sizeof(entries), offset);
	for (i = 0; i < len / (int)sizeof(*entries); i++) {
		if ((entries[i] & (PAGE_PRESENT | PAGE_UFFD_PROTECTED)) == PAGE_PRESENT)
			window.present |= BIT(i);
		if (entries[i] & PAGE_OF_FILE)
			window.of_file |= BIT(i);
		if (!(entries[i] & ~PAGE_SOFT_DIRTY))
			window.untouched |= BIT(i);
	}
	return window;
}

static const struct window *window_of(struct maps *maps, u64 page)
{
	static __thread struct window windows[NR_WINDOWS];
	u64 number = page / WINDOW_PAGES;
	struct window *window = &windows[number % NR_WINDOWS];

	if (window->number != number || window->stop != stop_number)
		*window = read_window(maps, number);
	return window;
}

/* A copy that is not fresh may have memory that has been unmapped. */
static bool fills_with_zeros(struct maps *maps, u64 addr)
{
	struct vma vma;

	if (maps->lacks_query && !maps->fresh)
		read_copy(maps);
	return !maps__find(maps, addr, BRT_WRITE, &vma) && !vma.inode && !vma.shared &&
	       vma.access == (BRT_READ | BRT_WRITE);
}

bool maps__is_untouched(struct maps *maps, u64 addr)
{
	u64 page = addr / getpagesize();

	return (window_of(maps, page)->untouched & BIT(page % WINDOW_PAGES)) &&
	       fills_with_zeros(maps, addr);
}

bool maps__are_present(struct maps *maps, u64 addr, u64 size)
{
	u64 page = addr / getpagesize(), last = (addr + size - 1) / getpagesize();
	static atomic_bool warned;

	/* A process that has ended has none either. */
	if (maps->pagemap == -ENOENT && access("/proc/self/pagemap", F_OK)) {
		if (!warned)
			pr_warn("there is no /proc/PID/pagemap, so samples may fault pages in; boot a kernel with CONFIG_PROC_PAGE_MONITOR");
		warned = true;
		return true;
	}
	if (last - page >= MAX_RANGE_PAGES)
		return false;
	while (page <= last && (window_of(maps, page)->present & BIT(page % WINDOW_PAGES)))
		page++;
	return page > last;
}

int maps__read(struct maps *maps, u64 addr, void *buf, size_t size)
{
	return proc__access_memory(maps->tid, &maps->memory, addr, buf, size, false);
}

int maps__read_block(struct maps *maps, const struct vma *vma, u64 addr, u8 *buf, const u8 **block)
{
	u64 page = addr / getpagesize();
	const struct file_view *view;
	int err;

	*block = buf;
	if (!vma->inode || vma->shared || (vma->access & BRT_WRITE) ||
	    maps->nr_stops <= STOPS_WITHOUT_VIEWS ||
	    !(window_of(maps, page)->of_file & BIT(page % WINDOW_PAGES)))
		return maps__read(maps, addr, buf, BRT_BLOCK_SIZE);
	file_views__guard();
	view = file_views__find(&maps->views, vma);
	if (view)
		*block = file_view__block(view, vma, addr) ?: buf;
	if (*block != buf)
		return 0;
	err = maps__read(maps, addr, buf, BRT_BLOCK_SIZE);
	if (!err && !view)
		file_views__add(&maps->views, maps->tid, maps__name(maps, vma), vma, addr, buf);
	return err;
}

const char *maps__name(struct maps *maps, const struct vma *vma)
{
	static __thread char name[PATH_MAX];
	struct vma_query request = {
		.addr = vma->start,
		.name = (unsigned long)name,
		.name_size = sizeof(name),
	};

	if (maps->lacks_query) {
		const struct line *line = find_line(maps, vma->start);

		return line ? line->name : "";
	}
	return query(maps, &request) || !request.name_size ? "" : name;
}
