// SPDX-License-Identifier: GPL-2.0
/*
 * The handler may have interrupted anything, and some runtimes even have another thread pointer.
 * So it calls nothing of libc's, has no thread-local data, and waits for no lock.
 */
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "tools/libbrtype/code.h"
#include "tools/libbrtype/process.h"
#include "tools/libbrtype/reader.h"
#include "tools/libbrtype/sample.h"
#include "tools/libbrtype/thread.h"

/* More threads than this are hardly ever in a sample at once. */
#define MAX_WORKSPACES 64

#define SA_HAS_RESTORER 0x04000000

/* The kernel's own struct sigaction */
struct action {
	void (*handler)(int signal, siginfo_t *info, void *context);
	unsigned long flags;
	void (*restorer)(void);
	u64 mask;
};

/* Its pages are touched only by a sample. The look-ahead's storage follows it. */
struct workspace {
	u8 stack[32 * 1024];
	struct brt_cpu cpu;
	struct brt_lookahead *lookahead;
	struct thread *thread;
	const ucontext_t *context;
	struct own_reader reader;
	u8 storage[1024 * 1024] __aligned(BRT_WORKSPACE_ALIGN);
};

static const struct brt_limits limits = { .blocks = READER_MAX_BLOCKS, .lines = 2048 };

static struct workspace *_Atomic workspaces[MAX_WORKSPACES];
static atomic_bool workspace_is_busy[MAX_WORKSPACES];
static atomic_uint nr_workspaces;

static struct action libc_action;
static atomic_bool is_installed;

