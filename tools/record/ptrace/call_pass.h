/* SPDX-License-Identifier: GPL-2.0 */
/* Letting a stopped thread run until a system call has returned. The calling thread is the tracer. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_CALL_PASS_H
#define BRTYPE_TOOLS_RECORD_PTRACE_CALL_PASS_H

#include "tools/record/ptrace/stop.h"

/* Whether a thread with this @status may stay traced, as far as that can harm the other threads */
bool call_pass__is_safe_for(pid_t tid, const struct proc_status *status);

/* Whether a thread may make the call @nr, with this first @argument, while it is traced */
bool call_pass__is_safe_call(pid_t tid, long nr, int argument);

/* Wait until a thread that has been seized stops for @signal, which it is then not given. */
bool call_pass__begin(struct stopper *stopper, int signal);

/*
 * Let the stopped thread run until the call @nr returns, and load its registers. Return false if
 * something else comes first, such as the time @end. stopper__let_go() must then follow.
 */
bool call_pass__run(struct stopper *stopper, long nr, u64 end);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_CALL_PASS_H */
