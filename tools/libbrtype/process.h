/* SPDX-License-Identifier: GPL-2.0 */
/* This process's part in a recording. Whenever the library has none, ptrace samples it. */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_PROCESS_H
#define BRTYPE_TOOLS_LIBBRTYPE_PROCESS_H

#include "lib/base.h"

/* Whether the process was started as part of a recording */
bool process__is_recorded(void);

/* Begin to tick for the channel that @address names, if that is safe. */
void process__join(const char *address);
void process__leave(void);

/* Leave for good. Once this returns, the library makes no more system calls of its own. */
void process__give_up(void);

/* The same, because the program will make system calls that the library does not see. */
void process__give_up_on_unseen_calls(void);

/* Keep the programs that this process starts from loading the library. */
void process__withdraw(void);

/* The process is about to start a program with @environment, which this may change. */
void process__before_exec(char **environment);

/* The dynamic linker has mapped an object, and has yet to run its constructors. */
void process__check_objects(void);

/* The code at @caller is about to make memory executable. */
void process__check_generator(const void *caller);

/* The process may be about to stop being dumpable, after which the recorder can open nothing of it. */
void process__before_closing(void);

/* Whether ptrace() may have failed only because the recorder was tracing the thread */
bool process__may_compete_with_recorder(void);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_PROCESS_H */
