// SPDX-License-Identifier: GPL-2.0
#include "lib/stop.h"

static const char *const names[BRT_STOP_NR] = {
	[BRT_GO] = "none",
	[BRT_STOP_FULL] = "full",
	[BRT_STOP_SYSCALL] = "syscall",
	[BRT_STOP_UNMODELLED] = "unmodelled",
	[BRT_STOP_VOLATILE] = "volatile",
	[BRT_STOP_UNDEFINED] = "undefined",
	[BRT_STOP_MEMORY] = "memory",
	[BRT_STOP_EXCEPTION] = "exception",
	[BRT_STOP_STORES] = "stores",
	[BRT_STOP_PAGES] = "pages",
	[BRT_STOP_BUDGET] = "budget",
	[BRT_STOP_MODE] = "mode",
	[BRT_STOP_KERNEL] = "kernel",
	[BRT_STOP_THROTTLED] = "throttled",
};

const char *brt_stop_name(enum brt_stop stop)
{
	return names[stop];
}
