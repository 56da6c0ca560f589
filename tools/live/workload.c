// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/base/message.h"
#include "tools/live/proc.h"
#include "tools/live/workload.h"

/* As in a shell */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND	127

/* Without "brtype" in it, so that killing by name leaves these two to tidy up. */
#define OBSERVER_NAME "brt-observer"
#define REAPER_NAME   "brt-reaper"

/* What the command must inherit from our own parent */
struct signal_state {
	sigset_t blocked;
	struct sigaction child_action;
};

static bool send_int(int fd, int value)
{
	return send(fd, &value, sizeof(value), MSG_NOSIGNAL) == sizeof(value);
}

static bool receive_int(int fd, int *value)
{
	return recv(fd, value, sizeof(*value), 0) == sizeof(*value);
}

static _Noreturn void run_command(const struct workload *workload, int gate,
				  const struct signal_state *inherited)
{
	int go, error;

	if (!send_int(gate, getpid()) || !receive_int(gate, &go))
		_exit(EXIT_FAILURE);

	if (workload->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	sigaction(SIGCHLD, &inherited->child_action, NULL);
	sigprocmask(SIG_SETMASK, &inherited->blocked, NULL);
	execvp(workload->argv[0], workload->argv);
	error = errno;
	send_int(gate, error);
	pr_err("cannot run %s: %s", workload->argv[0], strerror(error));
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* A pipe must close when the command closes it. */
static void drop_pipes(bool keep_stdout)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0)
		return;
	dup2(null, STDIN_FILENO);
	if (!keep_stdout)
		dup2(null, STDOUT_FILENO);
	close(null);
}

static void close_spare_fds(const struct workload *workload)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(workload->spare_fds); i++)
		if (workload->spare_fds[i] > 0)
			close(workload->spare_fds[i]);
}

void workload__plug_standard_fds(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		;
	if (fd >= 0)
		close(fd);
}

void workload__release(struct workload *workload)
{
	drop_pipes(workload->keep_stdout);
	if (workload->argv)
		send_int(workload->gate, 0);
}

/* A successful exec closes the gate without a word. */
bool workload__has_started(struct workload *workload)
{
	ssize_t len;
	int error;

	if (!workload->started && !workload->failed) {
		len = recv(workload->gate, &error, sizeof(error), MSG_DONTWAIT);
		workload->started = !len;
		workload->failed = len > 0;
	}
	return workload->started;
}

/* If the command has ended, wait for the reaper, which then has its status and its times. */
static bool is_reaped(const struct workload *workload)
{
	siginfo_t info;

	return workload->argv && !proc__is_alive(workload->pid) &&
	       !waitid(P_PID, workload->reaper, &info, WEXITED | WNOWAIT);
}

int workload__times(const struct workload *workload, struct cpu_times *times)
{
	struct proc_stat reaper = {}, process = {};
	int err = proc__stat(workload->reaper, &reaper);

	proc__process_stat(workload->pid, &process);
	/* For a moment, both have the command's time. */
	if (is_reaped(workload)) {
		process = (struct proc_stat){};
		err = proc__stat(workload->reaper, &reaper);
	}
	times->all = reaper.child_runtime + process.runtime + process.child_runtime;
	times->user = reaper.child_user_time + process.user_time + process.child_user_time;
	return err;
}

int workload__status(const struct workload *workload)
{
	return is_reaped(workload) ? workload->news->status : 0;
}

/* A signal that was sent to the whole job has reached the observer too, and the command. */
static void pass_on(const struct workload *workload, int signal)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	/* If the job has been continued since, the kernel has dropped our copy of its stop. */
	if (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU)
		sigaddset(&set, SIGCONT);
	if (sigtimedwait(&set, NULL, &(struct timespec){}) < 0 ||
	    getpgid(workload->pid) != getpgrp())
		kill(workload->pid, signal);
}

