// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/binary/build_id_cache.h"
#include "tools/binary/debug.h"

/* As in perf, --symfs moves the cache too. */
char *build_id_cache__dir(const char *symfs)
{
	const char *dir = getenv("PERF_BUILDID_DIR");

	if (dir && dir[0])
		return xstrdup(dir);
	return xasprintf("%s/.debug", symfs ?: getenv("HOME") ?: ".");
}

bool build_id_cache__has(const struct build_id *id)
{
	char *dir = build_id_cache__dir(NULL), *file = build_id__path(id, dir, "/elf");
	bool has = !access(file, R_OK);

	free(file);
	free(dir);
	return has;
}

static void make_parents(char *path)
{
	char *slash;

	for (slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
}

/* The draft is unnamed, so nothing is left of a copy that is cut off. */
static int write_whole(const char *path, mode_t mode,
		       int (*fill)(int fd, const char *link, const void *arg), const void *arg)
{
	char *folder = xstrdup(path), *link;
	int fd, err;

	make_parents(folder);
	fd = open(dirname(folder), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	err = fd < 0 ? -errno : 0;
	link = xasprintf("/proc/self/fd/%d", fd);
	err = err ?: fill(fd, link, arg);
	if (!err) {
		unlink(path);
		if (linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) && errno != EEXIST)
			err = -errno;
	}
	if (fd >= 0)
		close(fd);
	free(link);
	free(folder);
	return err;
}

static int fill_with_image(int fd, const char *link, const void *arg)
{
	const struct image *image = arg;

	errno = ENOSPC;
	return write(fd, image->bytes, image->size) == (ssize_t)image->size ? 0 : -errno;
}

int build_id_cache__write(const struct image *image, const char *path, mode_t mode)
{
	return write_whole(path, mode, fill_with_image, image);
}

struct original {
	int fd;
	const struct build_id *id;
};

/* perf makes a hard link, but that changes with a file that is rebuilt in place. */
static int fill_with_copy(int fd, const char *link, const void *arg)
{
	const struct original *original = arg;
	struct build_id id;
	off_t offset = 0;
	ssize_t len;

	while ((len = sendfile(fd, original->fd, &offset, 1 << 30)) > 0)
		;
	if (len)
		return -errno;
	return !build_id__from_file(&id, link) && build_id__equal(&id, original->id) ? 0 : -ESTALE;
}

int build_id_cache__add(int fd, const char *path, const struct build_id *id)
{
	char *dir = build_id_cache__dir(NULL), *link = build_id__path(id, dir, "");
	char hex[BUILD_ID_HEX_SIZE], *copy, *target;
	struct stat st = {};
	int err;

	/* The program chooses the name of a memfd. */
	if (strstr(path, "/.."))
		path = "/[deleted]";
	build_id__format(id, hex);
	copy = xasprintf("%s%s/%s/elf", dir, path, hex);
	target = xasprintf("../..%s/%s", path, hex);
	make_parents(link);
	/* Others may read the copy only if they may read any such file. */
	fstat(fd, &st);
	err = write_whole(copy, 0600 | (st.st_mode & S_IROTH ? 0044 : 0), fill_with_copy,
			  &(struct original){ fd, id });
	if (!err) {
		unlink(link);
		err = symlink(target, link) && errno != EEXIST ? -errno : 0;
	}
	free(target);
	free(copy);
	free(link);
	free(dir);
	return err;
}
