/* SPDX-License-Identifier: GPL-2.0 */
/* Why a computed stack ends. */
#ifndef BRTYPE_LIB_STOP_H
#define BRTYPE_LIB_STOP_H

enum brt_stop {
	BRT_GO, /* no reason to stop; never the result of a look-ahead */
	BRT_STOP_FULL, /* the stack has its depth, or has covered its time */
	BRT_STOP_SYSCALL,
	BRT_STOP_UNMODELLED, /* an instruction that has no model, or is invalid */
	BRT_STOP_VOLATILE, /* a random number, the CPU's features, or a clock that is closed */
	BRT_STOP_UNDEFINED, /* a value that the manual leaves undefined is needed */
	BRT_STOP_MEMORY, /* a page is absent, closed to the access, or aliased */
	BRT_STOP_EXCEPTION, /* a division by zero, a misaligned operand or the like */
	BRT_STOP_STORES, /* the store buffer is full */
	BRT_STOP_PAGES, /* the page cache is full */
	BRT_STOP_BUDGET,
	BRT_STOP_MODE, /* a 32-bit task, or another mode that has no model */
	BRT_STOP_KERNEL, /* the tick fell at a level, mostly the kernel's, that was not asked for */
	BRT_STOP_THROTTLED, /* look-aheads have had their share of the CPU's time */
	BRT_STOP_NR,
};

/* One lower-case word. Users' scripts read these names. */
const char *brt_stop_name(enum brt_stop stop);

#endif /* BRTYPE_LIB_STOP_H */