static bool is_stopped(pid_t pid)
{
	struct proc_stat stat;

	return !proc__stat(pid, &stat) && (stat.state == 'T' || stat.state == 't');
}

bool workload__serve(struct workload *workload)
{
	ssize_t len;
	int signal;

	while ((len = recv(workload->control, &signal, sizeof(signal), MSG_DONTWAIT)) > 0) {
		if (signal == workload->own_signal)
			workload->got_own_signal = true;
		else
			pass_on(workload, signal);
	}
	/* Somebody has continued the command alone. */
	if (workload->news->front_is_stopped && !is_stopped(workload->pid))
		kill(workload->front, SIGCONT);
	return len < 0 && errno == EAGAIN;
}

static void raise_by_default(int signal)
{
	struct sigaction former;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	sigaction(signal, &(struct sigaction){ .sa_handler = SIG_DFL }, &former);
	kill(getpid(), signal);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	sigaction(signal, &former, NULL);
}

void workload__exit_alike(const struct workload *workload)
{
	if (!WIFSIGNALED(workload->status))
		exit(WEXITSTATUS(workload->status));
	/* Our own core dump would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0L);
	raise_by_default(WTERMSIG(workload->status));
	exit(128 + WTERMSIG(workload->status));
}

/**
 * struct front - the process that the user started
 * @command: 0 if there is none, or no longer
 * @observer: likewise
 * @control: carries signals to the observer, and is closed to make it finish
 * @reports: brings the reaper's id, the command's, and then each status of the command
 */
struct front {
	struct workload *workload;
	pid_t command;
	pid_t observer;
	int control;
	int reports;
	int result;
};

static void finish_observer(struct front *front)
{
	if (front->control >= 0)
		close(front->control);
	front->control = -1;
}

static void follow_command(struct front *front, int status)
{
	if (WIFSTOPPED(status)) {
		front->workload->news->front_is_stopped = true;
		raise_by_default(WSTOPSIG(status));
		front->workload->news->front_is_stopped = false;
	} else {
		front->workload->status = status;
		front->command = 0;
		finish_observer(front);
	}
}

/* If the reaper is killed, the command becomes our own child. */
static void reap_children(struct front *front)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
		if (pid == front->command) {
			follow_command(front, status);
		} else if (pid == front->observer && !WIFSTOPPED(status)) {
			front->observer = 0;
			front->result = WIFEXITED(status) ? WEXITSTATUS(status) : -EINTR;
			if (WIFSIGNALED(status))
				pr_err("the observing process has died (%s); the program runs on unobserved",
				       strsignal(WTERMSIG(status)));
		}
	}
}

static void serve_report(struct front *front)
{
	int status;

	if (receive_int(front->reports, &status)) {
		follow_command(front, status);
	} else {
		close(front->reports);
		front->reports = -1;
	}
}

static bool is_nohup(void)
{
	struct sigaction action;

	return !sigaction(SIGHUP, NULL, &action) && action.sa_handler == SIG_IGN;
}

static void serve_signal(struct front *front, const struct signalfd_siginfo *info)
{
	int signal = info->ssi_signo;

	if (signal == SIGCHLD) {
		reap_children(front);
	} else if (signal == front->workload->own_signal) {
		send_int(front->control, signal);
	} else if (!front->command) {
		if (signal == SIGTSTP)
			raise_by_default(signal);
		else if (signal == SIGINT || signal == SIGTERM || signal == SIGQUIT ||
			 (signal == SIGHUP && !is_nohup()))
			finish_observer(front);
	} else if (info->ssi_code == SI_USER && (pid_t)info->ssi_pid == front->observer) {
		/* It only woke us. */
	} else if (!send_int(front->control, signal) && info->ssi_code != SI_KERNEL) {
		kill(front->command, signal);
	}
}

static int explain_failure(void)
{
	int err = -errno;

	pr_err("cannot start a process: %s", strerror(-err));
	return err;
}

