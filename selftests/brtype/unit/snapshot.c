// SPDX-License-Identifier: GPL-2.0
/* The tracer's reader keeps the contract of lib/reader.h. It reads this very process. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/base/ktap.h"
#include "tools/record/ptrace/snapshot.h"

static struct snapshot snapshot;
static struct maps *maps;
static struct trace_regs regs = { .key_access[0] = BRT_READ | BRT_WRITE | BRT_EXEC };
static struct keys keys;
static size_t page;

static void next_stop(void)
{
	snapshot__begin(&snapshot, &regs, maps, &keys);
}

static const u8 *map(const void *addr, enum brt_access access)
{
	return snapshot.reader.map(&snapshot.reader, (unsigned long)addr, access);
}

static unsigned int granted(const void *addr)
{
	unsigned int access, all = 0;

	for (access = BRT_READ; access <= BRT_EXEC; access *= 2) {
		next_stop();
		all |= map(addr, access) ? access : 0;
	}
	return all;
}

static bool follows_protections(void)
{
	static const struct {
		int prot;
		unsigned int access;
	} cases[] = {
		{ PROT_READ | PROT_WRITE, BRT_READ | BRT_WRITE },
		{ PROT_READ | PROT_EXEC, BRT_READ | BRT_EXEC },
		{ PROT_READ, BRT_READ },
		{ PROT_NONE, 0 },
	};
	u8 *area = mmap(NULL, page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	size_t change, nr = ARRAY_SIZE(cases);
	bool right = true;

	/* From each protection to each other */
	for (change = 0; change < 2 * nr * nr; change++) {
		size_t i = change % 2 ? change / 2 % nr : change / 2 / nr;

		mprotect(area, page, cases[i].prot);
		right &= granted(area) == cases[i].access;
	}
	mprotect(area, page, PROT_READ | PROT_WRITE);
	right &= granted(area) == (BRT_READ | BRT_WRITE);
	munmap(area, page);
	return right && !granted(area);
}

static bool sees_new_memory(void)
{
	const u8 *block;
	u8 *area;

	next_stop();
	area = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memset(area, 0x5a, page);
	next_stop();
	block = map(area, BRT_WRITE);
	return block && !memcmp(block, area, BRT_BLOCK_SIZE) && block == map(area, BRT_READ);
}

static bool tells_many_blocks_apart(void)
{
	u8 *area = mmap(NULL, SNAPSHOT_MAX_BLOCKS * BRT_BLOCK_SIZE, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const u8 *blocks[SNAPSHOT_MAX_BLOCKS];
	bool right = true;
	size_t i;

	for (i = 0; i < SNAPSHOT_MAX_BLOCKS; i++)
		memcpy(area + i * BRT_BLOCK_SIZE, &i, sizeof(i));
	next_stop();
	for (i = 0; i < SNAPSHOT_MAX_BLOCKS; i++)
		blocks[i] = map(area + i * BRT_BLOCK_SIZE, BRT_READ);
	for (i = 0; i < SNAPSHOT_MAX_BLOCKS; i++)
		right &= blocks[i] && !memcmp(blocks[i], &i, sizeof(i)) &&
			 blocks[i] == map(area + i * BRT_BLOCK_SIZE, BRT_WRITE);
	return right;
}

static bool leaves_absent_pages_alone(void)
{
	u8 *area = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	u8 resident[2];

	area[0] = 1;
	next_stop();
	return map(area, BRT_READ) && !map(area + page, BRT_READ) &&
	       snapshot.reader.allows(&snapshot.reader, (unsigned long)area, page, BRT_WRITE) &&
	       !snapshot.reader.allows(&snapshot.reader, (unsigned long)area, 2 * page,
				       BRT_WRITE) &&
	       !mincore(area, 2 * page, resident) && !(resident[1] & 1);
}

static void check_aliases(void)
{
	int fd = memfd_create("alias", 0), rw = PROT_READ | PROT_WRITE;
	bool sized = !ftruncate(fd, 2 * page);
	u8 *whole = mmap(NULL, 2 * page, rw, MAP_SHARED, fd, 0);
	u8 *second = mmap(NULL, page, PROT_READ, MAP_SHARED, fd, page);
	u8 *private = mmap(NULL, page, rw, MAP_PRIVATE, fd, 0);

	/* Loads make the pages present. */
	sized &= !(whole[0] | whole[page] | second[0] | private[0]);
	next_stop();
	ktap_result(sized && map(second, BRT_READ) &&
			    map(second, BRT_READ) == map(whole + page, BRT_WRITE) &&
			    map(second, BRT_READ) != map(whole, BRT_READ),
		    "two addresses of shared memory give one pointer");
	ktap_result(map(private, BRT_READ) == map(whole, BRT_READ),
		    "so does a private page that is still the file's");
	private[0] = 1;
	next_stop();
	ktap_result(!map(whole, BRT_READ)[0] && map(private, BRT_READ)[0],
		    "a private page that was written is its own");
}

int main(void)
{
	page = sysconf(_SC_PAGESIZE);
	maps = maps__new();
	regs.tid = getpid();
	ktap_begin(7);
	ktap_result(follows_protections(), "each access follows the protection as it changes");
	ktap_result(sees_new_memory(), "memory that is new since the last stop is read");
	ktap_result(tells_many_blocks_apart(), "each of many blocks keeps its own pointer");
	ktap_result(leaves_absent_pages_alone(), "an absent page is neither read nor faulted in");
	check_aliases();
	return ktap_end();
}
