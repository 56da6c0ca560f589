// SPDX-License-Identifier: GPL-2.0
/* What a tick of the look-ahead source sees, and what it may cost. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "lib/entry.h"
#include "selftests/brtype/harness/clock.h"
#include "selftests/brtype/harness/modes.h"
#include "selftests/brtype/harness/sampler.h"
#include "tools/base/ktap.h"
#include "tools/live/event.h"
#include "tools/perfdata/sample.h"

#define STACKS_WANTED 200
#define PATIENCE_MS   30000
#define ROUNDS	      100000

#define SHORTEST_PERIOD 10000 /* ns; cpu-clock's limit */
#define MANY_EVENTS	16

#ifdef __x86_64__
#define WIDE_VECTORS	   __attribute__((target("avx2")))
#define has_wide_vectors() __builtin_cpu_supports("avx2")
#define IN_REGISTER	   "+x"
typedef long vector __attribute__((vector_size(32)));
#else
#define WIDE_VECTORS
#define has_wide_vectors() true
#ifdef __aarch64__
#define IN_REGISTER "+w"
#else
#define IN_REGISTER "+m"
#endif
typedef long vector __attribute__((vector_size(16)));
#endif

/* Stop the compiler from knowing a value. */
#define hide(value) __asm__ volatile("" : "+r"(value))

/* Each loop below keeps a count in two places, and would come here if they differed. */
static __attribute__((noinline)) void never(void)
{
	__asm__ volatile("");
}

static void count_in_tls(void)
{
	static __thread volatile long count;
	long i;

	for (i = count = 0; i < ROUNDS; i++, count++)
		if (count != i)
			never();
}

static void count_in_double(void)
{
	double count = 0;
	long i;

	for (i = 0; i < ROUNDS; i++) {
		hide(i);
		if ((long)count != i)
			never();
		count += 1;
	}
}

static WIDE_VECTORS void count_in_last_lane(void)
{
	vector count = {};
	long i;

	for (i = 0; i < ROUNDS && count[sizeof(count) / sizeof(long) - 1] == i; i++) {
		hide(i);
		count += 1;
		__asm__ volatile("" : IN_REGISTER(count));
	}
	if (i < ROUNDS)
		never();
}

static void test_registers(const char *name, void (*loop)(void))
{
	struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_LOOKAHEAD);
	u64 i, deadline = thread_milliseconds() + PATIENCE_MS;
	unsigned int stacks = 0, full = 0, wrong = 0;
	const struct stack_sample *sample;
	struct sampler sampler;

	sampler__open(&sampler, &attr, 0, -1);
	while (stacks < STACKS_WANTED && thread_milliseconds() < deadline) {
		loop();
		while ((sample = sampler__next(&sampler))) {
			stacks++;
			full += sample->nr == BRTYPE_DEPTH_DEFAULT;
			for (i = 0; i < sample->nr; i++)
				wrong += sample->entries[i].to == (unsigned long)never;
		}
	}
	sampler__close(&sampler);
	if (!ktap_result(!wrong && full > STACKS_WANTED / 2, "the thread's own %s", name))
		ktap_diag("%u stacks, %u full, %u wrong", stacks, full, wrong);
}

static bool kernel_takes(struct perf_event_attr attr)
{
	int fd = event__open(&attr, 0, -1);

	return fd >= 0 && !close(fd);
}

/* Each level's ticks have stacks of that level if it is among @levels, and else empty ones. */
static void test_levels(const char *name, u64 levels)
{
	struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_LOOKAHEAD);
	u64 deadline = thread_milliseconds() + PATIENCE_MS;
	unsigned int ticks[2] = {}, entries[2] = {}, wrong = 0;
	const struct stack_sample *sample;
	struct sampler sampler;

	attr.exclude_kernel = 0;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_PRIV_SAVE | levels;
	/* Before Linux 6.1, entries have no priv. */
	if (!kernel_takes(attr))
		attr.branch_sample_type &= ~PERF_SAMPLE_BRANCH_PRIV_SAVE;
	sampler__open(&sampler, &attr, 0, -1);
	while (min(ticks[0], ticks[1]) < STACKS_WANTED && thread_milliseconds() < deadline) {
		busy_work();
		while ((sample = sampler__next(&sampler))) {
			bool kernel = brt_is_kernel_address(sample->ip);
			unsigned int priv = kernel ? PERF_BR_PRIV_KERNEL : PERF_BR_PRIV_USER;

			if (!(attr.branch_sample_type & PERF_SAMPLE_BRANCH_PRIV_SAVE))
				priv = PERF_BR_PRIV_UNKNOWN;
			ticks[kernel]++;
			entries[kernel] += sample->nr;
			for (u64 i = 0; i < sample->nr; i++) {
				struct perfdata_entry entry =
					perfdata_entry__from_native(&sample->entries[i]);

				wrong += brt_is_kernel_address(entry.from) != kernel ||
					 brt_is_kernel_address(entry.to) != kernel ||
					 perfdata_entry__field(&entry, ENTRY_PRIV) != priv;
			}
		}
	}
	sampler__close(&sampler);
	if (!ktap_result(min(ticks[0], ticks[1]) >= STACKS_WANTED && !wrong &&
				 !entries[0] == !(levels & PERF_SAMPLE_BRANCH_USER) &&
				 !entries[1] == !(levels & PERF_SAMPLE_BRANCH_KERNEL),
			 "the levels of %s", name))
		ktap_diag("user: %u ticks, %u entries; kernel: %u ticks, %u entries; %u wrong",
			  ticks[0], entries[0], ticks[1], entries[1], wrong);
}

