/* SPDX-License-Identifier: GPL-2.0 */
/* The file of a recording, or the series of files that --switch-output makes of it. */
#ifndef BRTYPE_TOOLS_RECORD_FILES_H
#define BRTYPE_TOOLS_RECORD_FILES_H

#include "tools/base/array.h"
#include "tools/base/output.h"
#include "tools/perfdata/write.h"

/* When to begin a new file. A zeroed one means never. */
struct switch_rule {
	u64 size;
	u64 time;
	bool on_signal;
};

/**
 * struct files - the caller sets the first group of members, and zeroes the rest
 * @path: "-" for standard output
 * @rule: for --switch-output
 * @max_files: if not 0, only so many of a series are kept
 * @contents: the event, our command line and the level of compression
 * @names: of the series' files that are kept, oldest first
 * @earlier_size: the bytes in the finished files
 */
struct files {
	const char *path;
	struct switch_rule rule;
	u64 max_files;
	struct features contents;

	struct output output;
	ARRAY_OF(char *) names;
	u64 earlier_size;
	u64 began;
};

/* Take perf's syntax. Return whether @text is a rule. */
bool switch_rule__parse(struct switch_rule *rule, const char *text);

static inline bool files__are_series(const struct files *files)
{
	return files->rule.size || files->rule.time || files->rule.on_signal;
}

/* These return 0, or a negative errno that has been explained. */
int files__open(struct files *files);
int files__begin(struct files *files, struct writer *writer);

/* The recording is sure to be made. A single file gets its name now, and one of a series when it is whole. */
int files__publish(struct files *files);

/* Complete the present file. */
int files__finish(struct files *files, struct writer *writer);

bool files__is_due(const struct files *files, const struct writer *writer);

/* The file that was last finished, or NULL for a pipe */
const char *files__last(const struct files *files);

#endif /* BRTYPE_TOOLS_RECORD_FILES_H */
