/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The mappings of a live process, at a cost per look-up that does not grow with their number.
 *
 * Linux 6.11 and later answer a query for one address. For older kernels a
 * copy of /proc/PID/maps is kept, and read again when the sizes in
 * /proc/PID/status or the links in /proc/PID/map_files contradict it.
 */
#ifndef BRTYPE_TOOLS_LIVE_MAPS_H
#define BRTYPE_TOOLS_LIVE_MAPS_H

#include <string.h>
#include <sys/types.h>

#include "tools/live/vma.h"

struct maps;

/*
 * Of the maps that share @last_begun, which is NULL at first, only one keeps files open, and one
 * thread at a time may use any. maps__new() is for those of the main thread.
 */
struct maps *maps__new_among(struct maps **last_begun);
struct maps *maps__new(void);
void maps__delete(struct maps *maps);

/* Call this before the look-ups for each stop. @tid is a live thread of the process. */
int maps__begin(struct maps *maps, pid_t tid);

/*
 * Open the files of new maps for good, for a process that is about to become closed to us. Any one
 * thread at a time may use them.
 */
int maps__hold(struct maps *maps, pid_t tid);

/* Find the mapping at @addr, whether or not it allows the @access that is wanted of it. */
int maps__find(struct maps *maps, u64 addr, enum brt_access access, struct vma *vma);

/* Find the first mapping of a file that ends after @addr. */
int maps__next_file(struct maps *maps, u64 addr, struct vma *vma);

/*
 * Whether the thread can touch all of a range without a fault that anybody would have to
 * serve. It is not known of a range of more than a few thousand pages.
 */
bool maps__are_present(struct maps *maps, u64 addr, u64 size);

/*
 * Whether @addr is in private, writable memory that has no page yet. The kernel fills that with
 * zeros at its first use, unless a userfaultfd serves it.
 */
bool maps__is_untouched(struct maps *maps, u64 addr);

/* As proc__read_memory() */
int maps__read(struct maps *maps, u64 addr, void *buf, size_t size);

/*
 * Point @block to the present block at @addr of @vma. It is copied to @buf unless we can see it in
 * its file, which holds until the maps are deleted or file_views__have_failed().
 */
int maps__read_block(struct maps *maps, const struct vma *vma, u64 addr, u8 *buf, const u8 **block);

/* The path or [label] of a mapping just found, or "". It is valid until the next call. */
const char *maps__name(struct maps *maps, const struct vma *vma);

/* Call @visit for each mapping of a process, in the order of their addresses. */
typedef void maps_visit_fn(const struct vma *vma, const char *name, void *arg);
int maps__for_each(pid_t tid, maps_visit_fn *visit, void *arg);

/* The same for maps that have been begun */
int maps__visit(struct maps *maps, maps_visit_fn *visit, void *arg);

#endif /* BRTYPE_TOOLS_LIVE_MAPS_H */
