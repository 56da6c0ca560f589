// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "tools/base/clock.h"
#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/gate.h"

/* A thread inside may be stopped by a debugger. */
#define PATIENCE_MSEC 5000

enum gate_state {
	GATE_CLOSED,
	GATE_OPEN,
	GATE_CLOSING,
};

struct gate {
	atomic_uint state;
	atomic_uint nr_inside;
	int pid;
};

static struct gate never_opened, *gate = &never_opened;

static const u64 all_signals = ~0ULL;

bool gate__open(void)
{
	if (gate == &never_opened) {
		long page = sys(mmap, NULL, sizeof(*gate), PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (page < 0 || sys(madvise, page, sizeof(*gate), MADV_WIPEONFORK))
			return false;
		gate = (struct gate *)page;
	}
	gate->pid = (int)sys(getpid);
	gate->state = GATE_OPEN;
	return true;
}

bool gate__enter(u64 *mask)
{
	if (!gate__is_open())
		return false;
	/* A handler must not run, and perhaps close the gate, while its own thread is inside. */
	if (mask)
		sys(rt_sigprocmask, SIG_SETMASK, &all_signals, mask, sizeof(*mask));
	gate->nr_inside++;
	if (gate__is_open())
		return true;
	gate__exit(mask);
	return false;
}

void gate__exit(const u64 *mask)
{
	gate->nr_inside--;
	if (mask)
		sys(rt_sigprocmask, SIG_SETMASK, mask, NULL, sizeof(*mask));
}

static void wait_for_zero(const atomic_uint *word)
{
	static const struct timespec pause = { .tv_nsec = NSEC_PER_MSEC / 10 };
	unsigned int i;

	for (i = 0; *word && i < 10 * PATIENCE_MSEC; i++)
		sys(clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, NULL);
}

void gate__close(void (*last)(void))
{
	unsigned int open = GATE_OPEN;
	u64 mask = 0;

	if (gate->state == GATE_CLOSED || gate__is_parents())
		return;
	sys(rt_sigprocmask, SIG_SETMASK, &all_signals, &mask, sizeof(mask));
	if (atomic_compare_exchange_strong(&gate->state, &open, GATE_CLOSING)) {
		wait_for_zero(&gate->nr_inside);
		last();
		gate->state = GATE_CLOSED;
	}
	wait_for_zero(&gate->state);
	sys(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

void gate__abandon(void)
{
	gate->state = GATE_CLOSED;
}

bool gate__is_open(void)
{
	return gate->state == GATE_OPEN;
}

bool gate__is_parents(void)
{
	return gate->state != GATE_CLOSED && sys(getpid) != gate->pid;
}

int gate__pid(void)
{
	return gate->pid;
}
