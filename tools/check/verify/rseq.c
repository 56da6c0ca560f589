// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/rseq.h>
#include <sys/ptrace.h>

#include "tools/check/verify/rseq.h"
#include "tools/live/proc.h"

void rseq_watch__begin(struct rseq_watch *watch, pid_t tid)
{
	struct __ptrace_rseq_configuration config;

	*watch = (struct rseq_watch){ .tid = tid };
	if (ptrace(PTRACE_GET_RSEQ_CONFIGURATION, tid, sizeof(config), &config) > 0 &&
	    !proc__read_memory(tid, config.rseq_abi_pointer, &watch->first, sizeof(watch->first)))
		watch->addr = config.rseq_abi_pointer;
}

int rseq_watch__check(const struct rseq_watch *watch, u64 ip)
{
	struct rseq_cs section;
	struct rseq_area now;

	if (!watch->addr || proc__read_memory(watch->tid, watch->addr, &now, sizeof(now)))
		return 0;
	if (now.cpu_id != watch->first.cpu_id || now.mm_cid != watch->first.mm_cid)
		return -EINTR;
	if (now.rseq_cs && !proc__read_memory(watch->tid, now.rseq_cs, &section, sizeof(section)) &&
	    ip - section.start_ip < section.post_commit_offset)
		return -EOPNOTSUPP;
	return 0;
}
