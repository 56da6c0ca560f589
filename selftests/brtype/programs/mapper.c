// SPDX-License-Identifier: GPL-2.0
/* Programs whose code is no longer what a path names. A library's work is in entry(). */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/brtype/harness/modes.h"

#define WORK_MS 200

struct text {
	void *inside;
	char *start;
	size_t size;
};

static void *load(const char *path, void **entry)
{
	void *library = dlopen(path, RTLD_NOW);

	REQUIRE(library && (*entry = dlsym(library, "entry")));
	return library;
}

static int work(void *entry)
{
	spend_ms(WORK_MS, entry);
	return 0;
}

/* replace-self PATH NEW: as an upgrade does, before the first sample. */
static int replace_self(void)
{
	REQUIRE(!rename(mode_args[1], mode_args[0]));
	return work(busy_work);
}

/* delete-library PATH */
static int delete_library(void)
{
	void *entry;

	load(mode_args[0], &entry);
	REQUIRE(!unlink(mode_args[0]));
	return work(entry);
}

static int copy_to_memfd(const char *path)
{
	int memfd = memfd_create("code", 0);

	REQUIRE(sendfile(memfd, open(path, O_RDONLY), NULL, 1 << 30) > 0);
	return memfd;
}

/* memfd-library PATH */
static int memfd_library(void)
{
	char path[32];
	void *entry;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy_to_memfd(mode_args[0]));
	load(path, &entry);
	return work(entry);
}

/* memfd-program PATH ARGUMENT... */
static int memfd_program(void)
{
	return fexecve(copy_to_memfd(mode_args[0]), mode_args, environ);
}

/* reload PATH COMMAND: the command rebuilds the library in between. */
static int reload(void)
{
	void *entry, *library = load(mode_args[0], &entry);

	work(entry);
	REQUIRE(!dlclose(library) && !system(mode_args[1]));
	load(mode_args[0], &entry);
	return work(entry);
}

static int find_text(struct dl_phdr_info *info, size_t size, void *arg)
{
	struct text *text = arg;
	unsigned long page = getpagesize();
	int i;

	for (i = 0; i < info->dlpi_phnum; i++) {
		unsigned long start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
		unsigned long end = start + info->dlpi_phdr[i].p_memsz;

		if (info->dlpi_phdr[i].p_type == PT_LOAD && start <= (unsigned long)text->inside &&
		    (unsigned long)text->inside < end) {
			text->start = (char *)(start & -page);
			text->size = ((end + page - 1) & -page) - (start & -page);
		}
	}
	return 0;
}

/* The last step gives a perf event the news of an anonymous mapping, as BOLT's code does. */
static void copy_text(void *inside)
{
	struct text text = { inside };
	char *copy;

	dl_iterate_phdr(find_text, &text);
	copy = mmap(NULL, text.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(copy, text.start, text.size);
	__builtin___clear_cache(copy, copy + text.size);
	REQUIRE(!mprotect(copy, text.size, PROT_READ | PROT_WRITE | PROT_EXEC));
	REQUIRE(mremap(copy, text.size, text.size, MREMAP_MAYMOVE | MREMAP_FIXED, text.start) ==
		text.start);
	REQUIRE(!mprotect(text.start, text.size, PROT_READ | PROT_EXEC));
}

static int copy_own_text(void)
{
	copy_text(busy_work);
	spend_ms(2 * WORK_MS, busy_work);
	return 0;
}

/* copy-library-text PATH */
static int copy_library_text(void)
{
	void *entry;

	load(mode_args[0], &entry);
	copy_text(entry);
	return work(entry);
}

/* x86: mov $1000, %ecx; 1: dec %ecx; jnz 1b; ret */
static const u8 made_code[] = { 0xb9, 0xe8, 0x03, 0, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };

/* As .NET does, so that no mapping is both writable and executable */
static void *make_code(void)
{
	int fd = memfd_create("doublemapper", 0);
	void *code;

	REQUIRE(write(fd, made_code, sizeof(made_code)) == sizeof(made_code));
	code = mmap(NULL, sizeof(made_code), PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
	REQUIRE(code != MAP_FAILED);
	return code;
}

static int jitdump_of_memfd(void)
{
	static const char name[] = "made";
	void *code = make_code();
	const u32 header[10] = { 0x4a695444, 1, sizeof(header), EM_X86_64 };
	const u64 load[7] = {
		(u64)(sizeof(load) + sizeof(name) + sizeof(made_code)) << 32, [3] = (uintptr_t)code,
		(uintptr_t)code, sizeof(made_code)
	};
	char path[32];
	FILE *dump;

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	REQUIRE((dump = fopen(path, "w+")));
	fwrite(header, sizeof(header), 1, dump);
	fwrite(load, sizeof(load), 1, dump);
	fwrite(name, sizeof(name), 1, dump);
	fwrite(made_code, sizeof(made_code), 1, dump);
	REQUIRE(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) != MAP_FAILED);
	REQUIRE(!fclose(dump));
	return work(code);
}

/* map-and-fork FOLDER: only the child runs the code, which only the parent's map lists. */
static int map_and_fork(void)
{
	void *code = make_code();
	char path[4096];
	FILE *map;
	int status;

	snprintf(path, sizeof(path), "%s/perf-%d.map", mode_args[0], getpid());
	REQUIRE((map = fopen(path, "w")));
	fprintf(map, "%p %zx made\n", code, sizeof(made_code));
	REQUIRE(!fclose(map));
	if (!fork())
		return work(code);
	REQUIRE(wait(&status) > 0);
	return !!status;
}

static const struct mode modes[] = {
	{ "replace-self", replace_self },
	{ "delete-library", delete_library },
	{ "memfd-library", memfd_library },
	{ "memfd-program", memfd_program },
	{ "reload", reload },
	{ "copy-own-text", copy_own_text },
	{ "copy-library-text", copy_library_text },
	{ "jitdump-of-memfd", jitdump_of_memfd },
	{ "map-and-fork", map_and_fork },
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
