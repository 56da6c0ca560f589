// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/message.h"
#include "tools/perfdata/input.h"

#define COPY_SIZE    (64 << 10)
#define RELEASE_STEP (1 << 20)

static int open_copy(void)
{
	const char *dir = getenv("TMPDIR") ?: P_tmpdir;
	char *path = xasprintf("%s/brtype-XXXXXX", dir);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0) {
		unlink(path);
	} else {
		fd = -errno;
		pr_err("cannot buffer the pipe in %s: %s; set TMPDIR to a folder that you can write",
		       dir, strerror(-fd));
	}
	free(path);
	return fd;
}

int input__open(struct input *input, const char *path)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
				     fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	struct stat st;

	if (fd < 0 || fstat(fd, &st)) {
		int err = errno;

		pr_err("cannot open %s: %s%s", path, strerror(err),
		       err == ENOENT ? "; name a recording, or make one with 'brtype record'" : "");
		return -err;
	}
	if (S_ISREG(st.st_mode)) {
		*input = (struct input){ .fd = fd, .pipe = -1, .size = st.st_size };
		return 0;
	}
	if (isatty(fd)) {
		pr_err("%s is a terminal; name a recording, or pipe one in", path);
		close(fd);
		return -EINVAL;
	}

	*input = (struct input){ .fd = open_copy(), .pipe = fd, .is_pipe = true };
	if (input->fd >= 0)
		return 0;
	close(fd);
	return input->fd;
}

void input__close(struct input *input)
{
	close(input->fd);
	if (input->pipe >= 0)
		close(input->pipe);
}

static int append(struct input *input, const u8 *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(input->fd, bytes, size);

		if (written < 0) {
			int err = errno;

			pr_err("cannot buffer the pipe: %s; set TMPDIR to a folder with more room",
			       strerror(err));
			return -err;
		}
		input->size += written;
		bytes += written;
		size -= written;
	}
	return 0;
}

static void copy_until(struct input *input, u64 end)
{
	u8 buf[COPY_SIZE];

	while (input->pipe >= 0 && input->size < end) {
		ssize_t size = TEMP_FAILURE_RETRY(read(input->pipe, buf, sizeof(buf)));

		input->error = size < 0 ? -errno : append(input, buf, size);
		if (!size || input->error) {
			close(input->pipe);
			input->pipe = -1;
		}
	}
}

bool input__has(struct input *input, u64 offset, u64 size)
{
	u64 end;

	if (__builtin_add_overflow(offset, size, &end))
		return false;
	copy_until(input, end);
	return end <= input->size;
}

size_t input__read(struct input *input, u64 offset, void *buf, size_t size)
{
	size_t done = 0;

	if (!input__has(input, offset, size))
		size = offset < input->size ? input->size - offset : 0;
	while (done < size) {
		ssize_t got = pread(input->fd, (u8 *)buf + done, size - done, offset + done);

		if (got < 0)
			input->error = -errno;
		if (got <= 0)
			break;
		done += got;
	}
	return done;
}

void input__release(struct input *input, u64 offset)
{
	offset -= offset % RELEASE_STEP;
	if (!input->is_pipe || offset <= input->released)
		return;
	/* A file system that cannot do this merely keeps the blocks until we exit. */
	fallocate(input->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, input->released,
		  offset - input->released);
	input->released = offset;
}
