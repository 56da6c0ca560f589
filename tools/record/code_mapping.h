/* SPDX-License-Identifier: GPL-2.0 */
/* Which code a live process has mapped, whatever has become of the file's path. */
#ifndef BRTYPE_TOOLS_RECORD_CODE_MAPPING_H
#define BRTYPE_TOOLS_RECORD_CODE_MAPPING_H

#include "tools/binary/image.h"
#include "tools/live/maps.h"

/* By this name perf knows to look for a JIT's symbols in /tmp/perf-PID.map. */
#define ANONYMOUS_PATH "//anon"

/* @path is allocated. @id is empty if there is none, or if it is not known. */
struct code_mapping {
	struct vma vma;
	char *path;
	struct build_id id;
};

/*
 * @code has the kernel's name for a mapping of the thread @tid, whose @maps these are. Put that
 * in perf's form, and find the build-id.
 */
void code_mapping__identify(struct code_mapping *code, pid_t tid, struct maps *maps);

/* It changes whenever the file does. */
struct file_version {
	dev_t device;
	ino_t inode;
	struct timespec changed;
};

/* Return false unless its path leads to a file, and to the mapped one if the inode is known. */
bool code_mapping__version(const struct code_mapping *code, pid_t tid,
			   struct file_version *version);

/* Open the mapped file, even if no path leads to that any more. Return NULL if that fails. */
struct image *code_mapping__open(const struct code_mapping *code, pid_t tid);

/* Have its file kept in the build-id cache. */
void code_mapping__keep(const struct code_mapping *code, pid_t tid);

/* Whether @code tells nothing new of what was @known. */
bool code_mapping__is_same(const struct code_mapping *known, const struct code_mapping *code);

/*
 * Loaders, and programs from BOLT, put a copy of their text in its place so as to get
 * huge pages. If @copy is that, return true and give the mapping that it has replaced.
 */
bool code_mapping__find_original(const struct code_mapping *copy, pid_t tid, struct maps *maps,
				 struct code_mapping *original);

#endif /* BRTYPE_TOOLS_RECORD_CODE_MAPPING_H */
