// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/futex.h>

#include "tools/record/preload/admission.h"
#include "tools/record/preload/maps_cache.h"
#include "tools/record/preload/servers.h"

#define STACK_SIZE (512 * 1024UL)

/* Samples wait in memory while the disk stalls, up to so many bytes. */
#define MAX_WAITING_SIZE (256 << 20)

/* The look-ahead may read this far into vector registers that a damaged request has cut short. */
#define VECTORS_SLACK 4096

struct server {
	unsigned int number;
	struct sampler sampler;
	struct maps_cache maps;
	u8 tick[BRT_LINE_SIZE + CHANNEL_MAX_TICK_SIZE + VECTORS_SLACK] __aligned(BRT_LINE_SIZE);
};

static struct {
	struct channel *channel;
	ino_t inode;
	unsigned int seccomp_filters;
	const struct trace_cpu *cpu;
	const struct recording_plan *plan;
	struct brt_filter filter;
	atomic_bool is_started[CHANNEL_SERVERS];
	atomic_bool has_admitted;

	pthread_mutex_t lock;
	struct served_samples samples;
	size_t waiting_size;
} state = { .lock = PTHREAD_MUTEX_INITIALIZER, .samples = STAILQ_HEAD_INITIALIZER(state.samples) };

char *servers__open_channel(u64 period)
{
	int fd = memfd_create(CHANNEL_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct proc_status own;
	struct stat st;

	if (fd < 0 || ftruncate(fd, sizeof(*state.channel)) || fstat(fd, &st) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		return NULL;
	state.channel =
		mmap(NULL, sizeof(*state.channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (state.channel == MAP_FAILED)
		return NULL;
	proc__status(getpid(), &own);
	state.channel->period = period;
	state.inode = st.st_ino;
	state.seccomp_filters = own.seccomp_filters;
	return xasprintf("%d %d %u %u", getpid(), fd, own.seccomp_filters, own.pid_levels);
}

/* Both a filter and a tracer can come by ways that the library does not see. */
static enum channel_phase check_thread(pid_t tid, const struct channel_request *request)
{
	struct proc_status status;

	if (proc__status(tid, &status) || status.pid != (pid_t)request->pid)
		return ANSWER_STOP;
	if (status.seccomp_filters != state.seccomp_filters)
		return ANSWER_FILTERED;
	return status.tracer && tgkill(getpid(), status.tracer, 0) ? ANSWER_STOP : ANSWER_GO_ON;
}

/* The copy keeps the alignment of the vector registers. */
static int read_tick(struct server *server, struct maps *maps,
		     const struct channel_request *request, struct trace_regs *regs)
{
	u8 *copy = server->tick + request->address % BRT_LINE_SIZE;
	struct tick *tick = (struct tick *)copy;
	int err;

	if (request->size < sizeof(*tick) || request->size > CHANNEL_MAX_TICK_SIZE ||
	    request->address % sizeof(u64))
		return -ESRCH;
	err = maps__read(maps, request->address, copy, request->size);
	tick->base.kernel_stack_size = 0;
	regs->user = &tick->base;
	regs->vectors = tick->vectors - request->address < request->size && !(tick->vectors % 16) ?
				copy + (tick->vectors - request->address) :
				NULL;
	return err == -EFAULT ? -ESRCH : err;
}

/* A process that gives memory a protection key leaves the library's care. */
static int take_sample(struct server *server, pid_t tid, struct maps *maps,
		       const struct channel_request *request, struct served_sample *sample)
{
	struct trace_regs regs = { tid, .key_access[0] = BRT_READ | BRT_WRITE | BRT_EXEC };
	static const struct keys no_keys;
	int err = read_tick(server, maps, request, &regs);

	err = err   ?:
		      sampler__run(&server->sampler, &regs, maps, &no_keys, &state.filter,
				   state.plan->depth);
	if (!err)
		sample->computed = sampler__keep(&server->sampler);
	return err;
}

static enum channel_phase answer(struct server *server, pid_t tid, struct maps *maps,
				 const struct channel_request *request,
				 struct served_sample *sample)
{
	enum channel_phase result = check_thread(tid, request);
	struct vma vma;
	int err;

	if (result != ANSWER_GO_ON)
		return result;
	err = maps__begin(maps, tid);
	if (!err &&
	    (maps__find(maps, request->channel, BRT_READ, &vma) || vma.inode != state.inode))
		return ANSWER_STOP;
	if (!err && request->question == ASK_ADMISSION) {
		result = admission__judge_files(tid, maps);
		state.has_admitted |= result == ANSWER_GO_ON;
		return result;
	}
	if (!err && request->question == ASK_TO_HOLD_FILES) {
		maps_cache__hold(&server->maps, tid);
		return ANSWER_GO_ON;
	}
	if (!err && request->question == ASK_GENERATOR)
		return maps__find(maps, request->address, BRT_EXEC, &vma) ?
			       ANSWER_STOP :
			       admission__judge_generator(maps__name(maps, &vma));

	proc__read(tid, "comm", sample->comm, sizeof(sample->comm));
	sample->comm[strcspn(sample->comm, "\n")] = '\0';
	err = err ?: take_sample(server, tid, maps, request, sample);
	sampler__explain_refusal(err, sample->comm);
	return err ? ANSWER_STOP : ANSWER_GO_ON;
}

static void hand_over(const struct served_sample *sample)
{
	struct served_sample *copy = xcalloc(1, sizeof(*copy));

	*copy = *sample;
	pthread_mutex_lock(&state.lock);
	if (state.waiting_size < MAX_WAITING_SIZE) {
		STAILQ_INSERT_TAIL(&state.samples, copy, link);
		state.waiting_size +=
			sizeof(*sample->computed) +
			sample->computed->nr_entries * sizeof(struct perf_branch_entry);
		copy = NULL;
	}
	pthread_mutex_unlock(&state.lock);
	if (copy) {
		state.channel->lost++;
		computed_sample__delete(copy->computed);
		free(copy);
	}
}

static int start_server(unsigned int number);

static void serve_slot(struct server *server, unsigned int slot, u32 asked)
{
	const struct channel_request request = state.channel->requests[slot];
	pid_t tid = (pid_t)channel_state__tid(asked);
	struct served_sample sample = { (pid_t)request.pid, tid, request.program,
					request.has_exec };
	struct maps *maps = maps_cache__get(&server->maps, sample.pid, sample.program);
	u32 answered =
		channel__state(tid, server->number, answer(server, tid, maps, &request, &sample));

	maps_cache__put(&server->maps);
	/* If the thread has lost patience, what was read of it is of no use. */
	if (!atomic_compare_exchange_strong(&state.channel->states[slot], &asked, answered)) {
		state.channel->lost += !!sample.computed;
		computed_sample__delete(sample.computed);
		return;
	}
	syscall(SYS_futex, &state.channel->states[slot], FUTEX_WAKE, 1);
	if (sample.computed)
		hand_over(&sample);
	if (request.question == ASK_SAMPLE)
		start_server(request.server % CHANNEL_SERVERS);
}

static void stay_on_own_cpus(unsigned int number)
{
	unsigned int cpu;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	for (cpu = number; cpu < CPU_SETSIZE; cpu += CHANNEL_SERVERS)
		CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void *serve(void *arg)
{
	struct server *server = xalign(BRT_LINE_SIZE, sizeof(*server));
	struct channel *channel = state.channel;
	unsigned int slot, questions;

	server->number = (unsigned long)arg;
	stay_on_own_cpus(server->number);
	sampler__init(&server->sampler, state.cpu);
	if (state.plan->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		server->sampler.unwinder = unwinder__new();
	for (channel->server_runs[server->number] = true;;) {
		questions = channel->questions[server->number];
		for (slot = 0; slot < CHANNEL_SLOTS; slot++) {
			u32 asked = channel->states[slot];

			if (channel_state__phase(asked) == SLOT_ASKED &&
			    channel_state__server(asked) == server->number)
				serve_slot(server, slot, asked);
		}
		syscall(SYS_futex, &channel->questions[server->number], FUTEX_WAIT, questions,
			NULL);
	}
	return NULL;
}

static int start_server(unsigned int number)
{
	pthread_attr_t attr;
	pthread_t thread;
	int err;

	if (state.is_started[number] || atomic_exchange(&state.is_started[number], true))
		return 0;
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	err = pthread_create(&thread, &attr, serve, (void *)(unsigned long)number);
	pthread_attr_destroy(&attr);
	return -err;
}

/*
 * However this thread ends, the kernel then clears its id there. glibc's robust mutexes would do
 * the same, but keep pointers where the program could damage them.
 */
static void own_channel(void)
{
	static struct robust_list_head head;
	static struct robust_list entry = { &head.list };

	head.list.next = &entry;
	head.futex_offset = (u8 *)&state.channel->owner - (u8 *)&entry;
	syscall(SYS_set_robust_list, &head, sizeof(head));
	state.channel->owner = gettid();
}

int servers__start(const struct recording_plan *plan)
{
	unsigned int first = max(sched_getcpu(), 0) % CHANNEL_SERVERS;
	int err;

	state.plan = plan;
	state.cpu = trace_cpu__probe();
	brt_filter_init(&state.filter, plan->attr.branch_sample_type, PERF_SAMPLE_BRANCH_USER);
	state.channel->first_server = first;
	err = start_server(first);
	if (!err)
		own_channel();
	return err;
}

void servers__stop(void)
{
	state.channel->owner = 0;
}

/* A thread may be killed while it has a slot. */
static void free_slots_of_the_dead(void)
{
	unsigned int slot;

	for (slot = 0; slot < CHANNEL_SLOTS; slot++) {
		u32 owner = state.channel->states[slot];

		if (owner != SLOT_FREE && getpgid((pid_t)channel_state__tid(owner)) < 0)
			atomic_compare_exchange_strong(&state.channel->states[slot], &owner,
						       SLOT_FREE);
	}
}

u64 servers__take(struct served_samples *taken)
{
	free_slots_of_the_dead();
	STAILQ_INIT(taken);
	pthread_mutex_lock(&state.lock);
	STAILQ_CONCAT(taken, &state.samples);
	state.waiting_size = 0;
	pthread_mutex_unlock(&state.lock);
	return atomic_exchange(&state.channel->lost, 0);
}

bool servers__has_clock(pid_t tid, u64 start_stack)
{
	u16 mark = state.channel->marks[tid % CHANNEL_MARKS];

	/* /proc hides the stack of a process that is closed to us. */
	return start_stack ? mark == channel__mark(tid, start_stack) : mark;
}

bool servers__have_admitted(void)
{
	return state.has_admitted;
}
