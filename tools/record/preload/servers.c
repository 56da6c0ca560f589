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

#include "tools/base/clock.h"
#include "tools/record/carry.h"
#include "tools/record/maps_cache.h"
#include "tools/record/preload/admission.h"
#include "tools/record/preload/servers.h"

#define STACK_SIZE (512 * 1024UL)

/* Samples wait in memory while the disk stalls, up to so many bytes. */
#define MAX_WAITING_SIZE (256 << 20)

/* The look-ahead may read this far into vector registers that a damaged request has cut short. */
#define VECTORS_SLACK 4096

/* Most of so many wait for a thread that sleeps in its call. */
#define MAX_CARRIERS 256

/* A question that a server has taken, and its sample. @status is that of the thread. */
struct job {
	unsigned int slot;
	u32 taken;
	struct proc_status status;
	struct served_sample sample;
	struct carry carry;
};

/* @status_fd is that of the thread that has last asked. */
struct server {
	unsigned int number;
	pid_t last_tid;
	int status_fd;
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
	atomic_bool is_started[CHANNEL_SERVERS];
	atomic_bool has_admitted;
	atomic_uint nr_carriers;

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

static int read_status(struct server *server, pid_t tid, struct proc_status *status)
{
	if (tid == server->last_tid && !proc__reread_status(server->status_fd, status))
		return 0;
	if (server->status_fd >= 0)
		close(server->status_fd);
	server->last_tid = tid;
	server->status_fd = proc__open(tid, "status");
	return proc__reread_status(server->status_fd, status);
}

/* Both a filter and a tracer can come by ways that the library does not see. */
static enum channel_phase check_thread(struct server *server, struct job *job)
{
	struct proc_status *status = &job->status;
	pid_t stranger = 0;

