/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running a command for an observer to watch.
 *
 * The process that the user started stands in for the command: it passes signals on to
 * it, stops when it stops and ends as it ends. Its child is the observer, which no signal
 * disturbs, and which ends in good order if the first process is killed.
 *
 * Yama lets only ancestors trace a process. So the observer's child, the reaper, is the
 * command's parent and takes in its orphans. It does nothing but report on the command.
 */
#ifndef BRTYPE_TOOLS_LIVE_WORKLOAD_H
#define BRTYPE_TOOLS_LIVE_WORKLOAD_H

#include <sys/types.h>

#include "tools/live/proc.h"

/* The observer calls workload__serve() at least this often, in nanoseconds. */
#define WORKLOAD_SERVE_PERIOD 100000000ULL

/* What the other two processes share with the observer */
struct workload_news {
	bool front_is_stopped;
	int status;
};

/**
 * struct workload - the caller sets @argv, and zeroes the rest
 * @argv: the command, or NULL to wait for a signal to finish
 * @pid: the command's, or 0
 * @reaper: the command's parent, or 0
 * @keep_stdout: we write to standard output after the command has started
 * @stdout_to_stderr: keep the command's output off our own standard output
 * @spare_fds: those above 0 are only the observer's, and must not keep a deleted file alive
 * @own_signal: if not 0, this signal is for the observer and not for the command
 * @got_own_signal: the observer clears this
 * @status: how the command ended, as from wait(2)
 * @control: when this can be read, workload__serve() has work
 */
struct workload {
	char **argv;
	pid_t pid;
	pid_t reaper;
	bool keep_stdout;
	bool stdout_to_stderr;
	int spare_fds[2];
	int own_signal;
	bool got_own_signal;
	int status;
	int control;

	int gate;
	bool started;
	bool failed;
	pid_t front;
	volatile struct workload_news *news;
};

/*
 * Call this before opening any file. A standard descriptor that is closed then
 * stays closed for the command, and never becomes one of ours.
 */
void workload__plug_standard_fds(void);

/*
 * Call @observe in a process of its own, and wait for both it and the command.
 * Return its result, from 0 to 255, or a negative errno that has been explained.
 * Most signals are blocked afterwards.
 */
int workload__run(struct workload *workload, int (*observe)(struct workload *workload, void *arg),
		  void *arg);

/* End this process in the way that the command ended. */
_Noreturn void workload__exit_alike(const struct workload *workload);

/* The calls below are for the observer. */

/* Let the command start. It never does if the observer returns first. */
void workload__release(struct workload *workload);

/* Whether the command's program has been started. A failure to start has been explained. */
bool workload__has_started(struct workload *workload);

/* The CPU time of the command, and of all its descendants that have been waited for */
int workload__times(const struct workload *workload, struct cpu_times *times);

/* How the command has ended, as from wait(2), or 0 if it has not. */
int workload__status(const struct workload *workload);

/* Return false when it is time to finish. */
bool workload__serve(struct workload *workload);

#endif /* BRTYPE_TOOLS_LIVE_WORKLOAD_H */
