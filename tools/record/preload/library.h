/* SPDX-License-Identifier: GPL-2.0 */
/* Whether libbrtype can work on this machine, and getting a command to load it. */
#ifndef BRTYPE_TOOLS_RECORD_PRELOAD_LIBRARY_H
#define BRTYPE_TOOLS_RECORD_PRELOAD_LIBRARY_H

#include "lib/base.h"

/* These return NULL if all is well, and otherwise the reason, for the caller to free. */
char *library__why_unusable(void);
char *library__why_not_loadable(void);

/* The kernel's tick, which is the shortest period of the library's clocks, in nanoseconds */
u64 library__tick(void);

/* Make every program that is started from now on load it, and find the @channel. */
void library__set_environment(const char *channel);

#endif /* BRTYPE_TOOLS_RECORD_PRELOAD_LIBRARY_H */
