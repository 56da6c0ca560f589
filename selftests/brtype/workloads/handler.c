// SPDX-License-Identifier: GPL-2.0
/* handler MILLISECONDS: a request handler, in which -DSLOW_PARSE and -DCHECK_TWICE plant regressions. */
#include <stdlib.h>
#include <time.h>

#ifndef LOOKUP_INLINING
#define LOOKUP_INLINING noipa
#endif

static unsigned int table[256];

__attribute__((noipa)) unsigned int parse(unsigned int request)
{
	unsigned int key = request;

	for (unsigned int i = 0; i < 20 + request % 8; i++) {
		key = key * 33 + i;
#ifdef SLOW_PARSE
		key ^= key >> 15;
#endif
	}
	return key;
}

static __attribute__((LOOKUP_INLINING)) unsigned int look_up(unsigned int key)
{
	for (int i = 0; i < 100; i++)
		key += table[key % 256]++;
	return key;
}

__attribute__((noipa)) unsigned int check(unsigned int value)
{
	for (int i = 0; i < 8; i++)
		value = value * 31 + (value >> 3);
	return value;
}

__attribute__((noipa)) unsigned int handle_request(unsigned int request)
{
	unsigned int response = check(look_up(parse(request)));

#ifdef CHECK_TWICE
	response = check(response);
#endif
	return response + 1;
}

int main(int argc, char **argv)
{
	clock_t end = (argc > 1 ? atol(argv[1]) : 1000) * (CLOCKS_PER_SEC / 1000);
	unsigned int sum = 0;

	for (unsigned int i = 1; i % 65536 || clock() < end; i++)
		sum += handle_request(i);
	return sum == 1;
}
