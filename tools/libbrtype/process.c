// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "tools/libbrtype/client.h"
#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/gate.h"
#include "tools/libbrtype/handlers.h"
#include "tools/libbrtype/process.h"
#include "tools/libbrtype/symbols.h"
#include "tools/libbrtype/text.h"
#include "tools/libbrtype/thread.h"

#define SA_HAS_RESTORER 0x04000000

/* Such a signal is meant for the recorder, and gets here only if that has let go too soon. */
#define REPEATED_TICK (-1)

/* The kernel's own struct sigaction */
struct action {
	void *handler;
	unsigned long flags;
	void (*restorer)(void);
	u64 mask;
};

static struct action inherited_action;
static char *preloaded; /* the value of LD_PRELOAD, in the environment itself */
static bool is_recorded, has_started, is_tracer;
static bool is_ticking; /* unlike the gate, it is inherited */
static atomic_bool has_given_up, has_withdrawn, may_generate_code;
static unsigned int nr_objects_at_start;

static long set_action(const struct action *new, struct action *old)
{
	return sys(rt_sigaction, CLOCK_SIGNAL, new, old, sizeof(new->mask));
}

static void stop_ticks(void)
{
	struct action present = {};

	is_ticking = false;
	handlers__set_mode(threads__stop() ? HANDLERS_AS_GIVEN : HANDLERS_MOVED);
	/* glibc has taken the signal if pthread_cancel() was reached past our wrapper. */
	if (!set_action(NULL, &present) && present.restorer == cpu__sigreturn) {
		/* This drops the ticks that are on their way. */
		set_action(&(struct action){ SIG_IGN }, NULL);
		set_action(&inherited_action, NULL);
	}
	client__disconnect();
}

void process__leave(void)
{
	gate__close(stop_ticks);
}

void process__give_up(void)
{
	if (gate__is_parents())
		return;
	has_given_up = true;
	is_tracer = false;
	process__leave();
}

void process__give_up_on_unseen_calls(void)
{
	handlers__stop_moving();
	process__give_up();
}

static void blank_own_name(char *list)
{
	char *word, *end;

	for (word = list; word && *word; word = end + !!*end) {
		for (end = word; *end && *end != ':' && *end != ' ';)
			end++;
		if (end - word > (long)strlen(LIBRARY_FILE) &&
		    text__after(end - strlen(LIBRARY_FILE), LIBRARY_FILE))
			memset(word, ':', end - word);
	}
}

void process__withdraw(void)
{
	has_withdrawn = true;
	blank_own_name(preloaded);
}

static char *find_variable(char **environment, const char *prefix)
{
	char *value = NULL;

	for (; environment && *environment; environment++)
		value = text__after(*environment, prefix) ?: value;
	return value;
}

/* A shell has its own copy of the environment. ldd would list the library among a program's. */
void process__before_exec(char **environment)
{
	if (is_recorded &&
	    (has_withdrawn || find_variable(environment, "LD_TRACE_LOADED_OBJECTS=")))
		blank_own_name(find_variable(environment, "LD_PRELOAD="));
}

/* The caller is outside the gate. */
static void obey(enum channel_phase answer)
{
	if (answer == ANSWER_GO_ON)
		return;
	if (answer == ANSWER_FILTERED)
		gate__abandon();
	if (answer == ANSWER_STOP || answer == ANSWER_TRACER)
		process__give_up();
	else
		process__give_up_on_unseen_calls();
	if (answer == ANSWER_TRACER) {
		is_tracer = true;
		process__withdraw();
	}
}

/* Return whether the library may go on. */
static bool ask(enum channel_question question, const void *address)
{
	enum channel_phase answer;
	u64 mask;

	if (!gate__enter(&mask))
		return false;
	answer = client__ask(question, address, 0);
	gate__exit(&mask);
	obey(answer);
	return answer == ANSWER_GO_ON;
}

static int ask_for_sample(const struct tick *tick, void *thread)
{
	return client__ask(ASK_SAMPLE, tick, (const u8 *)thread - (const u8 *)tick);
}

/*
 * It may have interrupted anything, and some runtimes even have another thread pointer. So it
 * calls nothing of libc's, and has no thread-local data.
 */
