/* SPDX-License-Identifier: GPL-2.0 */
/* Test programs that do one of several things, chosen by their first argument. */
#ifndef BRTYPE_SELFTESTS_HARNESS_MODES_H
#define BRTYPE_SELFTESTS_HARNESS_MODES_H

#include "lib/base.h"

/* End the program with a message unless @condition holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : modes__fail(#condition, __LINE__))

/* @run returns the exit status. */
struct mode {
	const char *name;
	int (*run)(void);
};

/* The arguments after the mode's name */
extern char **mode_args;

int modes__main(const struct mode *modes, size_t nr, char **argv);
_Noreturn void modes__fail(const char *condition, int line);

/* Use this much of the thread's CPU time, nearly all of it in calls of @work. */
void spend_ms(unsigned int ms, void (*work)(void));

/* A few microseconds of calls and branches */
void busy_work(void);

/* Whether the test has made a file named "done", to end the program. */
bool is_done(void);

#endif /* BRTYPE_SELFTESTS_HARNESS_MODES_H */
