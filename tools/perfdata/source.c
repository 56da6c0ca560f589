// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/diag/alloc.h"
#include "tools/diag/message.h"
#include "tools/perfdata/source.h"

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

int source__open(struct source *source, const char *path)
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
		*source = (struct source){ .fd = fd, .pipe = -1, .size = st.st_size };
		return 0;
	}
	if (isatty(fd)) {
		pr_err("%s is a terminal; name a recording, or pipe one in", path);
		close(fd);
		return -EINVAL;
	}

	*source = (struct source){ .fd = open_copy(), .pipe = fd, .is_pipe = true };
	if (source->fd >= 0)
		return 0;
	close(fd);
	return source->fd;
}

void source__close(struct source *source)
{
	close(source->fd);
	if (source->pipe >= 0)
		close(source->pipe);
}

static int append(struct source *source, const u8 *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(source->fd, bytes, size);

		if (written < 0) {
			int err = errno;

			pr_err("cannot buffer the pipe: %s; set TMPDIR to a folder with more room",
			       strerror(err));
			return -err;
		}
		source->size += written;
		bytes += written;
		size -= written;
	}
	return 0;
}

static void copy_until(struct source *source, u64 end)
{
	u8 buf[COPY_SIZE];

	while (source->pipe >= 0 && source->size < end) {
		ssize_t size = TEMP_FAILURE_RETRY(read(source->pipe, buf, sizeof(buf)));

		source->error = size < 0 ? -errno : append(source, buf, size);
		if (!size || source->error) {
			close(source->pipe);
			source->pipe = -1;
		}
	}
}

bool source__has(struct source *source, u64 offset, u64 size)
{
	u64 end;

	if (__builtin_add_overflow(offset, size, &end))
		return false;
	copy_until(source, end);
	return end <= source->size;
}

size_t source__read(struct source *source, u64 offset, void *buf, size_t size)
{
	size_t done = 0;

	if (!source__has(source, offset, size))
		size = offset < source->size ? source->size - offset : 0;
	while (done < size) {
		ssize_t got = pread(source->fd, (u8 *)buf + done, size - done, offset + done);

		if (got < 0)
			source->error = -errno;
		if (got <= 0)
			break;
		done += got;
	}
	return done;
}

void source__release(struct source *source, u64 offset)
{
	offset -= offset % RELEASE_STEP;
	if (!source->is_pipe || offset <= source->released)
		return;
	/* A file system that cannot do this merely keeps the blocks until we exit. */
	fallocate(source->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, source->released,
		  offset - source->released);
	source->released = offset;
}
