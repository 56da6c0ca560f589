// SPDX-License-Identifier: GPL-2.0
#include "tools/record/ptrace/cpu.h"

const struct trace_cpu *trace_cpu__probe(void)
{
	return NULL;
}