static _Noreturn void run_reaper(const struct workload *workload, int gate, int reports,
				 const struct signal_state *inherited)
{
	pid_t command, pid;
	int status;

	prctl(PR_SET_CHILD_SUBREAPER, 1L);
	command = fork();
	if (command < 0)
		_exit(-explain_failure());
	if (!command)
		run_command(workload, gate, inherited);

	prctl(PR_SET_NAME, REAPER_NAME);
	close(gate);
	close_spare_fds(workload);
	drop_pipes(false);
	send_int(reports, getpid());
	send_int(reports, command);
	do {
		pid = waitpid(-1, &status, WUNTRACED);
		if (pid == command)
			send_int(reports, status);
	} while (pid > 0 && (pid != command || WIFSTOPPED(status)));
	workload->news->status = pid == command ? status : 0;
	_exit(EXIT_SUCCESS);
}

static int start_command(struct workload *workload, int reports,
			 const struct signal_state *inherited)
{
	int gate[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, gate))
		return explain_failure();
	workload->reaper = fork();
	if (workload->reaper < 0)
		return explain_failure();
	if (!workload->reaper) {
		close(workload->control);
		close(gate[0]);
		run_reaper(workload, gate[1], reports, inherited);
	}
	close(gate[1]);
	workload->gate = gate[0];
	return receive_int(workload->gate, &workload->pid) ? 0 : -ECHILD;
}

/* From now on the front's sends fail, and it signals the command itself. */
static void pass_on_last_signals(struct workload *workload)
{
	shutdown(workload->control, SHUT_RD);
	workload__serve(workload);
}

static int start_observer(struct front *front, const struct signal_state *inherited,
			  int (*observe)(struct workload *, void *), void *arg)
{
	struct workload *workload = front->workload;
	int control[2], reports[2], err;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, control) ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, reports))
		return explain_failure();
	front->observer = fork();
	if (front->observer < 0)
		return explain_failure();
	if (!front->observer) {
		close(control[0]);
		close(reports[0]);
		workload->control = control[1];
		err = workload->argv ? start_command(workload, reports[1], inherited) : 0;
		close(reports[1]);
		prctl(PR_SET_NAME, OBSERVER_NAME);
		err = -err ?: observe(workload, arg);
		pass_on_last_signals(workload);
		exit(err);
	}
	close(control[1]);
	close(reports[1]);
	front->control = control[0];
	front->reports = reports[0];
	if (receive_int(front->reports, &workload->reaper))
		receive_int(front->reports, &front->command);
	return 0;
}

int workload__run(struct workload *workload, int (*observe)(struct workload *workload, void *arg),
		  void *arg)
{
	struct front front = { .workload = workload };
	struct signal_state inherited;
	int signals, err;
	sigset_t all;

	workload->front = getpid();
	workload->started = !workload->argv;
	workload->news = mmap(NULL, sizeof(*workload->news), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	sigfillset(&all);
	signals = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
	if (workload->news == MAP_FAILED || signals < 0)
		return explain_failure();
	fflush(NULL);
	sigprocmask(SIG_SETMASK, &all, &inherited.blocked);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &inherited.child_action);
	prctl(PR_SET_CHILD_SUBREAPER, 1L);
	err = start_observer(&front, &inherited, observe, arg);
	if (err)
		return err;

	close_spare_fds(workload);
	drop_pipes(workload->keep_stdout);
	while (front.command || front.observer) {
		struct pollfd fds[] = { { front.reports, POLLIN, 0 }, { signals, POLLIN, 0 } };
		struct signalfd_siginfo info;

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents)
			serve_report(&front);
		else if (read(signals, &info, sizeof(info)) == sizeof(info))
			serve_signal(&front, &info);
	}
	/* This adds the command's CPU time to ours, for whoever measures that. */
	if (workload->reaper)
		waitpid(workload->reaper, NULL, 0);
	return front.result;
}
