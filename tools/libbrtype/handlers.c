// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/gate.h"
#include "tools/libbrtype/handlers.h"
#include "tools/libbrtype/symbols.h"
#include "tools/libbrtype/thread.h"

#define STACK_AUTODISARM BIT(31)

/* Of x86's XSAVE area, which is the most that a frame needs */
#define FRAME_ALIGNMENT 64UL

/**
 * struct onstack_action - the last action with SA_ONSTACK that the program gave a signal
 * @handler: as given
 * @mask: likewise
 * @flags: likewise
 * @lacks_flag: the kernel has it without SA_ONSTACK, if it still has it at all
 */
struct onstack_action {
	handler_fn *_Atomic handler;
	_Atomic u64 mask;
	atomic_int flags;
	atomic_bool lacks_flag;
};

static struct onstack_action actions[NSIG];
static _Atomic enum handlers_mode mode;
static atomic_bool has_stopped_moving;

/* Only the first word of a sigset_t means anything. */
static u64 *bits_of(const sigset_t *set)
{
	return (u64 *)set;
}

static __attribute__((noinline)) void set_mask(int signal, const ucontext_t *context)
{
	const struct onstack_action *action = &actions[signal];
	u64 mask = *bits_of(&context->uc_sigmask) | action->mask;

	if (!(action->flags & SA_NODEFER))
		mask |= BIT_ULL(signal - 1);
	sys(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

/* It ends in a jump, so that the handler is entered as by the kernel. */
static void enter_handler(int signal, siginfo_t *info, void *context)
{
	handler_fn *handler = actions[signal].handler;

	if (mode != HANDLERS_MOVED_WITHOUT_CALLS)
		set_mask(signal, context);
	handler(signal, info, context);
}

static void enter_moved_handler(int signal, siginfo_t *info, void *context)
{
	static const stack_t none = { .ss_flags = SS_DISABLE };
	stack_t *stack = &((ucontext_t *)context)->uc_stack;
	struct thread *thread = thread__of_stack(stack);

	*stack = thread->programs_stack;
	/* Otherwise the handler's return takes our stack from the kernel. */
	if (stack->ss_size || mode != HANDLERS_MOVED_WITHOUT_CALLS)
		thread__leave(thread, stack->ss_flags & STACK_AUTODISARM ? &none : stack);
	enter_handler(signal, info, context);
}

static bool holds(const stack_t *stack, const u8 *address)
{
	return (size_t)(address - (const u8 *)stack->ss_sp) < stack->ss_size;
}

/* With every signal blocked, a fault here ends the process as the kernel would have. */
static _Noreturn void move_frame(struct signal_frame frame, const struct thread *thread)
{
	const stack_t *own = &thread->programs_stack;
	u8 *start = cpu__frame_start(&frame), *top = cpu__free_stack(frame.context);
	long distance;

	if (own->ss_size && (!holds(own, top) || (own->ss_flags & STACK_AUTODISARM)))
		top = (u8 *)own->ss_sp + own->ss_size;
	top -= (unsigned long)top % FRAME_ALIGNMENT;
	distance = top - (const u8 *)thread;
	if (own->ss_size && !holds(own, start + distance))
		distance = -(long)start;
	memcpy(start + distance, start, (const u8 *)thread - start);
	frame.info = (siginfo_t *)((u8 *)frame.info + distance);
	frame.context = (ucontext_t *)((u8 *)frame.context + distance);
	cpu__enter_copy(&frame, distance, top, enter_moved_handler);
}

static void move_signal(int signal, siginfo_t *info, void *arg)
{
	ucontext_t *context = arg;
	const struct thread *thread = thread__of_stack(&context->uc_stack);

	/* glibc's own handler for changes of credentials runs on our stack. */
	if (thread && !has_stopped_moving && !holds(&context->uc_stack, cpu__free_stack(context)))
		move_frame(
			(struct signal_frame){ signal, info, context, __builtin_return_address(0) },
			thread);
	enter_handler(signal, info, context);
}

static bool is_onstack(const struct sigaction *action)
{
	return (action->sa_flags & SA_ONSTACK) && action->sa_handler != SIG_DFL &&
	       action->sa_handler != SIG_IGN;
}

static void disguise(struct onstack_action *noted, struct sigaction *action)
{
	noted->handler = action->sa_sigaction;
	noted->mask = *bits_of(&action->sa_mask);
	noted->flags = action->sa_flags;
	noted->lacks_flag = mode == HANDLERS_WITHOUT_FLAG;
	if (noted->lacks_flag) {
		action->sa_flags &= ~SA_ONSTACK;
	} else if (mode != HANDLERS_AS_GIVEN && !has_stopped_moving) {
		action->sa_sigaction = move_signal;
		action->sa_flags |= SA_SIGINFO;
		if (mode == HANDLERS_MOVED)
			*bits_of(&action->sa_mask) = ~0ULL;
	}
}

static void undisguise(const struct onstack_action *noted, struct sigaction *action)
{
	if (action->sa_sigaction == move_signal) {
		action->sa_sigaction = noted->handler;
		action->sa_flags &= noted->flags | ~SA_SIGINFO;
		*bits_of(&action->sa_mask) &= noted->mask;
	} else if (noted->lacks_flag && action->sa_sigaction == noted->handler) {
		action->sa_flags |= SA_ONSTACK;
	}
}

static int call_libc(int signal, const struct sigaction *new, struct sigaction *old)
{
	static typeof(sigaction) *_Atomic next;

	if (!next)
		next = symbols__next("sigaction");
	return next(signal, new, old);
}

/* A child of vfork() resets handlers in its parent's memory, which must not change for that. */
int handlers__sigaction(int signal, const struct sigaction *new, struct sigaction *old)
{
	struct onstack_action *noted, before;
	struct sigaction given;

	if (signal <= 0 || signal >= NSIG)
		return call_libc(signal, new, old);
	noted = &actions[signal];
	memcpy(&before, noted, sizeof(before));
	if (new &&is_onstack(new)) {
		given = *new;
		disguise(noted, &given);
		new = &given;
	} else if (new &&new->sa_sigaction == noted->handler) {
		noted->lacks_flag = false;
	}
	if (call_libc(signal, new, old))
		return -1;
	if (old)
		undisguise(&before, old);
	return 0;
}

sighandler_t handlers__replaced(int signal, sighandler_t old)
{
	if (old == SIG_ERR)
		return old;
	if ((void *)old == actions[signal].handler && !gate__is_parents())
		actions[signal].lacks_flag = false;
	return (void *)old == move_signal ? (sighandler_t)(void *)actions[signal].handler : old;
}

/* If another thread changes the action meanwhile, its change must stand. */
static void install_again(int signal)
{
	struct sigaction action = {}, replaced = {};

	if (handlers__sigaction(signal, NULL, &action) || !is_onstack(&action) ||
	    handlers__sigaction(signal, &action, &replaced))
		return;
	if (replaced.sa_handler != action.sa_handler || replaced.sa_flags != action.sa_flags)
		handlers__sigaction(signal, &replaced, NULL);
}

void handlers__set_mode(enum handlers_mode new_mode)
{
	int signal;

	if (atomic_exchange(&mode, new_mode) == new_mode)
		return;
	for (signal = 1; signal < NSIG; signal++)
		if (actions[signal].handler)
			install_again(signal);
}

void handlers__expect_stacks(void)
{
	if (mode == HANDLERS_WITHOUT_FLAG)
		handlers__set_mode(HANDLERS_MOVED);
}

void handlers__expect_filter(void)
{
	if (mode == HANDLERS_MOVED && !gate__is_parents())
		handlers__set_mode(HANDLERS_MOVED_WITHOUT_CALLS);
}

void handlers__stop_moving(void)
{
	has_stopped_moving = true;
}
