// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>
#include <linux/major.h>

#include "tools/live/proc.h"
#include "tools/record/ptrace/transfer.h"

/* No call moves more bytes: the kernel's MAX_RW_COUNT with the largest pages. */
#define MAX_TRANSFER (INT_MAX & ~0xffff)

static int stat_file(struct trace_ids ids, int fd, struct stat *st)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", ids.tid, fd);
	return stat(path, st) ? -errno : 0;
}

static bool is_stream_socket(struct trace_ids ids, int fd)
{
	socklen_t size = sizeof(int);
	int process, copy, type = 0;
	struct stat st;

	if (stat_file(ids, fd, &st) || !S_ISSOCK(st.st_mode))
		return false;
	process = syscall(SYS_pidfd_open, ids.pid, 0);
	if (process < 0)
		return false;
	copy = syscall(SYS_pidfd_getfd, process, fd, 0);
	close(process);
	if (copy < 0)
		return false;
	getsockopt(copy, SOL_SOCKET, SO_TYPE, &type, &size);
	close(copy);
	return type == SOCK_STREAM;
}

/* Find what is left of the buffer that a call stopped in, after @done bytes. */
static bool find_rest(const struct iovec *iov, size_t nr, u64 done, struct iovec *rest)
{
	u64 room = MAX_TRANSFER - done;
	size_t i;

	for (i = 0; i < nr && done >= iov[i].iov_len; i++)
		done -= iov[i].iov_len;
	if (i < nr)
		*rest = (struct iovec){ (u8 *)iov[i].iov_base + done,
					min(iov[i].iov_len - done, room) };
	return i < nr;
}

static bool find_rest_of_vector(struct trace_ids ids, u64 addr, size_t nr, u64 done,
				struct iovec *rest)
{
	struct iovec iov[IOV_MAX];

	return nr <= IOV_MAX && !proc__read_memory(ids.tid, addr, iov, nr * sizeof(*iov)) &&
	       find_rest(iov, nr, done, rest);
}

/* The buffer and its size are @arg and the argument after it. */
static bool rest_of_buffer(struct trace_call *next, unsigned int arg)
{
	struct iovec iov = { (void *)(unsigned long)next->args[arg], next->args[arg + 1] };

	if (!find_rest(&iov, 1, next->result, &iov))
		return false;
	next->args[arg] = (unsigned long)iov.iov_base;
	next->args[arg + 1] = iov.iov_len;
	return true;
}

/* The program's own lists may be in use by other threads, so ours go on the unused stack. */
static u64 scratch_address(const struct trace_call *call, size_t size)
{
	return (call->free_stack - size) & -sizeof(u64);
}

static bool rest_of_vector(struct trace_ids ids, struct trace_call *next)
{
	struct iovec rest;

	if (!find_rest_of_vector(ids, next->args[1], next->args[2], next->result, &rest))
		return false;
	next->args[1] = scratch_address(next, sizeof(rest));
	next->args[2] = 1;
	return !proc__write_memory(ids.tid, next->args[1], &rest, sizeof(rest));
}

static bool rest_of_message(struct trace_ids ids, struct trace_call *next)
{
	struct {
		struct msghdr header;
		struct iovec rest;
	} new = { .header.msg_iovlen = 1 };
	struct msghdr old;

	/* Ancillary data ends a receive, and has gone out with the first bytes of a send. */
	if (proc__read_memory(ids.tid, next->args[1], &old, sizeof(old)) ||
	    (next->nr == SYS_recvmsg && old.msg_controllen) ||
	    !find_rest_of_vector(ids, (unsigned long)old.msg_iov, old.msg_iovlen, next->result,
				 &new.rest))
		return false;
	next->args[1] = scratch_address(next, sizeof(new));
	new.header.msg_iov = (void *)(unsigned long)(next->args[1] + sizeof(new.header));
	return !proc__write_memory(ids.tid, next->args[1], &new, sizeof(new));
}

static bool rest_of_messages(struct trace_call *next)
{
	u64 nr = min((u32)next->args[2], (u32)IOV_MAX);

	next->args[1] += next->result * sizeof(struct mmsghdr);
	next->args[2] = nr - next->result;
	return (u64)next->result < nr;
}