	/* A tracer that is no thread of ours may be one that has just ended. */
	while (!read_status(server, job->sample.tid, status) && status->pid == job->sample.pid) {
		if (status->seccomp_filters != state.seccomp_filters)
			return ANSWER_FILTERED;
		if (!status->tracer || !tgkill(getpid(), status->tracer, 0))
			return ANSWER_GO_ON;
		if (status->tracer == stranger)
			break;
		stranger = status->tracer;
	}
	return ANSWER_STOP;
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

/* A process that gives memory a protection key, or makes a userfaultfd, leaves the library's care. */
static enum channel_phase take_sample(struct server *server, struct maps *maps,
				      const struct channel_request *request, struct job *job)
{
	struct served_sample *sample = &job->sample;
	struct trace_regs regs = { sample->tid, .key_access[0] = BRT_READ | BRT_WRITE | BRT_EXEC,
				   .lacks_userfaultfd = true };
	int err = read_tick(server, maps, request, &regs) ?:
			  sampler__run(&server->sampler, &regs, maps, &no_keys, state.plan->stack);

	sampler__explain_refusal(err, job->status.comm);
	if (err)
		return ANSWER_STOP;
	memcpy(sample->comm, job->status.comm, sizeof(sample->comm));
	sample->computed = sampler__keep(&server->sampler);
	return carry__init(&job->carry, &server->sampler, &job->status, sample->program) ?
		       ANSWER_CARRY :
		       ANSWER_GO_ON;
}

static enum channel_phase answer(struct server *server, struct maps *maps,
				 const struct channel_request *request, struct job *job)
{
	enum channel_phase result = check_thread(server, job);
	pid_t tid = job->sample.tid;
	struct vma vma;
	int err;

	if (result != ANSWER_GO_ON)
		return result;
	err = maps__begin(maps, tid);
	if (err) {
		sampler__explain_refusal(err, job->status.comm);
		return ANSWER_STOP;
	}
	if (maps__find(maps, request->channel, BRT_READ, &vma) || vma.inode != state.inode)
		return ANSWER_STOP;
	switch (request->question) {
	case ASK_ADMISSION:
		result = admission__judge_files(tid, maps);
		state.has_admitted |= result == ANSWER_GO_ON;
		return result;
	case ASK_TO_HOLD_FILES:
		maps_cache__hold(&server->maps, tid);
		return ANSWER_GO_ON;
	case ASK_GENERATOR:
		return maps__find(maps, request->address, BRT_EXEC, &vma) ?
			       ANSWER_STOP :
			       admission__judge_generator(maps__name(maps, &vma));
	default:
		return take_sample(server, maps, request, job);
	}
}

static void lose_sample(struct served_sample *sample)
{
	state.channel->lost += !!sample->computed;
	computed_sample__delete(sample->computed);
	sample->computed = NULL;
}

static void hand_over(struct served_sample *sample)
{
	const struct computed_sample *stack;
	struct served_sample *copy;

	if (!sample->computed)
		return;
	pthread_mutex_lock(&state.lock);
	if (state.waiting_size < MAX_WAITING_SIZE) {
		copy = xcalloc(1, sizeof(*copy));
		*copy = *sample;
		STAILQ_INSERT_TAIL(&state.samples, copy, link);
		for (stack = sample->computed; stack; stack = stack->next)
			state.waiting_size +=
				sizeof(*stack) + stack->nr_entries * sizeof(*stack->entries);
	} else {
		lose_sample(sample);
	}
	pthread_mutex_unlock(&state.lock);
}

/* If the thread has lost patience, what was read of it is of no use. */
static bool reply(struct job *job, enum channel_phase answer)
{
	atomic_uint *slot = &state.channel->states[job->slot];

	if (!atomic_compare_exchange_strong(slot, &job->taken,
					    channel__state(job->sample.tid, 0, answer))) {
		lose_sample(&job->sample);
		return false;
	}
	syscall(SYS_futex, slot, FUTEX_WAKE, 1);
	return true;
}

static int start_thread(void *(*run)(void *arg), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;
	int err;

	pthread_attr_init(&attr);
	pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	err = pthread_create(&thread, &attr, run, arg);
	pthread_attr_destroy(&attr);
	return -err;
}

/* The program's thread may sleep in its call, and only the end of its tracer frees it there. */
static void *carry_on(void *arg)
{
	struct job *job = arg;
	struct stopper stopper = {};
	bool is_ready = !stopper__init(&stopper);
	bool is_seized = is_ready && !stopper__seize(&stopper, job->sample.tid, &job->status);

	if (reply(job, is_seized ? ANSWER_CARRY : ANSWER_GO_ON) && is_seized &&
	    call_pass__begin(&stopper, CLOCK_SIGNAL))
		job->sample.computed->next = carry__run(&job->carry, &stopper);
	if (is_seized)
		stopper__let_go(&stopper);
	if (is_ready)
		stopper__exit(&stopper);
	hand_over(&job->sample);
	free(job);
	state.nr_carriers--;
	return NULL;
}

static bool start_carrier(const struct job *job)
{
	struct job *copy = xcalloc(1, sizeof(*copy));

	*copy = *job;
	if (state.nr_carriers++ < MAX_CARRIERS && !start_thread(carry_on, copy))
		return true;
	state.nr_carriers--;
	free(copy);
	return false;
}

static int start_server(unsigned int number);

static void serve_slot(struct server *server, unsigned int slot, u32 asked)
{
	pid_t tid = (pid_t)channel_state__tid(asked);
	struct job job = { slot, channel__state(tid, server->number, SLOT_TAKEN) };
	struct channel_request request;
	enum channel_phase result;

	if (!atomic_compare_exchange_strong(&state.channel->states[slot], &asked, job.taken))
		return;
	request = state.channel->requests[slot];
	job.sample = (struct served_sample){ (pid_t)request.pid, tid, request.program,
					     request.has_exec };
	result = answer(server, maps_cache__get(&server->maps, job.sample.pid, request.program),
			&request, &job);
	maps_cache__put(&server->maps);
	if (result != ANSWER_CARRY || !start_carrier(&job)) {
		reply(&job, result == ANSWER_CARRY ? ANSWER_GO_ON : result);
		hand_over(&job.sample);
	}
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
	server->status_fd = -1;
	stay_on_own_cpus(server->number);
	sampler__init(&server->sampler, state.cpu,
		      state.plan->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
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
	if (state.is_started[number] || atomic_exchange(&state.is_started[number], true))
		return 0;
	return start_thread(serve, (void *)(unsigned long)number);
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
	state.channel->first_server = first;
	err = start_server(first);
	if (!err)
		own_channel();
	return err;
}

void servers__stop(void)
{
	u64 end = clock__now() + NSEC_PER_SEC;

	state.channel->owner = 0;
	while (state.nr_carriers && clock__now() < end)
		nanosleep(&(struct timespec){ .tv_nsec = NSEC_PER_MSEC }, NULL);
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
