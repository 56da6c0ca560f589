// SPDX-License-Identifier: GPL-2.0
/*
 * deny WHAT COMMAND...: run a command as a container or an older kernel would.
 * deny docker|docker-20.10 [--cap-add PERFMON|SYS_ADMIN|SYS_PTRACE] COMMAND...
 */
#include <errno.h>
#include <sched.h>
#include <stddef.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "selftests/brtype/harness/modes.h"

#define PROCMAP_QUERY_REQUEST 0xc0686611

#define LOW_WORD (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0)

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#elif defined(__powerpc64__)
#define OWN_ARCH AUDIT_ARCH_PPC64LE
#else
#define OWN_ARCH AUDIT_ARCH_S390X
#endif

#define CLONE_FLAGS_ARGUMENT (OWN_ARCH == AUDIT_ARCH_S390X ? 1 : 0)
#define NEW_NAMESPACES                                                                 \
	(CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | \
	 CLONE_NEWPID | CLONE_NEWNET)

/* Calls that are newer than some headers. Each CPU has the same numbers for them. */
#define NR_FUTEX_WAITV		   449
#define NR_SET_MEMPOLICY_HOME_NODE 450
#define NR_LSM_GET_SELF_ATTR	   459
#define NR_LSM_SET_SELF_ATTR	   460
#define NR_LSM_LIST_MODULES	   461
#define NR_REMOVEXATTRAT	   466

#define CAPABILITY(name) (1ULL << CAP_##name)

#define DOCKER_CAPABILITIES                                                                       \
	(CAPABILITY(CHOWN) | CAPABILITY(DAC_OVERRIDE) | CAPABILITY(FOWNER) | CAPABILITY(FSETID) | \
	 CAPABILITY(KILL) | CAPABILITY(SETGID) | CAPABILITY(SETUID) | CAPABILITY(SETPCAP) |       \
	 CAPABILITY(NET_BIND_SERVICE) | CAPABILITY(NET_RAW) | CAPABILITY(SYS_CHROOT) |            \
	 CAPABILITY(MKNOD) | CAPABILITY(AUDIT_WRITE) | CAPABILITY(SETFCAP))

#define REFUSE_ALL(calls) refuse_all(calls, ARRAY_SIZE(calls))

static struct sock_filter filter[BPF_MAXINSNS];
static unsigned short filter_len;

static void emit(u16 code, u32 operand, u8 skip_if_true, u8 skip_if_false)
{
	filter[filter_len++] = (struct sock_filter){ code, skip_if_true, skip_if_false, operand };
}

static void load(size_t offset)
{
	emit(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
}

/* An @error of 0 allows the call. */
static void answer(int error)
{
	emit(BPF_RET | BPF_K, error ? SECCOMP_RET_ERRNO | error : SECCOMP_RET_ALLOW, 0, 0);
}

/* Answer call @nr if its argument number @index, under @mask, is @value. */
static void answer_if(int nr, unsigned int index, u32 mask, u32 value, int error)
{
	load(offsetof(struct seccomp_data, nr));
	emit(BPF_JMP | BPF_JEQ | BPF_K, nr, 0, 4);
	load(offsetof(struct seccomp_data, args) + index * sizeof(u64) + LOW_WORD);
	emit(BPF_ALU | BPF_AND | BPF_K, mask, 0, 0);
	emit(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1);
	answer(error);
}

static void refuse(int nr, int error)
{
	load(offsetof(struct seccomp_data, nr));
	emit(BPF_JMP | BPF_JEQ | BPF_K, nr, 0, 1);
	answer(error);
}

static void refuse_all(const int *calls, size_t nr)
{
	while (nr--)
		refuse(calls[nr], EPERM);
}

static void refuse_after(int last_known, int error)
{
	load(offsetof(struct seccomp_data, nr));
	emit(BPF_JMP | BPF_JGT | BPF_K, last_known, 0, 1);
	answer(error);
}

/* As in a container, no_new_privs stays off if we have the right to leave it so. */
static int run_command(void)
{
	struct sock_fprog program = { .filter = filter };

	answer(0);
	program.len = filter_len;
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program)) {
		REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
		REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
	}
	REQUIRE(mode_args[0]);
	return execvp(mode_args[0], mode_args);
}

/* Return the container's capabilities. An ordinary user has none to drop. */
static u64 drop_capabilities(void)
{
	u64 kept = DOCKER_CAPABILITIES;
	long capability;

	if (mode_args[0] && !strcmp(mode_args[0], "--cap-add")) {
		REQUIRE(mode_args[1]);
		kept |= !strcmp(mode_args[1], "PERFMON")    ? CAPABILITY(PERFMON) :
			!strcmp(mode_args[1], "SYS_ADMIN")  ? CAPABILITY(SYS_ADMIN) :
			!strcmp(mode_args[1], "SYS_PTRACE") ? CAPABILITY(SYS_PTRACE) :
							      0;
		REQUIRE(kept != DOCKER_CAPABILITIES);
		mode_args += 2;
	}
	for (capability = 0; capability < 64; capability++)
		if (!(kept >> capability & 1))
			prctl(PR_CAPBSET_DROP, capability);
	return kept;
}

