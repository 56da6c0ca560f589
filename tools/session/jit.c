// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "tools/base/message.h"
#include "tools/binary/jit.h"
#include "tools/live/proc.h"
#include "tools/live/status.h"
#include "tools/session/jit.h"

/* Each takes a mapping of our own, of which the kernel allows 65,530. */
#define MAX_BINARIES 40000

/* Process ids are used again, so a line of parents need not end. */
#define MAX_ANCESTORS 64

/* A fork, or with no @parent an exec */
struct origin {
	u64 time;
	struct jit_process *parent;
};

/* The bias of each mapping in @timeline is the index of its function. */
struct jit_process {
	u32 pid;
	ARRAY_OF(struct origin) origins;
	char *dump_path;
	bool is_loaded;
	char *path;
	char *name;
	struct jit_functions functions;
	struct binary **binaries;
	struct timeline timeline;
	UT_hash_handle hh;
};

static struct jit_process *get_process(struct jits *jits, u32 pid)
{
	struct jit_process *process;

	HASH_FIND(hh, jits->processes, &pid, sizeof(pid), process);
	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = pid;
		HASH_ADD(hh, jits->processes, pid, sizeof(pid), process);
	}
	return process;
}

void jits__add_dump(struct jits *jits, u32 pid, const char *path)
{
	struct jit_process *process = get_process(jits, pid);
	char *own_name = xasprintf("jit-%u.dump", pid);

	/* A child may have its parent's mapped as well. */
	if (!process->dump_path || strcmp(basename(process->dump_path), own_name) != 0 ||
	    !strcmp(basename(path), own_name)) {
		free(process->dump_path);
		process->dump_path = xstrdup(path);
	}
	free(own_name);
}

void jits__add_change(struct jits *jits, const struct change *change)
{
	struct origin origin = { .time = change->mapping.since.time };

	if (change->kind == CHANGE_FORK)
		origin.parent = get_process(jits, change->parent);
	if (change->kind != CHANGE_MAP)
		array__push(&get_process(jits, change->pid)->origins, origin);
}

/* Anybody can put a FIFO in /tmp. */
static FILE *open_regular(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) ? fopen(path, "re") : NULL;
}

/* Frees @path. */
static bool try_file(struct jit_process *process, const char *name, char *path)
{
	FILE *file = open_regular(path);
	const char *fault;

	if (!file) {
		free(path);
		return false;
	}
	fault = (jitdump__is_path(name) ? jit_functions__read_dump :
					  jit_functions__read_map)(&process->functions, file);
	fclose(file);
	if (fault)
		pr_warn("only the first %zu functions of %s are used: %s",
			process->functions.all.nr, path, fault);
	if (!process->functions.all.nr) {
		process->functions = (struct jit_functions){};
		free(path);
		return false;
	}
	process->path = path;
	process->name = xstrdup(name);
	return true;
}

/* A process that still runs may be in a container, with a root and an id of its own. */
static bool try_both_roots(struct jit_process *process, const char *root, const char *name,
			   const char *inner_name)
{
	return try_file(process, name, xasprintf("%s%s", root, name)) ||
	       (!root[0] &&
		try_file(process, name, xasprintf("/proc/%u/root%s", process->pid, inner_name)));
}

static void load(struct jit_process *process, const char *root)
{
	char status[4096], *map = xasprintf("/tmp/perf-%u.map", process->pid), *inner_map;
	unsigned int levels;
	size_t i;

	proc__read((pid_t)process->pid, "status", status, sizeof(status));
	levels = max(status__count(status, "\nNSpid:"), 1U);
	inner_map =
		xasprintf("/tmp/perf-%llu.map", status__value(status, "\nNSpid:", levels - 1, 10));
	if (!process->dump_path ||
	    !try_both_roots(process, root, process->dump_path, process->dump_path))
		try_both_roots(process, root, map, inner_map);
	free(inner_map);
	free(map);

	process->is_loaded = true;
	process->binaries = xcalloc(process->functions.all.nr + 1, sizeof(struct binary *));
	for (i = 0; i < process->functions.all.nr; i++) {
		const struct jit_function *function = &process->functions.all.at[i];
		const struct mapping mapping = { .start = function->address,
						 .end = function->address + function->size,
						 .bias = i,
						 .since = { function->time, i } };

		timeline__add(&process->timeline,
			      &(struct change){ .kind = CHANGE_MAP, .mapping = mapping });
	}
	timeline__settle(&process->timeline, ~0ULL);
}

static const struct mapping *find_function(const struct jit_process *process, u64 time, u64 address)
{
	struct address_space space =
		timeline__space(&process->timeline, 0, (struct moment){ time, ~0ULL });

	return address_space__find(&space, address);
}

static struct binary *make_binary(struct jits *jits, struct binaries *binaries,
				  const struct jit_process *process, size_t index)
{
	struct image *image = NULL;
	FILE *file;

	if (binaries->all.nr >= MAX_BINARIES) {
		if (!jits->is_full)
			pr_warn("more than %d functions that were made at run time have samples, and the rest get no names",
				MAX_BINARIES);
		jits->is_full = true;
		return NULL;
	}
	file = open_regular(process->path);
	if (file) {
		image = jit_function__image(&process->functions, &process->functions.all.at[index],
					    file, process->path);
		fclose(file);
	}
	return image ? binaries__add_jit(binaries, process->name, image) : NULL;
}

static struct origin origin_before(const struct jit_process *process, u64 time)
{
	struct origin latest = {};

	array__for_each(origin, &process->origins)
		if (origin->time <= time && origin->time >= latest.time)
			latest = *origin;
	return latest;
}

/* Look in @process as it was at @time, and then in each ancestor as it was when it forked. */
static const struct mapping *find_inherited(struct jit_process **process, const char *root,
					    u64 time, bool by_time, u64 address)
{
	struct origin origin = { time, *process };
	const struct mapping *found;
	unsigned int i;

	for (i = 0; origin.parent && i < MAX_ANCESTORS; i++) {
		if (!origin.parent->is_loaded)
			load(origin.parent, root);
		found = find_function(origin.parent, by_time ? origin.time : ~0ULL, address);
		if (found) {
			*process = origin.parent;
			return found;
		}
		origin = origin_before(origin.parent, origin.time);
	}
	return NULL;
}

void jits__locate(struct jits *jits, struct binaries *binaries,
		  const struct perfdata_sample *sample, u64 address, struct span *span)
{
	struct jit_process *process = get_process(jits, sample->pid);
	const struct mapping *found = NULL;
	struct binary **binary;

	/* A jitdump has the times of CLOCK_MONOTONIC. */
	if (sample->event->has_monotonic_time)
		found = find_inherited(&process, binaries->dirs.root, sample->time, true, address);
	/* A stack runs on past its sample's time, and a compiler may log code after it has run it. */
	found = found ?:
			find_inherited(&process, binaries->dirs.root, sample->time, false, address);
	if (!found)
		return;
	binary = &process->binaries[found->bias];
	*binary = *binary ?: make_binary(jits, binaries, process, found->bias);
	if (!*binary)
		return;
	*span = (struct span){ address, 1,
			       process->functions.all.at[found->bias].address -
				       (*binary)->image->segments.at[0].offset,
			       *binary };
}

static void delete_process(struct jit_process *process)
{
	timeline__exit(&process->timeline);
	free(process->functions.all.at);
	free(process->origins.at);
	free(process->binaries);
	free(process->dump_path);
	free(process->path);
	free(process->name);
	free(process);
}

void jits__exit(struct jits *jits)
{
	HASH_DESTROY(jits->processes, delete_process);
}