static void handle_tick(int signal, siginfo_t *info, void *context)
{
	struct thread *thread = thread__of_stack(&((ucontext_t *)context)->uc_stack);
	enum channel_phase answer;

	/* Somebody else has sent it, and expects what it does without the library. */
	if (info->si_code != SI_TIMER) {
		long pid = sys(getpid), tid = sys(gettid);

		process__give_up();
		set_action(&inherited_action, NULL);
		sys(tgkill, pid, tid, signal);
		return;
	}
	if (!thread || !thread->clock.period || info->si_overrun == REPEATED_TICK ||
	    !gate__enter(NULL))
		return;
	answer = cpu__with_tick(context, ask_for_sample, thread);
	/* The signal is blocked until this handler has returned, so the thread stops at its tick. */
	if (answer == ANSWER_CARRY) {
		info->si_overrun = REPEATED_TICK;
		sys(rt_tgsigqueueinfo, gate__pid(), thread->tid, signal, info);
		answer = ANSWER_GO_ON;
	}
	if (answer == ANSWER_GO_ON)
		thread_clock__set_again(&thread->clock);
	gate__exit(NULL);
	obey(answer == SLOT_ASKED ? ANSWER_STOP : answer);
}

/* Before this, the child finds the gate closed. */
static void after_fork(void)
{
	if (!is_ticking || has_given_up || !gate__open())
		return;
	client__after_fork();
	threads__after_fork();
	/* The first process of a new PID namespace has no parent there, and ids of its own. */
	if (!sys(getppid))
		process__give_up();
}

static bool signal_is_free(void)
{
	u64 mask = 0;

	return !set_action(NULL, &inherited_action) &&
	       (inherited_action.handler == SIG_DFL || inherited_action.handler == SIG_IGN) &&
	       !sys(rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof(mask)) && !(mask & CLOCK_SIGSET);
}

static void start_ticks(void)
{
	static const struct action ours = { handle_tick,
					    SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_HAS_RESTORER,
					    cpu__sigreturn, ~0ULL };
	u64 mask;

	if (!gate__enter(&mask))
		return;
	/* Later on, a thread that the library does not know may have a signal stack. */
	handlers__set_mode(has_started ? HANDLERS_MOVED : HANDLERS_WITHOUT_FLAG);
	set_action(&ours, NULL);
	threads__start();
	is_ticking = true;
	gate__exit(&mask);
}

void process__join(const char *address)
{
	static int (*register_atfork)(void *prepare, void *parent, void *child, void *object);

	if (has_given_up || !symbols__is_only_wrapper("sigaction"))
		return;
	if (!client__connect(address)) {
		process__withdraw();
		return;
	}
	if (!cpu__init() || !signal_is_free() || !gate__open()) {
		client__disconnect();
		return;
	}
	if (!ask(ASK_ADMISSION, NULL))
		return;
	if (!register_atfork) {
		register_atfork = symbols__next("__register_atfork");
		register_atfork(NULL, NULL, after_fork, NULL);
	}
	start_ticks();
}

/* The dynamic linker holds its lock, or is still starting the program. */
void process__check_objects(void)
{
	if (nr_objects_at_start == symbols__nr_objects())
		return;
	nr_objects_at_start = 0;
	if (gate__is_open())
		ask(ASK_ADMISSION, NULL);
	else if (has_given_up)
		handlers__stop_moving();
}

void process__check_generator(const void *caller)
{
	if (may_generate_code)
		return;
	if (gate__is_open() && !gate__is_parents())
		may_generate_code = ask(ASK_GENERATOR, caller);
	else
		process__give_up();
}

void process__before_closing(void)
{
	if (!gate__is_parents())
		ask(ASK_TO_HOLD_FILES, NULL);
}

bool process__is_recorded(void)
{
	return is_recorded;
}

bool process__may_compete_with_recorder(void)
{
	return is_tracer;
}

/* It runs before all other constructors, libc's among them, so there is only one thread. */
static __attribute__((constructor)) void start(int argc, char **argv, char **environment)
{
	const char *address = find_variable(environment, CHANNEL_VARIABLE "=");

	nr_objects_at_start = symbols__nr_objects();
	preloaded = find_variable(environment, "LD_PRELOAD=");
	is_recorded = address && !symbols__auxval(AT_SECURE);
	if (is_recorded)
		process__join(address);
	has_started = true;
}
