// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "tools/base/hash.h"
#include "tools/base/message.h"
#include "tools/binary/build_id_cache.h"
#include "tools/record/keeper.h"

/* The few ids that are asked for again after that are then found in the cache. */
#define MAX_SEEN 4096

struct job {
	int fd;
	bool is_needed;
	struct build_id id;
	char *path;
};

struct seen_id {
	struct build_id id;
	UT_hash_handle hh;
};

static struct seen_id *seen;
static bool is_off, has_thread;
static pthread_t thread;
static int jobs[2];

void keeper__turn_off(void)
{
	is_off = true;
}

bool keeper__is_on(void)
{
	return !is_off;
}

bool keeper__wants(const struct build_id *id)
{
	struct seen_id *item;

	HASH_FIND(hh, seen, id->bytes, sizeof(id->bytes), item);
	if (is_off || item)
		return false;
	if (HASH_COUNT(seen) == MAX_SEEN)
		HASH_DESTROY(seen, free);
	item = xcalloc(1, sizeof(*item));
	item->id = *id;
	HASH_ADD(hh, seen, id.bytes, sizeof(id->bytes), item);
	return !build_id_cache__has(id);
}

static void do_job(const struct job *job)
{
	int err = build_id_cache__add(job->fd, job->path, &job->id);

	if (err && job->is_needed)
		pr_warn("%s will not be found later, and cannot be kept in the build-id cache: %s; set PERF_BUILDID_DIR to another folder",
			job->path, strerror(-err));
	close(job->fd);
	free(job->path);
}

static void *do_jobs(void *arg)
{
	struct job job;

	while (read(jobs[0], &job, sizeof(job)) == sizeof(job))
		do_job(&job);
	return NULL;
}

void keeper__add(int fd, const char *path, const struct build_id *id, bool is_needed)
{
	struct job job = { fd, is_needed, *id, xstrdup(path) };

	if (!has_thread)
		has_thread =
			!pipe2(jobs, O_CLOEXEC) && !pthread_create(&thread, NULL, do_jobs, NULL);
	if (!has_thread || write(jobs[1], &job, sizeof(job)) != sizeof(job))
		do_job(&job);
}

void keeper__finish(void)
{
	if (!has_thread)
		return;
	close(jobs[1]);
	pthread_join(thread, NULL);
}
