// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: odds ROUNDS [signals]
 *
 * A loop whose branches go each way with known probabilities. With a second
 * argument, a timer's signal keeps interrupting it.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

#define OPAQUE __attribute__((noinline, used))

static unsigned long long state = 88172645463325252ULL;
static volatile unsigned int sink;

static inline unsigned int roll(void)
{
	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state >> 32;
}

static OPAQUE void one_in_four(void)
{
	if (roll() % 4 == 0)
		sink++;
}

static OPAQUE void one_in_ten(void)
{
	if (roll() < ~0U / 10)
		sink++;
}

static OPAQUE void often(void)
{
	sink += 1;
}

static OPAQUE void sometimes(void)
{
	sink += 2;
}

static OPAQUE void seldom(void)
{
	sink += 3;
}

static OPAQUE void dispatch(void)
{
	static void (*volatile const targets[8])(void) = {
		often, often, often, often, often, sometimes, sometimes, seldom,
	};

	targets[roll() % 8]();
	sink++;
}

static void on_signal(int number)
{
	sink++;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	unsigned int seed = 1;

	if (argc > 2) {
		signal(SIGALRM, on_signal);
		setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 500 }, { 0, 500 } }, NULL);
	}
	while (rounds--) {
		one_in_four();
		one_in_ten();
		dispatch();
		sink += rand_r(&seed);
	}
	return 0;
}