void sample__add_workspace(void)
{
	unsigned int index = nr_workspaces++;
	long area;

	if (index >= MAX_WORKSPACES)
		return;
	area = sys(mmap, NULL, sizeof(struct workspace), PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (area < 0)
		return;
	sys(madvise, area, sizeof(struct workspace), MADV_NOHUGEPAGE);
	workspaces[index] = (struct workspace *)area;
}

/* The first free one, so that few slots and pages are ever used. Return -1 if there is none. */
static int claim_slot(u32 tid)
{
	unsigned int slot;

	for (slot = 0; slot < process.settings.nr_slots; slot++) {
		atomic_uint *state = &process.channel->states[slot];
		unsigned int free = SLOT_FREE;

		if (*state == SLOT_FREE && atomic_compare_exchange_strong(state, &free, tid))
			return (int)slot;
	}
	return -1;
}

static void look_ahead(struct workspace *workspace, struct channel_sample *sample)
{
	const struct brt_request request = { process.filter, process.settings.depth,
					     brt_usual_work(process.settings.depth) };
	struct own_reader *reader = &workspace->reader;
	const struct brt_regs *regs = &reader->state.regs.base;
	struct brt_stack stack = { .entries = sample->entries };
	struct brt_chain chain;
	u64 i;

	sample->ip = regs->ip;
	if (process.settings.call_chains) {
		brt_lookahead_run_with_chain(workspace->lookahead, regs, &reader->base, &request,
					     &stack, &chain, BRT_MAX_FRAMES);
		sample->chain = chain;
		sample->ip = stack.ip;
		for (i = 1; i < chain.nr; i++)
			own_reader__list_code(reader, chain.ips[i], true);
	} else {
		brt_lookahead_run(workspace->lookahead, regs, &reader->base, &request, &stack);
	}
	own_reader__list_code(reader, stack.ip, stack.stop != BRT_STOP_FULL);
	sample->nr_entries = stack.nr;
}

static bool has_lookahead(struct workspace *workspace)
{
	if (workspace->lookahead)
		return true;
	cpu__describe(&workspace->cpu);
	if (brt_lookahead_size(&workspace->cpu, &limits) <= sizeof(workspace->storage))
		workspace->lookahead =
			brt_lookahead_init(workspace->storage, &workspace->cpu, &limits);
	return workspace->lookahead;
}

static bool fill_slot(struct workspace *workspace, int slot, int tid, u64 time)
{
	struct channel_sample *sample = channel__slot(process.channel, &process.settings, slot);

	if (!has_lookahead(workspace) ||
	    !own_reader__begin(&workspace->reader, sample, tid, workspace->context))
		return false;
	sample->pid = process.pid;
	sample->tid = tid;
	sample->time = time;
	sample->program = process.program;
	sample->has_exec = process.has_exec;
	sys(prctl, PR_GET_NAME, sample->comm);
	look_ahead(workspace, sample);
	return true;
}

/* However high the rate, the thread gets as much time as its samples. */
static void take_sample(void *arg)
{
	struct workspace *workspace = arg;
	struct thread *thread = workspace->thread;
	u64 start = process__now();
	int slot, tid = thread->tid;
	bool filled;

	if (start < thread->rested)
		return;
	slot = claim_slot(tid);
	filled = slot >= 0 && fill_slot(workspace, slot, tid, start);
	if (slot >= 0)
		process.channel->states[slot] = filled ? SLOT_READY : SLOT_FREE;
	if (!filled)
		process.channel->lost++;
	if (process.settings.is_fast) {
		u64 end = process__now();

		/* The thread may have lost its CPU meanwhile. */
		thread->rested = end + min(end - start, process.settings.period / 2);
	}
}

static void tick(const ucontext_t *context)
{
	struct thread *thread = thread__current();
	unsigned int i;

	if (!thread)
		return;
	if (!process.channel->is_open || !code__is_affordable()) {
		thread_clock__stop(&thread->clock, thread->tid);
		return;
	}
	for (i = 0; i < MAX_WORKSPACES; i++) {
		struct workspace *workspace = workspaces[i];

		if (!workspace || atomic_exchange(&workspace_is_busy[i], true))
			continue;
		workspace->thread = thread;
		workspace->context = context;
		cpu__call_on_stack(take_sample, workspace,
				   workspace->stack + sizeof(workspace->stack));
		workspace_is_busy[i] = false;
		break;
	}
	if (i == MAX_WORKSPACES)
		process.channel->lost++;
	thread_clock__tick(&thread->clock, thread->tid);
}

static bool pass_to_libc(siginfo_t *info, void *context)
{
	if (info->si_code != SI_TKILL || !(libc_action.flags & SA_SIGINFO))
		return false;
	libc_action.handler(CLOCK_SIGNAL, info, context);
	return true;
}

/* A perf event goes on ticking during a sample, and its signals must not pile up. */
static void drop_queued_ticks(void *context)
{
	static const u64 signal = CLOCK_SIGSET;
	static const struct timespec no_wait;
	siginfo_t info = {};

	while (sys(rt_sigtimedwait, &signal, &info, &no_wait, sizeof(signal)) > 0)
		pass_to_libc(&info, context);
}

static void handle_signal(int signal, siginfo_t *info, void *context)
{
	if (!pass_to_libc(info, context) && process__enter()) {
		if (process__is_sampling())
			tick(context);
		if (process__is_sampling() && process.settings.is_fast)
			drop_queued_ticks(context);
		process__exit();
	}
}

static int install_handler(void)
{
	static const struct action ours = { handle_signal,
					    SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_HAS_RESTORER,
					    cpu__sigreturn, ~0ULL };
	struct action old = {};
	int err = (int)sys(rt_sigaction, CLOCK_SIGNAL, NULL, &old, sizeof(old.mask));

	if (err || old.handler == handle_signal)
		return err;
	libc_action = old;
	return (int)sys(rt_sigaction, CLOCK_SIGNAL, &ours, NULL, sizeof(ours.mask));
}

int sample__init(void)
{
	const u64 signal = CLOCK_SIGSET;
	int err = install_handler();

	is_installed = !err;
	/* The mask outlives an exec, and not every parent leaves it to glibc. */
	return err ?: (int)sys(rt_sigprocmask, SIG_UNBLOCK, &signal, NULL, sizeof(signal));
}

void sample__keep_handler(void)
{
	if (is_installed)
		install_handler();
}

/* No other thread can notice the descriptor yet. */
void sample__before_thread(void)
{
	if (nr_workspaces == 2 && process__is_sampling())
		code__update(false);
}

void sample__after_fork(void)
{
	unsigned int i;

	/* Another thread was in the middle of a sample. */
	for (i = 0; i < MAX_WORKSPACES; i++)
		if (workspace_is_busy[i])
			workspaces[i] = NULL;
}
