// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "tools/base/clock.h"
#include "tools/binary/jit.h"
#include "tools/record/task_log.h"
#include "tools/session/binary.h"

/* A task is seen after its first samples were taken, but readers must learn of it before. */
struct writer_id task_log__id(const struct traced_thread *thread, u64 time)
{
	static u64 latest;

	latest = max(latest, time);
	return (struct writer_id){ thread->process->pid, thread->tid, latest };
}

void task_log__event(struct sink *sink, const struct traced_thread *thread, enum task_event event,
		     u64 time)
{
	const struct traced_process *process = thread->process;
	pid_t parent = thread->tid == process->pid ? process->parent : process->pid;
	struct writer *writer = &sink->writer;
	struct writer_id id = task_log__id(thread, time);
	struct proc_stat first;

	if (event == TASK_BORN || event == TASK_EXIT)
		writer__task(writer, event == TASK_BORN ? PERF_RECORD_FORK : PERF_RECORD_EXIT, id,
			     parent);
	if (event == TASK_EXEC && id.tid != id.pid && !proc__stat(process->pid, &first))
		writer__comm(writer, (struct writer_id){ id.pid, id.pid, id.time }, first.comm,
			     true);
	if (event != TASK_EXIT)
		writer__comm(writer, id, thread->comm, event == TASK_EXEC && id.tid == id.pid);
}

struct known_mapping {
	struct code_mapping code;
	u64 checked_at;
};

/* Mappings that overlap are equal. */
static int compare_mappings(const void *left, const void *right)
{
	const struct vma *a = &((const struct code_mapping *)left)->vma;
	const struct vma *b = &((const struct code_mapping *)right)->vma;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static void delete_mapping(void *mapping)
{
	free(((struct code_mapping *)mapping)->path);
	free(mapping);
}

struct dump_search {
	struct sink *sink;
	struct traced_process *process;
	struct writer_id id;
};

/* No sample touches this mapping. It is there for perf inject --jit, which needs it first. */
static void describe_if_dump(const struct vma *vma, const char *name, void *arg)
{
	const struct dump_search *search = arg;

	if ((vma->access & BRT_EXEC) && jitdump__is_path(name))
		task_log__describe(search->sink, search->process, search->id,
				   &(struct code_mapping){ *vma, xstrdup(name) });
}

/* The process's data is a tree of the mappings that have been described. */
void task_log__describe(struct sink *sink, struct traced_process *process, struct writer_id id,
			struct code_mapping *code)
{
	struct known_mapping **found, *known;
	struct code_mapping original;
	u64 now = clock__now();

	code_mapping__identify(code, id.tid, process->maps);
	while ((found = tfind(code, &process->data, compare_mappings))) {
		known = *found;
		if (code_mapping__is_same(&known->code, code)) {
			known->checked_at = now;
			free(code->path);
			return;
		}
		tdelete(known, &process->data, compare_mappings);
		delete_mapping(known);
	}
	known = xcalloc(1, sizeof(*known));
	*known = (struct known_mapping){ *code, now };
	if (!tsearch(known, &process->data, compare_mappings))
		out_of_memory();

	/* Most processes with such code have no jitdump, so we look ever more seldom. */
	if (binary__is_anonymous(code->path, &code->id) && hweight64(++process->nr_anonymous) == 1)
		maps__for_each(id.tid, describe_if_dump,
			       &(struct dump_search){ sink, process, id });
	sink__mapping(sink, code, id);
	code_mapping__keep(code, id.tid);
	if (!code->id.size && code_mapping__find_original(code, id.tid, process->maps, &original)) {
		sink__mapping(sink, &original, id);
		code_mapping__keep(&original, id.tid);
		free(original.path);
	}
}

/* Samples are written in batches, and one look at a file serves all that came before it. */
static bool is_known_since(struct traced_process *process, const struct code_mapping *code,
			   u64 time)
{
	struct known_mapping **found = tfind(code, &process->data, compare_mappings);

	return found && (*found)->checked_at > time && code_mapping__is_same(&(*found)->code, code);
}

static bool write_stack(struct sink *sink, const struct traced_thread *thread,
			struct computed_sample *sample, const struct recording_plan *plan)
{
	struct writer_id id = task_log__id(thread, sample->time);
	const struct perfdata_sample record = {
		.misc = PERF_RECORD_MISC_USER |
			(sample->ends_at_call ? PERFDATA_MISC_ENDS_AT_CALL : 0),
		.ip = sample->ip,
		.time = id.time,
		.period = sample->is_continuation ? 0 : plan->attr.sample_period,
		.pid = id.pid,
		.tid = id.tid,
		.chain_size = sample->chain.nr,
		.chain = (const u8 *)sample->chain.at,
		.nr_entries = sample->nr_entries,
		.entries = (const u8 *)sample->entries,
	};

	array__for_each(code, &sample->code) {
		if (is_known_since(thread->process, code, sample->time))
			free(code->path);
		else
			task_log__describe(sink, thread->process, id, code);
	}
	sample->code.nr = 0;
	sink->has_unwound |= !!sample->chain.nr;
	return sink__sample(sink, &record,
			    sample->is_full ? sample->nr_entries : plan->stack.depth);
}

bool task_log__sample(struct sink *sink, const struct traced_thread *thread,
		      struct computed_sample *sample, const struct recording_plan *plan)
{
	bool is_written = write_stack(sink, thread, sample, plan);

	while (is_written && (sample = sample->next))
		write_stack(sink, thread, sample, plan);
	return is_written;
}

void task_log__forget(struct traced_process *process)
{
	tdestroy(process->data, delete_mapping);
	process->data = NULL;
	process->nr_anonymous = 0;
}
