// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>

#include "tools/libbrtype/code.h"
#include "tools/libbrtype/cpu.h"

#define MAX_MAPPINGS 4096

/* A line takes about 1 us to read. */
#define LINES_PER_SAMPLE 300
#define MAX_LINES_OWED	 50000

#define VDSO_NAME "[vdso]"

/* @version is odd while the table changes. */
static struct {
	atomic_uint version;
	atomic_bool is_current;
	atomic_int lines_owed;
	bool is_whole;
	unsigned int nr;
	struct known_mapping at[MAX_MAPPINGS];
	char text[16384];
} table;

/* Deleting the file changes the end of its name. */
static u32 hash_name(const char *name)
{
	u32 hash = 0;

	for (; *name && *name != ' ' && *name != '\\' && *name != '\n'; name++)
		hash = hash * 31 + *name;
	return hash;
}

static bool is_vdso(const char *name)
{
	return name[0] == '[' && !memcmp(name, VDSO_NAME, sizeof(VDSO_NAME));
}

static void add_line(const char *line)
{
	struct known_mapping mapping = {};
	const char *name = vma__parse(&mapping.vma, line);

	table.lines_owed++;
	if (!name)
		return;
	if (vma__is_clock_data(name))
		mapping.kind = MAPPING_CLOCKS;
	else if (is_vdso(name))
		mapping.kind = MAPPING_VDSO;
	if (!mapping.kind && !mapping.vma.shared && !(mapping.vma.access & BRT_EXEC))
		return;
	mapping.name_hash = hash_name(name);
	if (table.nr == MAX_MAPPINGS)
		table.is_whole = false;
	else
		table.at[table.nr++] = mapping;
}

static void read_table(void)
{
	long fd = sys(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC), len;
	size_t used = 0;

	table.nr = 0;
	table.is_whole = true;
	while ((len = sys(read, fd, table.text + used,
			  sizeof(table.text) - sizeof(VDSO_NAME) - used)) > 0 &&
	       table.lines_owed < MAX_LINES_OWED) {
		char *line = table.text, *end = table.text + used + len, *at;

		for (at = line + used; at < end; at++) {
			if (*at != '\n')
				continue;
			*at = '\0';
			add_line(line);
			line = at + 1;
		}
		used = end - line;
		memmove(table.text, line, used);
	}
	if (fd >= 0)
		sys(close, fd);
	if (len || used || !table.is_whole) {
		table.is_whole = false;
		/* A lack of descriptors may pass. */
		table.lines_owed += 10 * LINES_PER_SAMPLE;
	}
}

unsigned int code__update(bool is_wrong)
{
	unsigned int version = table.version;

	if (version % 2)
		return 0;
	if (is_wrong || !table.is_current || !table.is_whole) {
		if (!atomic_compare_exchange_strong(&table.version, &version, version + 1))
			return 0;
		table.is_current = true;
		read_table();
		table.version = version += 2;
	}
	return table.is_whole ? version : 0;
}

bool code__is_affordable(void)
{
	int owed = table.lines_owed;

	table.lines_owed -= min(max(owed, 0), LINES_PER_SAMPLE);
	return owed < MAX_LINES_OWED;
}

int code__next(u64 addr, struct known_mapping *mapping)
{
	unsigned int version = table.version, nr = table.nr, low = 0, high = nr;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (table.at[middle].vma.end <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < nr)
		*mapping = table.at[low];
	atomic_thread_fence(memory_order_acquire);
	if (version % 2 || version != table.version)
		return -EBUSY;
	return low < nr ? 0 : -ENOENT;
}

void code__expire(void)
{
	table.is_current = false;
}

void code__expire_range(u64 start, u64 size)
{
	struct known_mapping mapping;
	int err = code__next(start, &mapping);

	if (err == -EBUSY || (!err && mapping.vma.start < start + size))
		code__expire();
}

void code__after_fork(void)
{
	if (table.version % 2) {
		table.version++;
		code__expire();
	}
}

static char *put_number(char *at, u64 value, unsigned int base, char after)
{
	u64 unit = 1;

	while (value / unit >= base)
		unit *= base;
	for (; unit; unit /= base)
		*at++ = "0123456789abcdef"[value / unit % base];
	*at++ = after;
	return at;
}

/* The link exists only as long as a file is mapped at just this range, and takes no descriptor. */
size_t code__name(const struct known_mapping *mapping, int tid, char *name, size_t size)
{
	char link[80] = "/proc/", *at;
	long len;

	if (size < sizeof(VDSO_NAME))
		return 0;
	if (!mapping->vma.inode) {
		memcpy(name, VDSO_NAME, sizeof(VDSO_NAME));
		name[0] = mapping->kind == MAPPING_VDSO ? '[' : '\0';
		return sizeof(VDSO_NAME);
	}
	at = put_number(link + sizeof("/proc"), tid, 10, '/');
	memcpy(at, "map_files/", sizeof("map_files/"));
	at = put_number(at + sizeof("map_files"), mapping->vma.start, 16, '-');
	put_number(at, mapping->vma.end, 16, '\0');
	len = sys(readlinkat, AT_FDCWD, link, name, size);
	if (len <= 0 || (size_t)len == size)
		return 0;
	name[len] = '\0';
	return hash_name(name) == mapping->name_hash ? len + 1 : 0;
}
