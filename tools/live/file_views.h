/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Our own mappings of the files that another process has mapped. A page of a file that the process
 * has not copied is the very page that we see, and need not be copied out of it either.
 */
#ifndef BRTYPE_TOOLS_LIVE_FILE_VIEWS_H
#define BRTYPE_TOOLS_LIVE_FILE_VIEWS_H

#include "tools/base/array.h"
#include "tools/live/vma.h"

/* @bytes is NULL if the file cannot be had. */
struct file_view {
	u32 major, minor;
	u64 inode;
	const u8 *bytes;
	u64 size;
};

DEFINE_ARRAY(file_views, struct file_view);

/* Return NULL if there has been no attempt for the file of @vma. */
const struct file_view *file_views__find(const struct file_views *views, const struct vma *vma);

/* Try the file that the thread @tid knows as @path. The process has @block at @addr, from that. */
void file_views__add(struct file_views *views, pid_t tid, const char *path, const struct vma *vma,
		     u64 addr, const u8 *block);

/* Return the block that @vma has at @addr, or NULL. */
const u8 *file_view__block(const struct file_view *view, const struct vma *vma, u64 addr);

/*
 * Call this in each thread that reads views, before it does. To read a file that has been cut
 * short then gives zeros, and no view serves from then on.
 */
void file_views__guard(void);
bool file_views__have_failed(void);

void file_views__exit(struct file_views *views);

#endif /* BRTYPE_TOOLS_LIVE_FILE_VIEWS_H */
