// SPDX-License-Identifier: GPL-2.0
/*
 * What a whole sample costs with the module, timer interrupt and all, for
 * ordinary code and for loops that are chosen to be slow to interpret. Run it in
 * a guest whose clock counts instructions.
 *
 * Usage: handler NANOSECONDS_PER_INSTRUCTION
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/reader.h"
#include "tools/base/clock.h"
#include "tools/live/event.h"
#include "tools/live/ring.h"

#define PERIOD	  1000000
#define RING_SIZE (4 << 20)
#define ROUNDS	  100000

static u8 memory[256 * BRT_BLOCK_SIZE] __aligned(BRT_BLOCK_SIZE);

static int compare_words(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void ordinary(void)
{
	static char words[20000][16];

	for (unsigned int i = 0; i < ARRAY_SIZE(words); i++)
		snprintf(words[i], sizeof(words[i]), "%g", i * 2654435761U / 7.0);
	qsort(words, ARRAY_SIZE(words), sizeof(words[0]), compare_words);
}

/* 32 copies of @body in a loop, with data at RDI, and operands that are no easy case. */
#define HOSTILE(name, body) LOOP(name, body, ROUNDS)
/* This is so long that it cannot stay decoded. */
#define COLD(name, body) LOOP(name, ".rept 64;" body "; .endr", ROUNDS / 64)
#define LOOP(name, body, count)                                                                 \
	static void name(void)                                                                  \
	{                                                                                       \
		u64 rounds = count;                                                             \
		asm volatile(                                                                   \
			"vmovdqu (%%rdi), %%ymm0; vmovdqu 32(%%rdi), %%ymm1; 1: .rept 32;" body \
			"; .endr; dec %0; jnz 1b; vzeroupper"                                   \
			: "+b"(rounds)                                                          \
			: "D"(memory)                                                           \
			: "rax", "rcx", "rdx", "rsi", "xmm0", "xmm1", "xmm2", "memory", "cc");  \
	}

HOSTILE(additions, "add %%rax, %%rdx")
HOSTILE(prefixes, ".rept 8; .fill 12, 1, 0x2e; cmp 8(%%rdi), %%al; .endr")
HOSTILE(split_updates, "adc %%rax, 4092(%%rdi)")
HOSTILE(split_vectors, "vmovdqu %%xmm0, 4092(%%rdi)")
HOSTILE(split_stores, "vmovdqu %%ymm0, 4080(%%rdi)")
HOSTILE(packs, "vpacksswb %%ymm0, %%ymm1, %%ymm2")
HOSTILE(roots, "vsqrtsd %%xmm0, %%xmm1, %%xmm2")
HOSTILE(fused, "vfmadd231sd %%xmm0, %%xmm1, %%xmm2")
/* The short cuts decline these only after it has tried. */
HOSTILE(subnormals,
	"mov $1, %%eax; vmovq %%rax, %%xmm2; .rept 8; vmulsd 4092(%%rdi), %%xmm2, %%xmm1; .endr")
HOSTILE(texts, "vpcmpistri $0, %%xmm0, %%xmm1")
HOSTILE(deposits, "pext (%%rdi), %%rax, %%rdx")
COLD(cold_updates, "adc %%rax, 8(%%rdi)")
COLD(cold_loads, "add 8(%%rdi), %%al")
COLD(cold_moves, "mov 8(%%rdi), %%eax")
COLD(cold_words, "add %%ax, %%dx")
HOSTILE(shifts, "sar %%cl, %%rdx")
HOSTILE(updates, "xor %%eax, 8(%%rdi)")
/* 251 is a prime just below the number of blocks that one stack may map. */
HOSTILE(pages,
	"lea 1(%%rsi), %%eax; xor %%edx, %%edx; mov $251, %%ecx; div %%ecx; mov %%edx, %%esi; shl $12, %%edx; mov %%eax, 64(%%rdi, %%rdx)")

