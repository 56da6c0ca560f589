// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <linux/futex.h>

#include "tools/libbrtype/client.h"
#include "tools/libbrtype/clock.h"
#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/gate.h"
#include "tools/libbrtype/text.h"

#define CHANNEL_LINK "/memfd:" CHANNEL_NAME " (deleted)"

/* A recorder that is stopped holds a thread up once, for so many waits of this length. */
#define MAX_WAITS 20
#define WAIT_TIME (50 * NSEC_PER_MSEC)

/* What /proc/self/status says. Before Linux 5.9, the filters are not counted. */
struct confinement {
	u32 seccomp_mode;
	u32 seccomp_filters;
	u32 pid_levels;
};

extern void *__libc_stack_end;

static struct channel *channel;
static u64 period, program;
static bool has_exec;

static void parse_line(const char *line, struct confinement *own)
{
	const char *at;

	if ((at = text__after(line, "Seccomp:")))
		own->seccomp_mode = text__take_number(&at);
	else if ((at = text__after(line, "Seccomp_filters:")))
		own->seccomp_filters = text__take_number(&at);
	else if ((at = text__after(line, "NSpid:")))
		while (text__take_number(&at))
			own->pid_levels++;
}

/* The list of groups can make the file as long as it likes. */
static bool read_confinement(struct confinement *own)
{
	long fd = sys(openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC), len, i;
	char text[2048], line[320] = {};
	size_t used = 0;

	*own = (struct confinement){};
	if (fd < 0)
		return false;
	while ((len = sys(read, fd, text, sizeof(text))) > 0) {
		for (i = 0; i < len; i++) {
			line[used] = text[i] == '\n' ? '\0' : text[i];
			if (text[i] == '\n')
				parse_line(line, own);
			used = text[i] == '\n' ? 0 : min(used + 1, sizeof(line) - 1);
		}
	}
	sys(close, fd);
	return !len;
}

static bool is_like_recorder(const struct channel_address *address)
{
	struct confinement own;

	return read_confinement(&own) && own.pid_levels == address->pid_levels &&
	       own.seccomp_filters == address->seccomp_filters &&
	       (!own.seccomp_mode || own.seccomp_filters);
}

static bool limit_is_at_least(int resource, u64 least)
{
	struct rlimit limit = {};

	return !sys(prlimit64, 0, resource, NULL, &limit) && limit.rlim_cur >= least;
}

/* The recorder may have ended long ago, and the path may now lead to any file. */
static bool map_channel(const struct channel_address *address)
{
	char path[64], link[sizeof(CHANNEL_LINK)];
	long fd, mapped;

	text__put_number(
		text__put(text__put_number(text__put(path, "/proc/"), address->recorder), "/fd/"),
		address->fd);
	if (sys(readlinkat, AT_FDCWD, path, link, sizeof(link)) != sizeof(link) - 1 ||
	    memcmp(link, CHANNEL_LINK, sizeof(link) - 1) != 0)
		return false;
	fd = sys(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return false;
	mapped = sys(mmap, NULL, sizeof(*channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	sys(close, fd);
	if (mapped < 0)
		return false;
	sys(madvise, mapped, sizeof(*channel), MADV_DONTDUMP);
	channel = (struct channel *)mapped;
	period = channel->period ?: NSEC_PER_SEC;
	return true;
}

bool client__connect(const char *text)
{
	struct channel_address address;

	address.recorder = text__take_number(&text);
	address.fd = text__take_number(&text);
	address.seccomp_filters = text__take_number(&text);
	address.pid_levels = text__take_number(&text);
	if (!is_like_recorder(&address) || !limit_is_at_least(RLIMIT_AS, RLIM_INFINITY) ||
	    !limit_is_at_least(RLIMIT_DATA, RLIM_INFINITY) ||
	    !limit_is_at_least(RLIMIT_SIGPENDING, CHANNEL_MIN_SIGPENDING) || !map_channel(&address))
		return false;
	program = clock__read(CLOCK_MONOTONIC);
	has_exec = true;
	return true;
}

void client__disconnect(void)
{
	sys(munmap, channel, sizeof(*channel));
}

void client__after_fork(void)
{
	program = clock__read(CLOCK_MONOTONIC);
	has_exec = false;
}

static bool recorder_answers(void)
{
	return channel->owner & FUTEX_TID_MASK;
}

/* The first free one, so that few lines are ever touched */
static int claim_slot(u32 state)
{
	int slot;

	for (slot = 0; slot < CHANNEL_SLOTS; slot++) {
		unsigned int free = SLOT_FREE;

		if (channel->states[slot] == SLOT_FREE &&
		    atomic_compare_exchange_strong(&channel->states[slot], &free, state))
			return slot;
	}
	return -1;
}

static bool is_answer(u32 state)
{
	return channel_state__phase(state) >= ANSWER_GO_ON;
}

/* A thread that sleeps may wake on another CPU, so it first just lets the server have this one. */
static void wait_for_answer(atomic_uint *state)
{
	static const struct timespec timeout = { .tv_nsec = WAIT_TIME };
	unsigned int i;
	u32 seen;

	if (!is_answer(*state))
		sys(sched_yield);
	for (i = 0; i < MAX_WAITS && !is_answer(seen = *state) && recorder_answers(); i++)
		sys(futex, state, FUTEX_WAIT, seen, &timeout);
}

enum channel_phase client__ask(enum channel_question question, const void *address, size_t size)
{
	u32 tid = (u32)sys(gettid), cpu = 0, server, last;
	int slot;

	if (!recorder_answers())
		return ANSWER_STOP;
	slot = claim_slot(channel__state(tid, 0, SLOT_FILLING));
	if (slot < 0) {
		channel->lost += question == ASK_SAMPLE;
		return question == ASK_SAMPLE ? ANSWER_GO_ON : SLOT_ASKED;
	}
	sys(getcpu, &cpu);
	server = cpu % CHANNEL_SERVERS;
	channel->requests[slot] = (struct channel_request){
		question, gate__pid(), server, has_exec, program, (u64)channel, (u64)address, size,
	};
	if (!channel->server_runs[server])
		server = channel->first_server % CHANNEL_SERVERS;
	channel->states[slot] = channel__state(tid, server, SLOT_ASKED);
	channel->questions[server]++;
	sys(futex, &channel->questions[server], FUTEX_WAKE, 1);
	wait_for_answer(&channel->states[slot]);
	last = atomic_exchange(&channel->states[slot], SLOT_FREE);
	return is_answer(last) ? channel_state__phase(last) : SLOT_ASKED;
}

void client__mark(int tid, bool has_clock)
{
	channel->marks[tid % CHANNEL_MARKS] =
		has_clock ? channel__mark(tid, (u64)__libc_stack_end) : 0;
}

u64 client__period(void)
{
	return period;
}
