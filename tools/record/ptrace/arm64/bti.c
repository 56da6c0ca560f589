// SPDX-License-Identifier: GPL-2.0
/* Only /proc/PID/smaps tells, and it is slow to read, so the answer for each mapping is kept. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/live/proc.h"
#include "tools/record/ptrace/arm64/bti.h"
#include "tools/record/ptrace/snapshot.h"

#define NR_ANSWERS 256

struct answer {
	const struct maps *maps;
	struct vma vma;
	bool guarded;
};

static bool read_flag(pid_t tid, u64 addr)
{
	FILE *smaps = fdopen(proc__open(tid, "smaps"), "r");
	unsigned long long start, end;
	bool inside = false, guarded = true;
	char *line = NULL;
	size_t size = 0;

	if (!smaps)
		return true;
	while (getline(&line, &size, smaps) > 0) {
		if (sscanf(line, "%llx-%llx", &start, &end) == 2) {
			inside = addr >= start && addr < end;
		} else if (inside && !strncmp(line, "VmFlags:", strlen("VmFlags:"))) {
			guarded = strstr(line, " bt ");
			break;
		}
	}
	free(line);
	fclose(smaps);
	return guarded;
}

static bool is_for(const struct answer *answer, const struct maps *maps, const struct vma *vma)
{
	return answer->maps == maps && answer->vma.start == vma->start &&
	       answer->vma.end == vma->end && answer->vma.inode == vma->inode;
}

bool bti__is_guarded(struct brt_reader *reader, u64 addr)
{
	static __thread struct answer answers[NR_ANSWERS];
	static __thread unsigned int oldest;
	struct snapshot *snapshot = container_of(reader, struct snapshot, reader);
	const struct vma *vma = snapshot__vma(snapshot, addr, BRT_EXEC);
	struct answer *answer;

	if (!vma)
		return true;
	for (answer = answers; answer < answers + NR_ANSWERS; answer++)
		if (is_for(answer, snapshot->maps, vma))
			return answer->guarded;
	answer = &answers[oldest++ % NR_ANSWERS];
	*answer = (struct answer){ snapshot->maps, *vma, read_flag(snapshot->tid, addr) };
	return answer->guarded;
}
