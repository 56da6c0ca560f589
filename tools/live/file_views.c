// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/live/file_views.h"

/* For all processes together, so that we keep address space and mappings for other work */
#define MAX_VIEWS 4096

static atomic_uint nr_views;
static atomic_bool have_failed;
static __thread bool is_guarded;

const struct file_view *file_views__find(const struct file_views *views, const struct vma *vma)
{
	array__for_each(view, views)
		if (view->inode == vma->inode && view->major == vma->major &&
		    view->minor == vma->minor)
			return view;
	return NULL;
}

const u8 *file_view__block(const struct file_view *view, const struct vma *vma, u64 addr)
{
	u64 offset = vma->offset + addr - vma->start;

	return !have_failed && offset < view->size ? view->bytes + offset : NULL;
}

static void map_file(struct file_view *view, const char *path)
{
	void *bytes = MAP_FAILED;
	struct stat st;
	int fd;

	/* To open a device can have effects. */
	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return;
	if (!fstat(fd, &st) && st.st_ino == view->inode)
		bytes = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return;
	view->bytes = bytes;
	view->size = st.st_size;
	nr_views++;
}

static void unmap_file(struct file_view *view)
{
	if (view->bytes && !munmap((void *)view->bytes, view->size))
		nr_views--;
	view->bytes = NULL;
	view->size = 0;
}

/* Overlays show other devices here than in the mappings, so the contents are compared instead. */
void file_views__add(struct file_views *views, pid_t tid, const char *path, const struct vma *vma,
		     u64 addr, const u8 *block)
{
	struct file_view view = { vma->major, vma->minor, vma->inode };
	char *inside = xasprintf("/proc/%d/root%s", tid, path);
	const u8 *ours;

	if (nr_views < MAX_VIEWS && path[0] == '/')
		map_file(&view, inside);
	free(inside);
	ours = file_view__block(&view, vma, addr);
	if (!ours || memcmp(ours, block, BRT_BLOCK_SIZE) != 0)
		unmap_file(&view);
	array__push(views, view);
}

static void replace_with_zeros(int number, siginfo_t *info, void *context)
{
	u8 *page = (u8 *)info->si_addr - (unsigned long)info->si_addr % getpagesize();

	if (info->si_code <= 0)
		return;
	have_failed = true;
	if (info->si_code != BUS_ADRERR ||
	    mmap(page, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		signal(number, SIG_DFL);
}

void file_views__guard(void)
{
	const struct sigaction action = { .sa_sigaction = replace_with_zeros,
					  .sa_flags = SA_SIGINFO | SA_RESTART };
	sigset_t set;

	if (is_guarded)
		return;
	is_guarded = true;
	sigaction(SIGBUS, &action, NULL);
	sigemptyset(&set);
	sigaddset(&set, SIGBUS);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

bool file_views__have_failed(void)
{
	return have_failed;
}

void file_views__exit(struct file_views *views)
{
	array__for_each(view, views)
		unmap_file(view);
	free(views->at);
}