/*
 * Docker's default profile is a list of allowed calls. That is the same as these refusals
 * together with one of all calls that are newer than the profile. Calls that the kernel no
 * longer has are left out, and 32-bit programs are not filtered.
 */
static void refuse_as_any_docker(u64 capabilities)
{
	static const int always[] = {
		SYS_acct,	   SYS_add_key,
		SYS_clock_settime, SYS_delete_module,
		SYS_finit_module,  SYS_get_mempolicy,
		SYS_init_module,   SYS_kexec_file_load,
		SYS_kexec_load,	   SYS_keyctl,
		SYS_mbind,	   SYS_migrate_pages,
		SYS_move_pages,	   SYS_open_by_handle_at,
		SYS_pivot_root,	   SYS_reboot,
		SYS_request_key,   SYS_set_mempolicy,
		SYS_settimeofday,  SYS_swapoff,
		SYS_swapon,	   SYS_userfaultfd,
		SYS_vhangup,	   NR_SET_MEMPOLICY_HOME_NODE,
#ifdef __x86_64__
		SYS_ioperm,	   SYS_iopl,
		SYS_sysfs,	   SYS_uselib,
		SYS_ustat,
#endif
	};
	static const int for_admins[] = {
		SYS_bpf,
		SYS_fanotify_init,
		SYS_fsconfig,
		SYS_fsmount,
		SYS_fsopen,
		SYS_fspick,
		SYS_mount,
		SYS_mount_setattr,
		SYS_move_mount,
		SYS_open_tree,
		SYS_quotactl,
		SYS_quotactl_fd,
		SYS_setdomainname,
		SYS_sethostname,
		SYS_setns,
		SYS_syslog,
		SYS_umount2,
		SYS_unshare,
		NR_LSM_GET_SELF_ATTR,
		NR_LSM_SET_SELF_ATTR,
		NR_LSM_LIST_MODULES,
	};
	static const int for_tracers[] = { SYS_kcmp, SYS_pidfd_getfd, SYS_process_madvise };

	load(offsetof(struct seccomp_data, arch));
	emit(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0);
	answer(0);

	REFUSE_ALL(always);
	if (!(capabilities & CAPABILITY(SYS_PTRACE)))
		REFUSE_ALL(for_tracers);
	if (!(capabilities & CAPABILITY(SYS_ADMIN))) {
		REFUSE_ALL(for_admins);
		answer_if(SYS_clone, CLONE_FLAGS_ARGUMENT, NEW_NAMESPACES, 0, 0);
		refuse(SYS_clone, EPERM);
		refuse(SYS_clone3, ENOSYS);
	}
	answer_if(SYS_personality, 0, ~(PER_LINUX32 | UNAME26), 0, 0);
	answer_if(SYS_personality, 0, ~0U, ~0U, 0);
	refuse(SYS_personality, EPERM);
}

static int deny_as_docker_20_10(void)
{
	static const int keys[] = { SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect };
	static const int for_admins[] = { SYS_name_to_handle_at, SYS_perf_event_open };
	static const int for_tracers[] = { SYS_process_vm_readv, SYS_process_vm_writev };
	u64 capabilities = drop_capabilities();

	refuse_as_any_docker(capabilities);
	REFUSE_ALL(keys);
	if (!(capabilities & CAPABILITY(SYS_ADMIN)))
		REFUSE_ALL(for_admins);
	if (!(capabilities & CAPABILITY(SYS_PTRACE)))
		REFUSE_ALL(for_tracers);
	refuse_after(NR_FUTEX_WAITV, EPERM);
	return run_command();
}

static int deny_as_docker(void)
{
	static const int io_uring[] = { SYS_io_uring_enter, SYS_io_uring_register,
					SYS_io_uring_setup };
	u64 capabilities = drop_capabilities();

	refuse_as_any_docker(capabilities);
	REFUSE_ALL(io_uring);
	if (!(capabilities & (CAPABILITY(SYS_ADMIN) | CAPABILITY(PERFMON))))
		refuse(SYS_perf_event_open, EPERM);
	answer_if(SYS_socket, 0, ~0U, AF_VSOCK, EPERM);
	refuse_after(NR_REMOVEXATTRAT, ENOSYS);
	return run_command();
}

static int deny_perf(void)
{
	refuse(SYS_perf_event_open, EPERM);
	return run_command();
}

static int deny_ptrace(void)
{
	refuse(SYS_ptrace, EPERM);
	return run_command();
}

static int deny_memory(void)
{
	refuse(SYS_process_vm_readv, EPERM);
	return run_command();
}

static int deny_map_query(void)
{
	answer_if(SYS_ioctl, 1, ~0U, PROCMAP_QUERY_REQUEST, ENOTTY);
	return run_command();
}

static const struct mode modes[] = {
	{ "perf", deny_perf },	      { "ptrace", deny_ptrace },
	{ "memory", deny_memory },    { "map-query", deny_map_query },
	{ "docker", deny_as_docker }, { "docker-20.10", deny_as_docker_20_10 },
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
