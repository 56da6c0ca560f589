// SPDX-License-Identifier: GPL-2.0
/* spinner THREADS ROUNDS: threads that allocate and compute, for a tool or an allocator to run. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_THREADS 16
#define LIST_LENGTH 1000

struct item {
	struct item *next;
	unsigned long value;
};

struct worker {
	pthread_t thread;
	unsigned long rounds;
	unsigned long sum;
};

static __attribute__((noinline)) unsigned long churn(unsigned long round)
{
	struct item *list = NULL, *item;
	unsigned long i, sum = 0;

	for (i = 1; i <= LIST_LENGTH; i++) {
		item = malloc(sizeof(*item));
		if (!item)
			abort();
		*item = (struct item){ list, round % i };
		list = item;
	}
	while ((item = list)) {
		sum += item->value;
		list = item->next;
		free(item);
	}
	return sum;
}

static void *work(void *arg)
{
	struct worker *worker = arg;
	unsigned long round;

	for (round = 0; round < worker->rounds; round++)
		worker->sum += churn(round);
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned long i, sum = 0, nr = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
	struct worker workers[MAX_THREADS] = {};

	if (!nr || nr > MAX_THREADS)
		return 2;
	for (i = 0; i < nr; i++) {
		workers[i].rounds = strtoul(argv[2], NULL, 10);
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			return 1;
	}
	for (i = 0; i < nr; i++) {
		pthread_join(workers[i].thread, NULL);
		sum += workers[i].sum;
	}
	printf("sum %lu\n", sum);
	return 0;
}
