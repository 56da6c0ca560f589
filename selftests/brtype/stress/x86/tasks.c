// SPDX-License-Identifier: GPL-2.0
/* Jobs whose tasks come and go, or are interrupted by others. */
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/brtype/stress/x86/job.h"

#define INT3  0xcc
#define STEPS 20

static pid_t fork_or_exit(void)
{
	pid_t child = fork();

	job__require(child >= 0, "fork");
	return child;
}

static bool exits_well(pid_t child)
{
	int status;

	return waitpid(child, &status, 0) == child && !status;
}

static void *sum_forever(void *unused)
{
	while (job__sum_is_right())
		;
	abort();
}

/* One child exits and one execs, each with a second thread that is still at work. */
static bool processes_round(void)
{
	pid_t children[2];

	for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
		children[i] = fork_or_exit();
		if (children[i])
			continue;
		job__start_thread(sum_forever);
		if (i)
			job__require(!execlp("true", "true", NULL), "run true");
		_exit(!job__sum_is_right());
	}
	return exits_well(children[0]) && exits_well(children[1]);
}

const struct job processes_job = {
	.name = "fork, exec and exit",
	.round = processes_round,
};

static volatile sig_atomic_t raised, alarms;

static void on_signal(int signal)
{
	if (signal == SIGALRM)
		alarms = 1;
	else
		raised++;
	/* Long enough for ticks to fall in the handler. */
	for (int i = 0; i < 2000; i++)
		job_mark();
}

static void start_signals(void)
{
	signal(SIGALRM, on_signal);
	signal(SIGUSR1, on_signal);
}

/* The alarm falls in the middle of a sum. */
static bool signals_round(void)
{
	raised = alarms = 0;
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 1000 }, NULL);
	while (!alarms)
		if (!job__sum_is_right())
			return false;
	return !raise(SIGUSR1) && raised == 1;
}

const struct job signals_job = {
	.name = "signals",
	.start = start_signals,
	.round = signals_round,
	.is_witness = job__reaches_mark,
};

static bool resumes_and_traps(enum __ptrace_request request, pid_t child)
{
	int status;

	return !ptrace(request, child, 0, 0) && waitpid(child, &status, 0) == child &&
	       WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP;
}

static __attribute__((noreturn)) void be_debugged(void)
{
	bool right;

	job__require(!ptrace(PTRACE_TRACEME, 0, 0, 0), "be traced");
	raise(SIGSTOP);
	right = job__sum_is_right();
	job_mark();
	_exit(!right || !job__sum_is_right());
}

/* The breakpoint replaces the first of the mark's returns, and the child goes on with the second. */
static bool debugger_round(void)
{
	pid_t child = fork_or_exit();
	long word;

	if (!child)
		be_debugged();
	if (waitpid(child, NULL, 0) != child)
		return false;
	word = ptrace(PTRACE_PEEKTEXT, child, job_mark, 0);
	if (ptrace(PTRACE_POKETEXT, child, job_mark, (word & ~0xffL) | INT3) ||
	    !resumes_and_traps(PTRACE_CONT, child))
		return false;
	for (int i = 0; i < STEPS; i++)
		if (!resumes_and_traps(PTRACE_SINGLESTEP, child))
			return false;
	return !ptrace(PTRACE_DETACH, child, 0, 0) && exits_well(child);
}

const struct job debugger_job = {
	.name = "a debugger",
	.round = debugger_round,
};
