/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Deciding whether the library may tick in a process. It may if each system call there goes
 * through glibc, where its wrappers see it. Any thread of ours may call these.
 */
#ifndef BRTYPE_TOOLS_RECORD_PRELOAD_ADMISSION_H
#define BRTYPE_TOOLS_RECORD_PRELOAD_ADMISSION_H

#include "tools/libbrtype/channel.h"
#include "tools/live/maps.h"

/* The answer to ASK_ADMISSION */
enum channel_phase admission__judge_files(pid_t tid, struct maps *maps);

/* The answer to ASK_GENERATOR, for a caller in the file at @path */
enum channel_phase admission__judge_generator(const char *path);

#endif /* BRTYPE_TOOLS_RECORD_PRELOAD_ADMISSION_H */
