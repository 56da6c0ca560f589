// SPDX-License-Identifier: GPL-2.0
/* Programs that fail if a tracer shows in a system call. Each passes without a tracer too. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "selftests/brtype/harness/modes.h"
#include "tools/base/clock.h"

#define CHUNK  (1 << 20)
#define ROUNDS 60

static u8 pattern[CHUNK], buffer[CHUNK];
static volatile sig_atomic_t handled;

static void note_signal(int signal)
{
	handled++;
}

/* Have a child send us @signal every @pause microseconds, until we end. */
static void pester(int signal, unsigned int pause)
{
	pid_t parent = getpid();

	if (fork())
		return;
	closefrom(0);
	while (!usleep(pause) && getppid() == parent)
		kill(parent, signal);
	_exit(0);
}

/* Each of the calls that the kernel does not repeat by itself */
static void wait_in_every_way(unsigned int ms, unsigned int rounds)
{
	struct timespec limit = { ms / 1000, ms % 1000 * NSEC_PER_MSEC };
	struct timeval socket_limit = { limit.tv_sec, limit.tv_nsec / 1000 };
	int epoll = epoll_create1(0), semaphore = semget(IPC_PRIVATE, 1, 0600);
	struct epoll_event event;
	unsigned int way, round;
	bool as_usual = true;
	int sockets[2];
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR2);
	REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &socket_limit, sizeof(socket_limit));
	for (round = 0; as_usual && round < 5 * rounds; round++) {
		u64 start = clock__now();

		way = round % 5;
		if (way == 0)
			as_usual = !epoll_wait(epoll, &event, 1, ms);
		else if (way == 1)
			as_usual = !epoll_pwait(epoll, &event, 1, ms, &set);
		else if (way == 2)
			as_usual = sigtimedwait(&set, NULL, &limit) < 0 && errno == EAGAIN;
		else if (way == 3)
			as_usual = semtimedop(semaphore, &(struct sembuf){ 0, -1, 0 }, 1, &limit) &&
				   errno == EAGAIN;
		else
			as_usual = read(sockets[0], buffer, 1) < 0 && errno == EAGAIN;
		/* A socket counts in scheduler ticks. */
		as_usual &= clock__now() - start + (way == 4) * 10 * NSEC_PER_MSEC >=
			    ms * NSEC_PER_MSEC;
		if (!as_usual)
			fprintf(stderr, "way %u: %s after %llu us\n", way, strerror(errno),
				(clock__now() - start) / NSEC_PER_USEC);
	}
	semctl(semaphore, 0, IPC_RMID);
	REQUIRE(as_usual);
}

/* Two processes wake each other, so each is often just entering its call when it is stopped. */
static int ping_pong(void)
{
	int there[2], back[2], epoll, status = 0;
	struct epoll_event event = { EPOLLIN, {} };
	bool first;
	u64 end;

	REQUIRE(!pipe(there) && !pipe(back));
	first = fork();
	close(first ? back[1] : there[1]);
	epoll = epoll_create1(0);
	epoll_ctl(epoll, EPOLL_CTL_ADD, first ? back[0] : there[0], &event);
	REQUIRE(!first || write(there[1], "x", 1) == 1);
	for (end = clock__now() + NSEC_PER_SEC; !first || clock__now() < end;) {
		REQUIRE(epoll_wait(epoll, &event, 1, first ? -1 : 600000) == 1);
		if (read(first ? back[0] : there[0], buffer, 1) != 1)
			break;
		REQUIRE(write(first ? there[1] : back[1], "x", 1) == 1);
		busy_work();
	}
	REQUIRE(!first || read(back[0], buffer, 1) == 1);
	close(there[1]);
	wait(&status);
	return !!status;
}

/* The signals come faster than the waits end, so a wait that starts afresh never does. */
static int ignored_signals(void)
{
	signal(SIGUSR1, SIG_IGN);
	pester(SIGWINCH, 7000);
	pester(SIGUSR1, 11000);
	pester(SIGCONT, 13000);
	wait_in_every_way(60, 2);
	return 0;
}

static void *compute(void *arg)
{
	spend_ms(600000, busy_work);
	return NULL;
}

static void *wait_for_ever(void *arg)
{
	struct epoll_event event;
	int epoll = epoll_create1(0);

	for (;;) {
		epoll_wait(epoll, &event, 1, -1);
		handled++;
	}
	return NULL;
}

/* A signal for the process could wake one thread, and be taken by another. */
static int threads_and_signals(void)
{
	int epoll = epoll_create1(0);
	struct epoll_event event;
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, compute, NULL));
	REQUIRE(!pthread_create(&thread, NULL, wait_for_ever, NULL));
	pester(SIGWINCH, 1000);
	pester(SIGURG, 1100);
	REQUIRE(!epoll_wait(epoll, &event, 1, 1000));
	return !!handled;
}