/*
 * The filter matches nothing, so each look-ahead uses its whole budget, which
 * takes many periods. Without a limit the loop would not get on.
 */
static void test_highest_rate(unsigned int nr_events)
{
	struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_LOOKAHEAD);
	u64 deadline = thread_milliseconds() + PATIENCE_MS;
	unsigned int i, rounds = 0, samples = 0;
	struct sampler sampler;
	int fds[MANY_EVENTS];
	bool done = false;

	attr.config |= BRTYPE_DEPTH_MAX << BRTYPE_CONFIG_DEPTH_SHIFT;
	attr.sample_period = SHORTEST_PERIOD;
	attr.branch_sample_type ^= PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_IND_CALL;
	sampler__open(&sampler, &attr, 0, -1);
	for (i = 1; i < nr_events; i++)
		fds[i] = event__open(&attr, 0, -1);

	for (; !done && thread_milliseconds() < deadline; rounds++) {
		count_in_tls();
		while (sampler__next(&sampler))
			samples++;
		done = rounds >= 20 && samples >= 3;
	}

	for (i = 1; i < nr_events; i++)
		close(fds[i]);
	sampler__close(&sampler);
	if (!ktap_result(done, "the thread gets on with %u of the fastest events", nr_events))
		ktap_diag("only %u rounds and %u samples", rounds, samples);
}

#ifdef __x86_64__

extern const char stepped_start[], stepped_end[];

static void on_trap(int signal)
{
}

static __attribute__((noinline)) void run_with_trap_flag(void)
{
	long rounds = 100;

	__asm__ volatile("	lea -128(%%rsp), %%rsp; pushf; orl $0x100, (%%rsp); popf\n"
			 "stepped_start: dec %0; jnz stepped_start\n"
			 "stepped_end: pushf; andl $~0x100, (%%rsp); popf; lea 128(%%rsp), %%rsp"
			 : "+r"(rounds)
			 :
			 : "cc", "memory");
}

static void test_trap_flag(void)
{
	struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_LOOKAHEAD);
	u64 deadline = thread_milliseconds() + PATIENCE_MS;
	unsigned int ticks = 0, entries = 0;
	const struct stack_sample *sample;
	struct sampler sampler;

	signal(SIGTRAP, on_trap);
	sampler__open(&sampler, &attr, 0, -1);
	while (ticks < 3 && thread_milliseconds() < deadline) {
		run_with_trap_flag();
		while ((sample = sampler__next(&sampler))) {
			if (sample->ip < (u64)stepped_start || sample->ip >= (u64)stepped_end)
				continue;
			ticks++;
			entries += sample->nr;
		}
	}
	sampler__close(&sampler);
	if (!ktap_result(ticks && !entries, "a thread with its trap flag set gets empty stacks"))
		ktap_diag("%u ticks, %u entries", ticks, entries);
}

#else

static void test_trap_flag(void)
{
	ktap_skip("the trap flag", "for x86-64");
}

#endif

int main(void)
{
	static const struct {
		const char *name;
		u64 bits;
	} levels[] = {
		{ "u", PERF_SAMPLE_BRANCH_USER },
		{ "k", PERF_SAMPLE_BRANCH_KERNEL },
		{ "u,k", PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL },
	};

	ktap_begin(6 + ARRAY_SIZE(levels));
	test_registers("thread pointer", count_in_tls);
	test_registers("floating-point registers", count_in_double);
	if (has_wide_vectors())
		test_registers("vector registers", count_in_last_lane);
	else
		ktap_skip("vector registers", "the CPU has no AVX2");
	for (unsigned int i = 0; i < ARRAY_SIZE(levels); i++) {
		if (geteuid())
			ktap_skip(levels[i].name, "needs root");
		else
			test_levels(levels[i].name, levels[i].bits);
	}
	test_trap_flag();
	test_highest_rate(1);
	test_highest_rate(MANY_EVENTS);
	return ktap_end();
}
