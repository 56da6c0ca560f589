/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records of tasks and of their code, for the sources that have no kernel to write them.
 * Only code that a sample touches is described, so that the cost follows the samples.
 */
#ifndef BRTYPE_TOOLS_RECORD_TASK_LOG_H
#define BRTYPE_TOOLS_RECORD_TASK_LOG_H

#include "tools/record/ptrace/tasks.h"
#include "tools/record/sampler.h"
#include "tools/record/source.h"

/* The id for a record of @time, which is put off if a later one has been written. */
struct writer_id task_log__id(const struct traced_thread *thread, u64 time);

void task_log__event(struct sink *sink, const struct traced_thread *thread, enum task_event event,
		     u64 time);

/* Write the mapping, unless the process has it already. It takes @code's path. */
void task_log__describe(struct sink *sink, struct traced_process *process, struct writer_id id,
			struct code_mapping *code);

/* Write a sample after the mappings that it touches. Return as sink__sample() does. */
bool task_log__sample(struct sink *sink, const struct traced_thread *thread,
		      struct computed_sample *sample, const struct recording_plan *plan);

/* The process has none of its mappings any more. */
void task_log__forget(struct traced_process *process);

#endif /* BRTYPE_TOOLS_RECORD_TASK_LOG_H */
