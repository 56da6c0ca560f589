/* SPDX-License-Identifier: GPL-2.0 */
/* The sources of branch stacks, and what they share with the recorder. */
#ifndef BRTYPE_TOOLS_RECORD_SOURCE_H
#define BRTYPE_TOOLS_RECORD_SOURCE_H

#include "lib/lookahead.h"
#include "tools/live/workload.h"
#include "tools/record/sink.h"
#include "tools/record/target.h"

/* What the user asked for. A number that is 0 is left to the source. */
struct record_request {
	u64 branch_sample_type;
	u64 frequency;
	u64 period;
	u64 depth;
	bool call_chains;
	bool is_self; /* the target has libbrtype, and waits in brtype_start() */
	bool names_source;
	struct target target;
};

/**
 * struct recording_plan - how a source will meet a request
 * @target: the request's
 * @attr: the event, as the file describes it
 * @is_computed: the stacks come from the look-ahead, and not from hardware
 * @summary: the same in words, for the user
 * @stack: what a full stack has. Its depth is 0 if the hardware decides.
 * @max_depth: if not 0, deeper stacks are cut to this
 * @needs_typing: the event gives all branches, without types
 */
struct recording_plan {
	const struct target *target;
	struct perf_event_attr attr;
	bool is_computed;
	const char *summary;
	struct brt_request stack;
	unsigned int max_depth;
	bool needs_typing;
};

/**
 * struct record_source - one source; there is at most one recording in a process
 * @name: as for --source
 * @plan: Fill in @plan, whose attr has the fields that all sources share.
 *	Return NULL, or why the source cannot be used here; the caller frees that.
 * @prepare: Optional. It runs before the command's process is made, and explains a failure.
 * @start: Attach to the target, or to the command, which is still held; or explain the failure.
 * @collect: Work until @deadline, or until the workload's control can be read.
 * @describe_again: A new file has begun, which needs the tasks and their mappings.
 * @stand_in: Optional. Return why ptrace takes the samples in its place, "" if it does not, or NULL
 *	if that is not known yet and it need not tell.
 * @let_go: It is called last.
 */
struct record_source {
	const char *name;
	char *(*plan)(const struct record_request *request, struct recording_plan *plan);
	int (*prepare)(const struct workload *workload);
	int (*start)(const struct recording_plan *plan, const struct workload *workload,
		     struct sink *sink);
	void (*collect)(int control, u64 deadline);
	void (*describe_again)(void);
	const char *(*stand_in)(bool must_tell);
	void (*let_go)(void);
};

extern const struct record_source hardware_source;
extern const struct record_source module_source;
extern const struct record_source plain_hardware_source;
extern const struct record_source preload_source;
extern const struct record_source ptrace_source;

#endif /* BRTYPE_TOOLS_RECORD_SOURCE_H */
