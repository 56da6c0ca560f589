/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What libbrtype and the recorder agree on. They share memory, through which a thread asks a
 * question and then waits for the answer. The recorder has a server for each CPU that asks.
 *
 * Any process can write anywhere in that memory, so neither side trusts what it reads there.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_CHANNEL_H
#define BRTYPE_TOOLS_LIBBRTYPE_CHANNEL_H

#include <stdatomic.h>

#include "lib/lookahead.h"

#ifdef __x86_64__
#include "arch/x86/lookahead.h"
#elif defined(__aarch64__)
#include "arch/arm64/lookahead.h"
#endif

#define LIBRARY_FILE "libbrtype.so.0"

/* It holds the members of struct channel_address, in decimal and with spaces between. */
#define CHANNEL_VARIABLE "BRTYPE_CHANNEL"
#define CHANNEL_NAME	 "brtype-channel-2"

/*
 * glibc keeps this signal for pthread_cancel(), and gives it no handler until that is called. It
 * lets no program block it or give it a handler, so no program uses it either.
 */
#define CLOCK_SIGNAL 32

#define CHANNEL_SLOTS	256
#define CHANNEL_SERVERS 64
#define CHANNEL_MARKS	32768

/* A thread's signal stack is no larger. */
#define CHANNEL_MAX_TICK_SIZE (128 * 1024)

/* A limit on queued signals from which the clocks, which take one each, are not missed */
#define CHANNEL_MIN_SIGPENDING 2048

/**
 * struct channel_address - what a process needs before it may touch the channel
 * @recorder: a process that has the channel open
 * @fd: its descriptor
 * @seccomp_filters: how many the recorder itself runs under
 * @pid_levels: how many PID namespaces it is in
 */
struct channel_address {
	u32 recorder;
	u32 fd;
	u32 seccomp_filters;
	u32 pid_levels;
};

enum channel_question {
	ASK_ADMISSION, /* May the library work beside the files that are loaded now? */
	ASK_GENERATOR, /* May it beside code that the caller at the address generates? */
	ASK_TO_HOLD_FILES, /* The process is about to become closed to the recorder. */
	ASK_SAMPLE, /* Take a sample from the struct tick at the address. */
};

/* A slot that is not free is in one of these phases. The answers are among them. */
enum channel_phase {
	SLOT_FILLING = 1,
	SLOT_ASKED,
	SLOT_TAKEN,
	ANSWER_GO_ON,
	ANSWER_CARRY, /* the recorder traces the thread, and waits for its signal once more */
	ANSWER_STOP,
	ANSWER_UNSEEN_CALLS, /* some code makes system calls without libc */
	ANSWER_TRACER, /* the program may trace or emulate others */
	ANSWER_FILTERED, /* a seccomp filter has come unannounced */
};

#define SLOT_FREE 0

/**
 * struct channel_request - the question in a slot
 * @question: an enum channel_question
 * @pid: the process
 * @server: the one for the thread's CPU, which may have yet to be started
 * @has_exec: the process has made an exec since it was forked
 * @program: a number that changes with each exec and fork
 * @channel: where the process has mapped the channel, which proves that it belongs here
 * @address: as the question has it
 * @size: from a struct tick to the end of its signal stack
 */
struct channel_request {
	u32 question;
	u32 pid;
	u32 server;
	u8 has_exec;
	u64 program;
	u64 channel;
	u64 address;
	u64 size;
};

/* The state of a thread at its tick, on the signal stack. @vectors is an address there, or 0. */
struct tick {
	union {
		struct brt_regs base;
#ifdef __x86_64__
		struct x86_user_regs regs;
#elif defined(__aarch64__)
		struct arm64_user_regs regs;
#endif
	};
	u64 vectors;
};

/**
 * struct channel - the shared memory
 * @period: of user CPU time, in nanoseconds
 * @owner: a robust futex, which has a thread's id for as long as the recorder answers
 * @first_server: the one to ask in place of any that does not run
 * @lost: samples that found no free slot
 * @server_runs: for each server
 * @questions: for each server, a futex that counts them
 * @states: for each slot, a futex that is SLOT_FREE or a channel__state()
 * @requests: for each slot
 * @marks: the channel__mark() of each thread that has a clock, by its id
 */
struct channel {
	u64 period;
	atomic_uint owner;
	u32 first_server;
	atomic_uint lost;
	_Atomic u8 server_runs[CHANNEL_SERVERS];
	atomic_uint questions[CHANNEL_SERVERS];
	atomic_uint states[CHANNEL_SLOTS];
	struct channel_request requests[CHANNEL_SLOTS];
	_Atomic u16 marks[CHANNEL_MARKS];
};

/* A thread's id has 22 bits at most. */
static inline u32 channel__state(u32 tid, u32 server, enum channel_phase phase)
{
	return tid << 10 | server << 4 | phase;
}

static inline u32 channel_state__tid(u32 state)
{
	return state >> 10;
}

static inline u32 channel_state__server(u32 state)
{
	return state >> 4 & (CHANNEL_SERVERS - 1);
}

static inline enum channel_phase channel_state__phase(u32 state)
{
	return state & 15;
}

/* A mark outlives an exec, but the start of the stack, which /proc shows, does not. */
static inline u16 channel__mark(u32 tid, u64 start_stack)
{
	return (start_stack + tid) * 0x9e3779b97f4a7c15ULL >> 48 ?: 1;
}

#endif /* BRTYPE_TOOLS_LIBBRTYPE_CHANNEL_H */
