/* SPDX-License-Identifier: GPL-2.0 */
/* uthash, set up for the tools. */
#ifndef BRTYPE_TOOLS_BASE_HASH_H
#define BRTYPE_TOOLS_BASE_HASH_H

#include "tools/base/alloc.h"

#include <uthash.h>

/* Empty a table whose handle is called hh, and pass each item to @release. */
#define HASH_DESTROY(head, release)                 \
	do {                                        \
		typeof(head) _item = (head), _next; \
		HASH_CLEAR(hh, head);               \
		for (; _item; _item = _next) {      \
			_next = _item->hh.next;     \
			release(_item);             \
		}                                   \
	} while (0)

#endif /* BRTYPE_TOOLS_BASE_HASH_H */
