/* SPDX-License-Identifier: GPL-2.0 */
/* The look-ahead's reader, for an interrupt that has come straight from the current thread's user code. */
#ifndef BRTYPE_KERNEL_READER_H
#define BRTYPE_KERNEL_READER_H

#include <linux/mm_types.h>

#include "lib/reader.h"

/**
 * struct brt_task_reader - one CPU's reader
 * @base: the interface
 * @workspace: see kernel/thread.h
 * @nr_pages: how many @pages are held
 * @pages: at most one for each block and kind of access
 */
struct brt_task_reader {
	struct brt_reader base;
	void *workspace;
	unsigned int nr_pages;
	struct page *pages[3 * BRT_MAX_BLOCKS];
};

void brt_task_reader_init(struct brt_task_reader *reader, void *workspace);

/* Let go of the pages that a look-ahead has mapped. */
void brt_task_reader_release(struct brt_task_reader *reader);

#endif /* BRTYPE_KERNEL_READER_H */
