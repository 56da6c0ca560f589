// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <sys/queue.h>

#include "tools/base/clock.h"
#include "tools/record/carry.h"
#include "tools/record/maps_cache.h"

/* A wait that an ignored signal has made to start again ends late by at most this. */
#define LONGEST_CARRY (100 * NSEC_PER_MSEC)

/* It is taken only while a stack is computed, so there are no more of them than CPUs need. */
struct workspace {
	struct sampler sampler;
	struct maps_cache maps;
	SLIST_ENTRY(workspace) link;
};

static SLIST_HEAD(, workspace) idle_workspaces;
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;

static struct workspace *workspace__get(const struct trace_cpu *cpu, bool wants_chains)
{
	struct workspace *workspace;

	pthread_mutex_lock(&idle_lock);
	workspace = SLIST_FIRST(&idle_workspaces);
	if (workspace)
		SLIST_REMOVE_HEAD(&idle_workspaces, link);
	pthread_mutex_unlock(&idle_lock);
	if (workspace)
		return workspace;
	workspace = xcalloc(1, sizeof(*workspace));
	sampler__init(&workspace->sampler, cpu, wants_chains);
	return workspace;
}

static void workspace__put(struct workspace *workspace)
{
	pthread_mutex_lock(&idle_lock);
	SLIST_INSERT_HEAD(&idle_workspaces, workspace, link);
	pthread_mutex_unlock(&idle_lock);
}

bool carry__init(struct carry *carry, const struct sampler *sampler,
		 const struct proc_status *status, u64 program)
{
	const struct snapshot *snapshot = sampler->snapshot;

	*carry = (struct carry){ sampler->rest, program, sampler->unwinder };
	return carry->rest.request.time &&
	       call_pass__is_safe_call(snapshot->tid, carry->rest.call, carry->rest.argument) &&
	       !snapshot->keys->ranges.nr && !snapshot->regs->uses_keys &&
	       call_pass__is_safe_for(snapshot->tid, status);
}

static struct computed_sample *go_on(const struct carry *carry, const struct stopper *stopper,
				     struct sample_rest *rest)
{
	struct workspace *workspace = workspace__get(stopper->cpu, carry->wants_chains);
	struct maps *maps = maps_cache__get(&workspace->maps, stopper->status.pid, carry->program);
	struct sampler *sampler = &workspace->sampler;
	struct computed_sample *sample = NULL;

	if (!sampler__run(sampler, stopper->regs, maps, &no_keys, rest->request))
		sample = sampler__keep(sampler);
	*rest = sampler->rest;
	maps_cache__put(&workspace->maps);
	workspace__put(workspace);
	return sample;
}

struct computed_sample *carry__run(const struct carry *carry, struct stopper *stopper)
{
	struct computed_sample *first = NULL, **next = &first;
	u64 end = clock__now() + LONGEST_CARRY;
	struct sample_rest rest = carry->rest;

	while (rest.request.time &&
	       call_pass__is_safe_call(stopper->regs->tid, rest.call, rest.argument) &&
	       call_pass__run(stopper, rest.call, end)) {
		for (*next = go_on(carry, stopper, &rest); *next; next = &(*next)->next)
			(*next)->is_continuation = true;
	}
	return first;
}
