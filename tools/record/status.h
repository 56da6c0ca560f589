/* SPDX-License-Identifier: GPL-2.0 */
/* What the recorder tells the user of its work, on standard error. */
#ifndef BRTYPE_TOOLS_RECORD_STATUS_H
#define BRTYPE_TOOLS_RECORD_STATUS_H

#include "tools/base/json.h"
#include "tools/record/source.h"

struct progress {
	u64 start;
	u64 next;
	int column;
};

/**
 * struct coverage - the time that the samples should stand for
 * @kernel_time: what the program has used besides, if that is not sampled
 * @period: 0 if that time is not known
 * @module_would_help: the source samples from user space, where it can miss threads
 */
struct coverage {
	u64 user_time;
	u64 kernel_time;
	u64 period;
	bool module_would_help;
};

void progress__init(struct progress *progress);

/* Call this often. It draws now and then, if the run is long and there is a terminal to spare. */
void progress__update(struct progress *progress, const struct sink *sink);
void progress__clear(struct progress *progress);

/* The closing line, for a finished recording at @path. That is NULL for a pipe. */
void status__print_summary(const struct sink *sink, const struct coverage *coverage,
			   const char *path, u64 size);

/* The same facts, and the warnings so far */
void status__add_json(const struct sink *sink, const struct coverage *coverage, json_object *root);

/* Warn of a recording that is of little use. The command has ended with @status, if at all. */
void status__print_warnings(const struct sink *sink, const struct coverage *coverage, int status);

#endif /* BRTYPE_TOOLS_RECORD_STATUS_H */