/* The children end at any moment, also while their parent is held for a sample. */
static int threads_and_children(void)
{
	pthread_t thread;
	int round;

	REQUIRE(!pthread_create(&thread, NULL, wait_for_ever, NULL));
	for (round = 0; round < 300; round++) {
		pid_t child = fork();

		if (!child)
			_exit(usleep(round * 10));
		while (!waitpid(child, NULL, WNOHANG))
			busy_work();
	}
	return !!handled;
}

/* Have children end while we wait, and the last of them call @finish. */
static void end_children_then(void (*finish)(int fd), int fd)
{
	int i;

	for (i = 1; i <= 5; i++) {
		if (fork())
			continue;
		usleep(i * 50000);
		if (i == 5 && finish)
			finish(fd);
		_exit(0);
	}
}

static void type_half(int terminal)
{
	REQUIRE(write(terminal, "abc", 3) == 3);
}

static int terminal_read(void)
{
	int keyboard = posix_openpt(O_RDWR | O_NOCTTY), terminal;
	struct termios mode;

	REQUIRE(keyboard >= 0 && !unlockpt(keyboard));
	terminal = open(ptsname(keyboard), O_RDWR | O_NOCTTY);
	REQUIRE(!tcgetattr(terminal, &mode));
	cfmakeraw(&mode);
	mode.c_cc[VMIN] = 6;
	REQUIRE(!tcsetattr(terminal, TCSANOW, &mode));
	type_half(keyboard);
	end_children_then(type_half, keyboard);
	REQUIRE(read(terminal, buffer, 6) == 6);
	return 0;
}

static int full_backlog(void)
{
	struct sockaddr_un name = { AF_UNIX, "socket" };
	int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);

	unlink(name.sun_path);
	REQUIRE(!bind(server, &name, sizeof(name)) && !listen(server, 0));
	REQUIRE(!connect(socket(AF_UNIX, SOCK_STREAM, 0), &name, sizeof(name)));
	setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){ 0, 300000 },
		   sizeof(struct timeval));
	end_children_then(NULL, -1);
	REQUIRE(connect(client, &name, sizeof(name)) && errno == EAGAIN);
	return 0;
}

static int datagram_batches(void)
{
	struct iovec iov = { buffer, 100 };
	struct mmsghdr batch[32];
	unsigned int i;
	int fds[2];

	REQUIRE(!socketpair(AF_UNIX, SOCK_DGRAM, 0, fds));
	for (i = 0; i < ARRAY_SIZE(batch); i++)
		batch[i] = (struct mmsghdr){ { .msg_iov = &iov, .msg_iovlen = 1 } };
	if (!fork()) {
		close(fds[0]);
		for (i = 0; i < 1000 * ARRAY_SIZE(batch); i++)
			REQUIRE(send(fds[1], pattern, 100, 0) == 100);
		_exit(0);
	}
	for (i = 0; i < 1000; i++) {
		REQUIRE(recvmmsg(fds[0], batch, ARRAY_SIZE(batch), 0, NULL) == ARRAY_SIZE(batch));
		busy_work();
	}
	return 0;
}

static int handled_signal(void)
{
	struct epoll_event event;
	int epoll = epoll_create1(0), fds[2];
	ssize_t len;

	signal(SIGUSR1, note_signal);
	pester(SIGWINCH, 3000);
	pester(SIGUSR1, 50000);
	REQUIRE(epoll_wait(epoll, &event, 1, 600000) < 0 && errno == EINTR && handled);
	REQUIRE(!pipe(fds));
	len = write(fds[1], pattern, CHUNK);
	REQUIRE(len == fcntl(fds[1], F_GETPIPE_SZ));
	return 0;
}

static void fill_pattern(void)
{
	size_t i;

	for (i = 0; i < CHUNK; i++)
		pattern[i] = i % 251;
}

static int read_pattern(int fd, bool is_socket)
{
	struct iovec iov[] = { { buffer, 1000 }, { buffer + 1000, CHUNK - 1000 } };
	struct msghdr msg = { .msg_iov = iov, .msg_iovlen = ARRAY_SIZE(iov) };
	FILE *in = fdopen(fd, "r");
	unsigned int round;

	pester(SIGURG, 2000);
	for (round = 0; round < ROUNDS; round++) {
		if (!is_socket)
			REQUIRE(fread(buffer, CHUNK, 1, in) == 1);
		else if (round % 2)
			REQUIRE(recv(fd, buffer, CHUNK, MSG_WAITALL) == CHUNK);
		else
			REQUIRE(recvmsg(fd, &msg, MSG_WAITALL) == CHUNK);
		REQUIRE(!memcmp(buffer, pattern, CHUNK));
	}
	return read(fd, buffer, 1) != 0;
}

