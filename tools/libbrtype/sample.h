/* SPDX-License-Identifier: GPL-2.0 */
/* The handler of the clocks' signal, which takes a sample of the thread that it interrupts. */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_SAMPLE_H
#define BRTYPE_TOOLS_LIBBRTYPE_SAMPLE_H

/* Install the handler. Return 0 or a negative errno. */
int sample__init(void);

/* glibc installs its own at its first new thread. Ours passes on what is meant for that one. */
void sample__keep_handler(void);

/* Call this for each further thread that may run at once. A handler must not map memory. */
void sample__add_workspace(void);

/* Call this in a thread that is about to start another. */
void sample__before_thread(void);

void sample__after_fork(void);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_SAMPLE_H */