static const struct workload {
	const char *name;
	void (*run)(void);
	u64 filter;
} workloads[] = {
	{ "ordinary code", ordinary, PERF_SAMPLE_BRANCH_ANY },
	/* These make no call, so each look-ahead uses up its budget. */
	{ "additions", additions, PERF_SAMPLE_BRANCH_CALL },
	{ "prefixes", prefixes, PERF_SAMPLE_BRANCH_CALL },
	{ "split updates", split_updates, PERF_SAMPLE_BRANCH_CALL },
	{ "split vectors", split_vectors, PERF_SAMPLE_BRANCH_CALL },
	{ "split stores", split_stores, PERF_SAMPLE_BRANCH_CALL },
	{ "vector packs", packs, PERF_SAMPLE_BRANCH_CALL },
	{ "square roots", roots, PERF_SAMPLE_BRANCH_CALL },
	{ "multiply-adds", fused, PERF_SAMPLE_BRANCH_CALL },
	{ "subnormals", subnormals, PERF_SAMPLE_BRANCH_CALL },
	{ "pcmpistri", texts, PERF_SAMPLE_BRANCH_CALL },
	{ "pext", deposits, PERF_SAMPLE_BRANCH_CALL },
	{ "cold updates", cold_updates, PERF_SAMPLE_BRANCH_CALL },
	{ "cold loads", cold_loads, PERF_SAMPLE_BRANCH_CALL },
	{ "cold moves", cold_moves, PERF_SAMPLE_BRANCH_CALL },
	{ "cold words", cold_words, PERF_SAMPLE_BRANCH_CALL },
	{ "shifts", shifts, PERF_SAMPLE_BRANCH_CALL },
	{ "updates", updates, PERF_SAMPLE_BRANCH_CALL },
	{ "many pages", pages, PERF_SAMPLE_BRANCH_CALL },
};

static u64 time_of(const struct workload *workload)
{
	u64 start = clock__now();

	workload->run();
	return clock__now() - start;
}

/* Nanoseconds added by each sample. A @depth of 0 is plain cpu-clock. */
static double sample_cost(const struct workload *workload, u64 alone, unsigned int depth)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	struct perfdata_record record;
	unsigned int samples = 0;
	struct ring ring;
	u64 time;
	int fd;

	if (depth) {
		attr.type = event__pmu_value("type");
		attr.config = depth;
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type =
			workload->filter | PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_TYPE_SAVE;
	}
	fd = event__open(&attr, 0, -1);
	if (fd < 0 || ring__map(&ring, fd, RING_SIZE)) {
		fprintf(stderr, "handler: cannot open the event; load the module\n");
		exit(1);
	}
	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	time = time_of(workload);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	while (ring__next(&ring, &record))
		samples += record.type == PERF_RECORD_SAMPLE;
	ring__unmap(&ring);
	close(fd);
	return ((double)time - alone) / samples;
}

int main(int argc, char **argv)
{
	static const unsigned int depths[] = { 0, BRTYPE_DEPTH_DEFAULT, BRTYPE_DEPTH_MAX };
	double per_instruction = argc > 1 ? strtod(argv[1], NULL) : 1;

	/* No byte of the first vector is in the second, and all make ordinary numbers. */
	for (size_t i = 0; i < sizeof(memory); i++)
		memory[i] = 0x3f - i % 7 + (i & 32) / 2;

	printf("%-16s %12s %12s %12s\n", "", "cpu-clock", "depth 32", "depth 256");
	for (size_t i = 0; i < ARRAY_SIZE(workloads); i++) {
		u64 alone = ~0ULL;

		/* After two runs, malloc has settled. The guest's own work may disturb one more. */
		for (int run = 0; run < 4; run++)
			alone = min(alone, time_of(&workloads[i]));
		printf("%-16s", workloads[i].name);
		for (size_t n = 0; n < ARRAY_SIZE(depths); n++)
			printf(" %12.0f",
			       sample_cost(&workloads[i], alone, depths[n]) / per_instruction);
		putchar('\n');
	}
	return 0;
}
