/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder's end of the channel: threads that answer the library. Each stays on one CPU, and
 * works while the thread that has asked there waits, so their number grows with the load.
 */
#ifndef BRTYPE_TOOLS_RECORD_PRELOAD_SERVERS_H
#define BRTYPE_TOOLS_RECORD_PRELOAD_SERVERS_H

#include <sys/queue.h>

#include "tools/libbrtype/channel.h"
#include "tools/record/sampler.h"
#include "tools/record/source.h"

/* @program and @has_exec are as in a request. */
struct served_sample {
	pid_t pid, tid;
	u64 program;
	bool has_exec;
	char comm[PROC_COMM_SIZE];
	struct computed_sample *computed;
	STAILQ_ENTRY(served_sample) link;
};

STAILQ_HEAD(served_samples, served_sample);

/* Make the channel, and return its address as text; or NULL with errno set. */
char *servers__open_channel(u64 period);

/* Begin to answer, in the process that has opened the channel or in a child of it. */
int servers__start(const struct recording_plan *plan);

/* Answer no more. Threads that are waiting go on, and their clocks stop. */
void servers__stop(void);

/* Move the samples to @taken, oldest first, and return how many have been lost meanwhile. */
u64 servers__take(struct served_samples *taken);

/* Whether the library has a clock for this thread, and whether it has had one for any. */
bool servers__has_clock(pid_t tid, u64 start_stack);
bool servers__have_admitted(void);

#endif /* BRTYPE_TOOLS_RECORD_PRELOAD_SERVERS_H */
