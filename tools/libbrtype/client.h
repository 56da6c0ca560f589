/* SPDX-License-Identifier: GPL-2.0 */
/* The library's end of the channel. */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_CLIENT_H
#define BRTYPE_TOOLS_LIBBRTYPE_CLIENT_H

#include "tools/libbrtype/channel.h"

/*
 * Map the channel that @text, a value of CHANNEL_VARIABLE, names. Return false if this process
 * is more confined than the recorder. Until that is ruled out, it makes only system calls that
 * the dynamic linker has just made.
 */
bool client__connect(const char *text);

/* The rest is for a thread that is inside the gate, or is closing it. */

void client__disconnect(void);
void client__after_fork(void);

/* Return the answer, which is SLOT_ASKED if none has come. */
enum channel_phase client__ask(enum channel_question question, const void *address, size_t size);

/* Tell the recorder whether a thread has a clock. */
void client__mark(int tid, bool has_clock);

/* Of user CPU time between two ticks, in nanoseconds */
u64 client__period(void);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_CLIENT_H */
