// SPDX-License-Identifier: GPL-2.0
/* PROGRAM REQUESTS [CHECKS]: serve so many requests, with so many checksums for every 16. */
#include <stdio.h>
#include <stdlib.h>

#include "backend.h"

static unsigned long checks = 16, owed;

__attribute__((noipa)) unsigned long checksum(unsigned long sum)
{
	for (int i = 0; i < 40; i++)
		sum = sum * 31 + (sum >> 7);
	return sum;
}

__attribute__((noipa)) unsigned long handle_request(unsigned int request)
{
	unsigned long response = respond(request);

	for (owed += checks; owed >= 16; owed -= 16)
		response = checksum(response);
	return response;
}

int main(int argc, char **argv)
{
	unsigned long nr = argc > 1 ? strtoul(argv[1], NULL, 10) : 1, sum = 0;

	if (argc > 2)
		checks = strtoul(argv[2], NULL, 10);
	prepare();
	for (unsigned long i = 0; i < nr; i++)
		sum += handle_request(i * 37 % NR_REQUESTS);
	printf("%lx\n", sum);
	return 0;
}
