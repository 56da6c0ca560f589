// SPDX-License-Identifier: GPL-2.0
#include "lib/names.h"
#include "uapi/brtype.h"

static const char *const type_names[PERF_BR_MAX] = {
	[PERF_BR_UNKNOWN] = "UNKNOWN",	 [PERF_BR_COND] = "COND",
	[PERF_BR_UNCOND] = "UNCOND",	 [PERF_BR_IND] = "IND",
	[PERF_BR_CALL] = "CALL",	 [PERF_BR_IND_CALL] = "IND_CALL",
	[PERF_BR_RET] = "RET",		 [PERF_BR_SYSCALL] = "SYSCALL",
	[PERF_BR_SYSRET] = "SYSRET",	 [PERF_BR_COND_CALL] = "COND_CALL",
	[PERF_BR_COND_RET] = "COND_RET", [PERF_BR_ERET] = "ERET",
	[PERF_BR_IRQ] = "IRQ",		 [PERF_BR_SERROR] = "SERROR",
	[PERF_BR_NO_TX] = "NO_TX",	 [PERF_BR_EXTEND_ABI] = "EXTEND_ABI",
};

const char *brt_type_name(unsigned int type)
{
	return type_names[type];
}
