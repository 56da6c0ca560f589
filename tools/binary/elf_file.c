// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/binary/elf_file.h"

static int open_elf(const char *path, bool may_be_compressed, Elf **elf)
{
	struct stat st;
	int fd;

	*elf = NULL;

	/* Programs map devices too, and merely opening one can block or have an effect. */
	if (stat(path, &st))
		return -errno;
	if (!S_ISREG(st.st_mode))
		return -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;

	elf_version(EV_CURRENT);
	*elf = may_be_compressed ? dwelf_elf_begin(fd) : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(*elf) != ELF_K_ELF || elf_cntl(*elf, ELF_C_FDREAD)) {
		elf_end(*elf);
		*elf = NULL;
	}
	close(fd);
	return *elf ? 0 : -ENOEXEC;
}

int elf_file__open(const char *path, Elf **elf)
{
	return open_elf(path, false, elf);
}

int elf_file__open_compressed(const char *path, Elf **elf)
{
	return open_elf(path, true, elf);
}