static bool is_blocking(struct trace_ids ids, int fd)
{
	char name[32], text[256];
	const char *flags;

	snprintf(name, sizeof(name), "fdinfo/%d", fd);
	proc__read(ids.tid, name, text, sizeof(text));
	flags = strstr(text, "flags:");
	return flags && !(strtoul(flags + strlen("flags:"), NULL, 8) & O_NONBLOCK);
}

/* Only a fatal signal cuts a write to a disk short. */
static bool writes_everything(struct trace_ids ids, int fd)
{
	struct stat st;

	return !stat_file(ids, fd, &st) && !S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode) &&
	       is_blocking(ids, fd);
}

/* /dev/zero, /dev/urandom and their kin */
static bool reads_everything(struct trace_ids ids, int fd)
{
	enum {
		ZERO = 5,
		FULL = 7,
		RANDOM = 8,
		URANDOM = 9
	};
	struct stat st;

	return !stat_file(ids, fd, &st) && S_ISCHR(st.st_mode) && major(st.st_rdev) == MEM_MAJOR &&
	       (minor(st.st_rdev) == ZERO ||
		(minor(st.st_rdev) >= FULL && minor(st.st_rdev) <= URANDOM));
}

static bool receives_everything(struct trace_ids ids, int fd, u64 flags)
{
	return (flags & (MSG_WAITALL | MSG_PEEK | MSG_DONTWAIT | MSG_OOB)) == MSG_WAITALL &&
	       is_blocking(ids, fd) && is_stream_socket(ids, fd);
}

bool transfer__rest(const struct trace_call *call, struct trace_ids ids, struct trace_call *next)
{
	int fd = call->args[0];

	if (call->result <= 0 || call->result >= MAX_TRANSFER)
		return false;
	*next = *call;
	switch (call->nr) {
	case SYS_read:
	case SYS_pread64:
		return rest_of_buffer(next, 1) && reads_everything(ids, fd);
	case SYS_readv:
		return reads_everything(ids, fd) && rest_of_vector(ids, next);
	case SYS_write:
		return rest_of_buffer(next, 1) && writes_everything(ids, fd);
	case SYS_writev:
		return writes_everything(ids, fd) && rest_of_vector(ids, next);
	case SYS_sendto:
		return rest_of_buffer(next, 1) && !(call->args[3] & MSG_DONTWAIT) &&
		       is_blocking(ids, fd);
	case SYS_sendmsg:
		return !(call->args[2] & MSG_DONTWAIT) && is_blocking(ids, fd) &&
		       rest_of_message(ids, next);
	case SYS_recvfrom:
		return rest_of_buffer(next, 1) && receives_everything(ids, fd, call->args[3]);
	case SYS_recvmsg:
		return receives_everything(ids, fd, call->args[2]) && rest_of_message(ids, next);
	case SYS_recvmmsg:
		return rest_of_messages(next) && !call->args[4] &&
		       !(call->args[3] & (MSG_DONTWAIT | MSG_WAITFORONE | MSG_ERRQUEUE)) &&
		       is_blocking(ids, fd);
	case SYS_getrandom:
		return rest_of_buffer(next, 0);
	default:
		return false;
	}
}

bool transfer__is_known(pid_t tid, long nr, int fd)
{
	struct stat st;

	/* A terminal can be set to wait for a number of bytes. */
	if (nr == SYS_read || nr == SYS_readv)
		return !stat_file((struct trace_ids){ .tid = tid }, fd, &st) &&
		       !S_ISCHR(st.st_mode);
	return nr == SYS_write || nr == SYS_writev || nr == SYS_sendto || nr == SYS_sendmsg ||
	       nr == SYS_recvfrom || nr == SYS_recvmsg;
}

bool transfer__is_on_socket(const struct trace_call *call, struct trace_ids ids)
{
	struct stat st;

	return !stat_file(ids, call->args[0], &st) && S_ISSOCK(st.st_mode);
}
