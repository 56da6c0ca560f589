// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: server WORKERS
 *
 * A pool of workers serves short requests in turn, from a client on loopback. Every other worker
 * does light work, and the rest three times as much. Each SIGUSR1 prints the CPU time that each
 * kind has spent in that work, in nanoseconds. It ends when there is a file named "done".
 */
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "selftests/brtype/harness/modes.h"
#include "tools/base/clock.h"

#define MAX_WORKERS 1000
#define LIGHT_TURNS 100000

static int sockets[MAX_WORKERS];
static _Atomic u64 spent[2];
static __thread volatile unsigned long sink;

static __attribute__((noipa)) void light_request(void)
{
	for (unsigned long i = 0; i < LIGHT_TURNS; i++)
		sink += i;
}

static __attribute__((noipa)) void heavy_request(void)
{
	for (unsigned long i = 0; i < 3UL * LIGHT_TURNS; i++)
		sink += i;
}

static u64 cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static void *serve(void *arg)
{
	int *socket = arg, kind = (int)(socket - sockets) % 2;
	char byte;

	while (read(*socket, &byte, 1) == 1) {
		u64 start = cpu_time();

		(kind ? heavy_request : light_request)();
		spent[kind] += cpu_time() - start;
		REQUIRE(write(*socket, &byte, 1) == 1);
	}
	return NULL;
}

static _Noreturn void run_client(const struct sockaddr_in *address, int nr)
{
	char byte = 0;

	for (int i = 0; i < nr; i++) {
		sockets[i] = socket(AF_INET, SOCK_STREAM, 0);
		REQUIRE(!connect(sockets[i], (const struct sockaddr *)address, sizeof(*address)));
	}
	for (int i = 0; write(sockets[i], &byte, 1) == 1 && read(sockets[i], &byte, 1) == 1;)
		i = (i + 1) % nr;
	_exit(0);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, {} };
	int listener = socket(AF_INET, SOCK_STREAM, 0), nr = (int)strtol(argv[1], NULL, 10);
	socklen_t size = sizeof(address);
	pthread_t thread;
	sigset_t all;

	REQUIRE(nr > 0 && nr <= MAX_WORKERS);
	REQUIRE(!bind(listener, (struct sockaddr *)&address, size) && !listen(listener, nr));
	REQUIRE(!getsockname(listener, (struct sockaddr *)&address, &size));
	if (!fork())
		run_client(&address, nr);

	/* As in many servers, no worker takes a signal. */
	sigfillset(&all);
	sigdelset(&all, SIGTERM);
	sigprocmask(SIG_SETMASK, &all, NULL);
	for (int i = 0; i < nr; i++) {
		sockets[i] = accept(listener, NULL, NULL);
		REQUIRE(!pthread_create(&thread, NULL, serve, &sockets[i]));
	}
	setlinebuf(stdout);
	puts("ready");
	while (!is_done())
		if (sigtimedwait(&all, NULL, &(struct timespec){ .tv_nsec = 100000000 }) == SIGUSR1)
			printf("%llu %llu\n", spent[0], spent[1]);
	return 0;
}
