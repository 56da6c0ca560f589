/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping the program's handlers off the library's signal stacks.
 *
 * SA_ONSTACK means nothing until the program has a signal stack, so until then the kernel is not
 * given that flag. From then on, such a signal goes to a handler of the library's, which moves
 * the frame to where the kernel would have put it, and leaves the thread to ptrace.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_HANDLERS_H
#define BRTYPE_TOOLS_LIBBRTYPE_HANDLERS_H

#include <signal.h>

/* Each is a way to give the kernel an action with SA_ONSTACK. */
enum handlers_mode {
	HANDLERS_AS_GIVEN, /* no thread has a stack of the library's */
	HANDLERS_WITHOUT_FLAG,
	HANDLERS_MOVED,
	HANDLERS_MOVED_WITHOUT_CALLS, /* other signals are then not blocked during the move */
};

/* This also installs each such action again. */
void handlers__set_mode(enum handlers_mode mode);

/* The program is about to set a signal stack, or the library to stop looking for that. */
void handlers__expect_stacks(void);

/* The library has given up, and a seccomp filter is about to forbid any of its system calls. */
void handlers__expect_filter(void);

/*
 * Some code will ask the kernel for a thread's signal stack, and rely on getting its signals
 * there. It makes no system call.
 */
void handlers__stop_moving(void);

/* Do what sigaction() does without the library. */
int handlers__sigaction(int signal, const struct sigaction *new, struct sigaction *old);

/* signal() or one of its kin has returned @old. Return what it would have without the library. */
sighandler_t handlers__replaced(int signal, sighandler_t old);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_HANDLERS_H */
