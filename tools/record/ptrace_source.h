/* SPDX-License-Identifier: GPL-2.0 */
/* The ptrace source, for the preload source, which leaves some threads to it. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_SOURCE_H
#define BRTYPE_TOOLS_RECORD_PTRACE_SOURCE_H

#include "tools/record/ptrace/tracer.h"
#include "tools/record/source.h"

/* As its plan(). With @is_for_command, the default rate is that of the preload source. */
char *ptrace_source__plan(const struct record_request *request, bool is_for_command,
			  struct recording_plan *plan);

/* As its start(), with @is_left_out as in struct tracer_ops. Return NULL after a message. */
struct tracer *ptrace_source__start(const struct recording_plan *plan,
				    const struct workload *workload, struct sink *sink,
				    bool (*is_left_out)(struct traced_thread *thread));

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_SOURCE_H */
