/* SPDX-License-Identifier: GPL-2.0 */
/* This process's part in a recording. */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_PROCESS_H
#define BRTYPE_TOOLS_LIBBRTYPE_PROCESS_H

#include "tools/libbrtype/channel.h"

/* The library is built with hidden symbols. */
#define EXPORTED __attribute__((visibility("default")))

/**
 * struct process - the members are set while it is not sampling
 * @channel: the recorder's
 * @settings: a copy of the channel's, which has been checked
 * @filter: from @settings
 * @pid: tells this process from a child of vfork() or of a raw clone
 * @program: as in a sample
 * @has_exec: likewise
 * @page_size: the kernel's
 */
struct process {
	struct channel *channel;
	struct channel_settings settings;
	struct brt_filter filter;
	pid_t pid;
	u64 program;
	bool has_exec;
	unsigned long page_size;
};

extern struct process process;

/* Join the recording that the environment names, if any. Only the first call does anything. */
void process__init(void);

/* Begin to sample for the channel at @path. Return 0 or a negative errno. */
int process__join(const char *path);

/* Stop sampling. Once this returns, no thread is in a sample. */
void process__leave(void);

/* The same for good, and the library then makes no more system calls. ptrace takes over. */
void process__give_up(void);

bool process__is_sampling(void);

/*
 * The library's system calls stand between these two, since a seccomp filter may be on its way.
 * If the first returns false, they must not be made.
 */
bool process__enter(void);
void process__exit(void);

u64 process__now(void);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_PROCESS_H */
