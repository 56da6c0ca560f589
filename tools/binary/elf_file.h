/* SPDX-License-Identifier: GPL-2.0 */
/* Opening an ELF file whose name may come from a recording. */
#ifndef BRTYPE_TOOLS_BINARY_ELF_FILE_H
#define BRTYPE_TOOLS_BINARY_ELF_FILE_H

#include <libelf.h>

/*
 * Map the file at @path. No descriptor stays open, and elf_end() releases @elf.
 * Return 0, -ENOEXEC for anything but a regular ELF file, or open()'s error.
 */
int elf_file__open(const char *path, Elf **elf);

/* The same for a file that may be compressed, as the kernel's modules are. */
int elf_file__open_compressed(const char *path, Elf **elf);

#endif /* BRTYPE_TOOLS_BINARY_ELF_FILE_H */
