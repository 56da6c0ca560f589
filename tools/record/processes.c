// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "tools/base/hash.h"
#include "tools/live/proc.h"
#include "tools/perfdata/mmap.h"
#include "tools/record/keeper.h"
#include "tools/record/processes.h"

struct process {
	pid_t pid;
	bool was_sampled;
	UT_hash_handle hh;
};

static struct {
	struct sink *sink;
	struct retype *retype;
	bool are_all;
	bool is_repeating;
	struct process *followed;
	struct vma recent_files[256];
	size_t nr_files;
} state;

void processes__init(struct sink *sink, struct retype *retype, bool are_all)
{
	state.sink = sink;
	state.retype = retype;
	state.are_all = are_all;
}

static struct process *find_process(pid_t pid)
{
	struct process *process;

	HASH_FIND_INT(state.followed, &pid, process);
	return process;
}

void processes__follow(pid_t pid)
{
	struct process *process;

	if (find_process(pid))
		return;
	process = xcalloc(1, sizeof(*process));
	process->pid = pid;
	HASH_ADD_INT(state.followed, pid, process);
}

/* One of its threads has ended. A process that is ending has lost its stack already. */
void processes__forget(pid_t pid)
{
	struct process *process = find_process(pid);
	struct proc_stat stat;

	if (!process || (!proc__stat(pid, &stat) && (stat.start_stack || stat.nr_threads > 1)))
		return;
	HASH_DEL(state.followed, process);
	free(process);
}

static void add_mapping(const struct code_mapping *code, struct writer_id id)
{
	const struct process *process = find_process(id.pid);

	sink__mapping(state.sink, code, id);
	if (!state.are_all || (process && process->was_sampled))
		code_mapping__keep(code, id.tid);
	if (state.retype && !state.is_repeating)
		retype__map(state.retype, code, id);
}

/* This is a quick test, among all processes, that spares a JIT's many mappings the full one. */
static bool may_replace_file(const struct vma *vma)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(state.recent_files); i++)
		if (vma->start < state.recent_files[i].end &&
		    state.recent_files[i].start < vma->end)
			return true;
	return false;
}

static void take_mapping(struct code_mapping *code, struct writer_id id)
{
	struct maps *maps = maps__new();
	struct code_mapping original;

	code_mapping__identify(code, id.tid, maps);
	add_mapping(code, id);
	if (code->id.size)
		state.recent_files[state.nr_files++ % ARRAY_SIZE(state.recent_files)] = code->vma;
	else if ((!id.time || may_replace_file(&code->vma)) &&
		 code_mapping__find_original(code, id.tid, maps, &original)) {
		add_mapping(&original, id);
		free(original.path);
	}
	free(code->path);
	maps__delete(maps);
}

void processes__take_mmap(const struct perfdata_record *record, u64 time)
{
	struct perfdata_mmap2 map;
	struct code_mapping code;
	struct parser path = perfdata_mmap__parse(record, &map, &code.id);

	code.path = xasprintf("%.*s", (int)path.left, (const char *)path.at);
	code.vma = (struct vma){
		.start = map.start,
		.end = map.start + map.len,
		.offset = map.pgoff,
		.inode = map.inode,
		.major = map.major,
		.minor = map.minor,
		.access = (map.prot & PROT_READ ? BRT_READ : 0) |
			  (map.prot & PROT_WRITE ? BRT_WRITE : 0) | BRT_EXEC,
		.shared = map.flags & MAP_SHARED,
	};
	take_mapping(&code, (struct writer_id){ map.pid, map.tid, time });
}

static void describe_mapping(const struct vma *vma, const char *name, void *id)
{
	if (vma->access & BRT_EXEC)
		take_mapping(&(struct code_mapping){ *vma, xstrdup(name) },
			     *(struct writer_id *)id);
}

/* @arg is the process, and gets the id of a thread that lives. */
static int describe_thread(pid_t tid, void *arg)
{
	struct writer_id *id = arg;
	struct proc_stat stat;

	if (proc__stat(tid, &stat))
		return 0;
	writer__comm(&state.sink->writer, (struct writer_id){ id->pid, tid, 0 }, stat.comm, false);
	if (stat.state != 'Z')
		id->tid = tid;
	return 0;
}

int processes__describe(pid_t pid)
{
	struct writer_id id = { pid, pid, 0 };
	int err = proc__for_each_thread(pid, describe_thread, &id) ?:
			  maps__for_each(id.tid, describe_mapping, &id);

	if (!err)
		processes__follow(pid);
	return err;
}

void processes__describe_again(void)
{
	struct process *process, *next;

	state.is_repeating = true;
	HASH_ITER(hh, state.followed, process, next)
		if (processes__describe(process->pid))
			processes__forget(process->pid);
	state.is_repeating = false;
}

static void keep_mapping(const struct vma *vma, const char *name, void *tid)
{
	struct code_mapping code = { *vma, xstrdup(name) };
	struct maps *maps = maps__new();

	if (vma->access & BRT_EXEC) {
		code_mapping__identify(&code, *(pid_t *)tid, maps);
		code_mapping__keep(&code, *(pid_t *)tid);
	}
	maps__delete(maps);
	free(code.path);
}

void processes__see(const struct perfdata_sample *sample)
{
	struct process *process = state.are_all ? find_process((pid_t)sample->pid) : NULL;
	pid_t tid = (pid_t)sample->tid;

	if (!process || process->was_sampled || perfdata_misc__is_kernel(sample->misc) ||
	    !keeper__is_on())
		return;
	process->was_sampled = true;
	maps__for_each(tid, keep_mapping, &tid);
}
