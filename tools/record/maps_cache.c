// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <unistd.h>

#include "tools/base/hash.h"
#include "tools/record/maps_cache.h"

/* @nr_users and the table are under the table's lock. */
struct held_process {
	struct known_process known;
	pthread_mutex_t lock;
	unsigned int nr_users;
	UT_hash_handle hh;
};

static struct held_process *held_processes;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

struct maps *maps_cache__get(struct maps_cache *cache, pid_t pid, u64 program)
{
	struct known_process *known = &cache->known[(u32)pid % ARRAY_SIZE(cache->known)];
	struct held_process *held;

	cache->current = (struct known_process){ pid, program };
	pthread_mutex_lock(&table_lock);
	HASH_FIND(hh, held_processes, &program, sizeof(program), held);
	cache->held = held && held->known.pid == pid ? held : NULL;
	if (cache->held)
		held->nr_users++;
	pthread_mutex_unlock(&table_lock);
	if (cache->held) {
		pthread_mutex_lock(&held->lock);
		return held->known.maps;
	}
	if (!known->maps || known->pid != pid || known->program != program) {
		if (known->maps)
			maps__delete(known->maps);
		*known =
			(struct known_process){ pid, program, maps__new_among(&cache->last_begun) };
	}
	return known->maps;
}

void maps_cache__put(struct maps_cache *cache)
{
	if (!cache->held)
		return;
	pthread_mutex_unlock(&cache->held->lock);
	pthread_mutex_lock(&table_lock);
	cache->held->nr_users--;
	pthread_mutex_unlock(&table_lock);
}

static void drop_the_dead(void)
{
	struct held_process *held, *next;

	HASH_ITER(hh, held_processes, held, next) {
		if (held->nr_users || getpgid(held->known.pid) >= 0)
			continue;
		HASH_DEL(held_processes, held);
		maps__delete(held->known.maps);
		free(held);
	}
}

void maps_cache__hold(struct maps_cache *cache, pid_t tid)
{
	struct held_process *held;
	struct maps *maps;

	if (cache->held)
		return;
	maps = maps__new_among(&cache->last_begun);
	if (maps__hold(maps, tid)) {
		maps__delete(maps);
		return;
	}
	held = xcalloc(1, sizeof(*held));
	held->known = cache->current;
	held->known.maps = maps;
	pthread_mutex_init(&held->lock, NULL);
	pthread_mutex_lock(&table_lock);
	drop_the_dead();
	HASH_ADD(hh, held_processes, known.program, sizeof(held->known.program), held);
	pthread_mutex_unlock(&table_lock);
}
