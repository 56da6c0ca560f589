// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into a real program, this times look-aheads the way the module runs
 * them: at a timer tick, on the program's own CPU and pages, with the caches and
 * branch predictors as the program left them.
 *
 * Each tick adds "STOP NANOSECONDS INSTRUCTIONS BRANCHES" to the file TICKS_FILE.
 * TICKS_HZ is the rate, and TICKS_DEPTH the depth. Past the module's largest depth, the
 * limits are those of a host in the process.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "arch/x86/classify.h"
#include "arch/x86/lookahead.h"
#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/live/maps.h"

/* Counting warms the decoder for the next tick, so it is rare, and the others report 0. */
#define COUNTING_PERIOD 16

#define MAX_DEPTH 2700

static struct brt_cpu cpu;
static struct brt_lookahead *lookahead;
static struct brt_request request;
static struct perf_branch_entry entries[MAX_DEPTH];
static struct brt_stack stack = { entries };
static const void *frame_image;
static u64 clocks_start, clocks_size;
static unsigned int ticks;
static int output;

static void find_clocks(const struct vma *vma, const char *name, void *arg)
{
	if (vma__is_clock_data(name)) {
		clocks_start = clocks_start ?: vma->start;
		clocks_size = vma->end - clocks_start;
	}
}

/*
 * The look-ahead touches only what the program is about to, and that is there.
 * The vDSO's clocks end a stack.
 */
static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	return addr - clocks_start < clocks_size ? NULL : (const u8 *)addr;
}

static bool allows(struct brt_reader *reader, u64 addr, u64 size, enum brt_access access)
{
	return true;
}

static const void *vector_state(struct brt_reader *reader)
{
	return frame_image;
}

/* The branch instructions on the stack's path, taken or not. */
static unsigned int count_branches(u64 ip)
{
	unsigned int count = 0;

	for (unsigned int i = stack.nr; i--; ip = stack.entries[i].to) {
		struct brt_insn insn;

		for (; ip <= stack.entries[i].from; ip += insn.len) {
			if (x86_64_classify((const u8 *)ip, stack.entries[i].from - ip + 1, ip,
					    &insn))
				break;
			count += insn.branch && ip != stack.entries[i].from;
		}
		count++;
	}
	return count;
}

static void tick(int signal, siginfo_t *info, void *context)
{
	static struct brt_reader reader = { map, vector_state, allows };
	const mcontext_t *frame = &((ucontext_t *)context)->uc_mcontext;
	const greg_t *r = frame->gregs;
	struct x86_user_regs regs = {
		.base.ip = r[REG_RIP],
		.base.gpr = { r[REG_RAX], r[REG_RCX], r[REG_RDX], r[REG_RBX], r[REG_RSP],
			      r[REG_RBP], r[REG_RSI], r[REG_RDI], r[REG_R8], r[REG_R9], r[REG_R10],
			      r[REG_R11], r[REG_R12], r[REG_R13], r[REG_R14], r[REG_R15] },
		.flags = r[REG_EFL],
		.fs_base = (u64)__builtin_thread_pointer(),
		.is_64bit = true,
	};
	u64 start, end;
	char line[80];
	int len;

	frame_image = frame->fpregs;

	clock__now(); /* to warm it */
	start = clock__now();
	brt_lookahead_run(lookahead, &regs.base, &reader, &request, &stack);
	end = clock__now();

	len = snprintf(line, sizeof(line), "%s %llu %u %u\n", brt_stop_name(stack.stop),
		       end - start, stack.insns,
		       ticks++ % COUNTING_PERIOD ? 0 : count_branches(regs.base.ip));
	if (write(output, line, len) != len)
		abort();
}

static __attribute__((constructor)) void start_ticks(void)
{
	static u8 handler_stack[1 << 17];
	struct sigaction action = { .sa_sigaction = tick,
				    .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SIGURG,
				  ._sigev_un._tid = gettid() };
	const char *file = getenv("TICKS_FILE"), *hz = getenv("TICKS_HZ");
	const char *depth = getenv("TICKS_DEPTH");
	struct brt_limits limits = { 255, 512 };
	struct timespec period = {};
	timer_t timer;

	if (!file || !hz)
		return;
	request.depth =
		depth ? min(strtoul(depth, NULL, 10), MAX_DEPTH + 0UL) : BRTYPE_DEPTH_DEFAULT;
	if (request.depth > BRTYPE_DEPTH_MAX)
		limits = (struct brt_limits){ 255, 2048, 2 << 20 };
	period.tv_nsec = NSEC_PER_SEC / strtoul(hz, NULL, 10);
	maps__for_each(getpid(), find_clocks, NULL);
	x86_describe_cpu(&cpu);
	lookahead = brt_lookahead_init(
		xalign(BRT_WORKSPACE_ALIGN, brt_lookahead_size(&cpu, &limits)), &cpu, &limits);
	request.work = brt_usual_work(request.depth);
	brt_filter_init(&request.filter,
			PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER |
				PERF_SAMPLE_BRANCH_TYPE_SAVE,
			PERF_SAMPLE_BRANCH_USER);
	output = open(file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
	if (output < 0 ||
	    sigaltstack(&(stack_t){ .ss_sp = handler_stack, .ss_size = sizeof(handler_stack) },
			NULL) ||
	    sigaction(SIGURG, &action, NULL) || timer_create(CLOCK_MONOTONIC, &event, &timer) ||
	    timer_settime(timer, 0, &(struct itimerspec){ period, period }, NULL))
		abort();
}