static int write_pattern(bool is_socket)
{
	struct iovec iov[] = { { pattern, 70000 },
			       { NULL, 0 },
			       { pattern + 70000, CHUNK - 70000 } };
	struct msghdr msg = { .msg_iov = iov, .msg_iovlen = ARRAY_SIZE(iov) };
	int fds[2], status;
	unsigned int round;
	pid_t reader;

	fill_pattern();
	REQUIRE(is_socket ? !socketpair(AF_UNIX, SOCK_STREAM, 0, fds) : !pipe(fds));
	reader = fork();
	close(fds[!reader]);
	if (!reader)
		return read_pattern(fds[0], is_socket);
	pester(SIGURG, 2000);
	for (round = 0; round < ROUNDS; round++) {
		if (is_socket && round % 4 == 0)
			REQUIRE(send(fds[1], pattern, CHUNK, 0) == CHUNK);
		else if (is_socket && round % 4 == 1)
			REQUIRE(sendmsg(fds[1], &msg, 0) == CHUNK);
		else if (round % 2)
			REQUIRE(write(fds[1], pattern, CHUNK) == CHUNK);
		else
			REQUIRE(writev(fds[1], iov, ARRAY_SIZE(iov)) == CHUNK);
	}
	close(fds[1]);
	return waitpid(reader, &status, 0) != reader || status;
}

/* Be killed for the calls that could stand in for the vectored ones. */
static void allow_only_vectors(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sendto, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};

	REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
	REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		       &(struct sock_fprog){ ARRAY_SIZE(filter), filter }));
}

/* The reader leaves in the middle of the last send, which then raises no SIGPIPE. */
static int sandboxed_transfers(void)
{
	static const struct iovec iov[] = { { pattern, 70000 }, { pattern, CHUNK - 70000 } };
	const struct msghdr msg = { .msg_iov = (struct iovec *)iov, .msg_iovlen = 2 };
	unsigned int round;
	int fds[2];

	REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM, 0, fds));
	if (!fork()) {
		for (round = 0; round < 16 * ROUNDS + 8; round++)
			REQUIRE(recv(fds[0], buffer, CHUNK / 16, MSG_WAITALL) == CHUNK / 16);
		_exit(0);
	}
	close(fds[0]);
	allow_only_vectors();
	for (round = 0; round < ROUNDS; round++)
		REQUIRE((round % 2 ? sendmsg(fds[1], &msg, 0) : writev(fds[1], iov, 2)) == CHUNK);
	REQUIRE(sendmsg(fds[1], &msg, 0) >= CHUNK / 2);
	return 0;
}

static int long_transfers(void)
{
	int zero = open("/dev/zero", O_RDONLY), noise = open("/dev/urandom", O_RDONLY);
	unsigned int round;

	for (round = 0; round < ROUNDS; round++) {
		REQUIRE(getrandom(buffer, CHUNK, 0) == CHUNK);
		REQUIRE(read(noise, buffer, CHUNK) == CHUNK);
		REQUIRE(read(zero, buffer, CHUNK) == CHUNK && !memcmp(buffer, pattern, CHUNK));
	}
	return 0;
}

static int pipe_transfers(void)
{
	return write_pattern(false);
}

static int socket_transfers(void)
{
	return write_pattern(true);
}

/* Sleep in one call until standard input ends, and print how often that woke us. */
static int sleeper(void)
{
	struct epoll_event event = { EPOLLIN, {} };
	int epoll = epoll_create1(0);
	struct rusage before, after;

	REQUIRE(!epoll_ctl(epoll, EPOLL_CTL_ADD, STDIN_FILENO, &event));
	spend_ms(20, busy_work);
	printf("%d\n", getpid());
	fflush(stdout);
	getrusage(RUSAGE_THREAD, &before);
	REQUIRE(epoll_wait(epoll, &event, 1, -1) == 1);
	getrusage(RUSAGE_THREAD, &after);
	printf("%ld\n", after.ru_nvcsw - before.ru_nvcsw);
	return 0;
}

static const struct mode modes[] = {
	{ "ping-pong", ping_pong },
	{ "ignored-signals", ignored_signals },
	{ "threads-and-signals", threads_and_signals },
	{ "threads-and-children", threads_and_children },
	{ "terminal-read", terminal_read },
	{ "full-backlog", full_backlog },
	{ "datagram-batches", datagram_batches },
	{ "sandboxed-transfers", sandboxed_transfers },
	{ "handled-signal", handled_signal },
	{ "long-transfers", long_transfers },
	{ "pipe-transfers", pipe_transfers },
	{ "socket-transfers", socket_transfers },
	{ "sleeper", sleeper },
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
