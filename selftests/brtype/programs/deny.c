// SPDX-License-Identifier: GPL-2.0
/* deny WHAT COMMAND...: run a command as a container or an older kernel would. */
#include <errno.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "selftests/brtype/harness/modes.h"

#define PROCMAP_QUERY_REQUEST 0xc0686611

#define LOW_WORD (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0)

/* Fail call @nr if its second argument, under @mask, is @argument. */
static int run_without(int nr, u32 mask, u32 argument, int error)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, nr, 0, 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args[1]) + LOW_WORD),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, argument, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
	REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
	REQUIRE(mode_args[0]);
	return execvp(mode_args[0], mode_args);
}

static int deny_perf(void)
{
	return run_without(SYS_perf_event_open, 0, 0, EPERM);
}

static int deny_ptrace(void)
{
	return run_without(SYS_ptrace, 0, 0, EPERM);
}

static int deny_memory(void)
{
	return run_without(SYS_process_vm_readv, 0, 0, EPERM);
}

static int deny_map_query(void)
{
	return run_without(SYS_ioctl, ~0U, PROCMAP_QUERY_REQUEST, ENOTTY);
}

static const struct mode modes[] = {
	{ "perf", deny_perf },
	{ "ptrace", deny_ptrace },
	{ "memory", deny_memory },
	{ "map-query", deny_map_query },
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
