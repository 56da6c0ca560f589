/* SPDX-License-Identifier: GPL-2.0 */
/* Turning recordings into a profile that another tool reads. */
#ifndef BRTYPE_TOOLS_EXPORT_EXPORT_H
#define BRTYPE_TOOLS_EXPORT_EXPORT_H

#include <stdio.h>

#include "tools/analysis/profile.h"

/* The versions that the GCC format has been tested with */
#define OLDEST_GCC 12
#define NEWEST_GCC 16

/**
 * struct exporter - what a format is written from
 * @format: the one that was asked for, or the form of it that its check has chosen
 * @gcc_version: to write for, or 0 if that is not yet known
 * @profile: of all the recordings
 * @builds: which of its binaries are the same
 * @subject: the binary that the export is about
 * @used: by the index of an event, whether its samples count
 * @nr_samples: of those events
 * @nr_chains: those that have a call chain
 * @stacks: for a profile of time, the nodes of the profile's chains that it is made of
 * @time: their weight
 * @has_callers: some of them have more than one frame
 * @unit: the first of their events
 * @has_mixed_events: their periods cannot be added up
 * @has_mixed_rates: a sample of one recording stands for twice the time of another's, or more
 */
struct exporter {
	const struct export_format *format;
	unsigned int gcc_version;
	struct profile profile;
	struct builds builds;
	struct binary *subject;
	ARRAY_OF(bool) used;
	u64 nr_samples;
	u64 nr_chains;
	ARRAY_OF(u32) stacks;
	struct weight time;
	bool has_callers;
	const struct profile_event *unit;
	bool has_mixed_events;
	bool has_mixed_rates;
};

/**
 * struct export_format - one kind of output
 * @name: as --format takes it
 * @parts: of the profile that it needs. With PROFILE_CHAINS it is a profile of time. Any other
 *	is of the subject's branches, and the subject then has an image.
 * @check: NULL, or see whether the subject suits the reader; return as @write does
 * @write: return 0, or -ENODATA after a message and with nothing written
 * @next: the command that reads it, with a %s for the export, the binary and a file to write
 * @suffix: of that file
 * @is_binary: it is not for a terminal
 */
struct export_format {
	const char *name;
	unsigned int parts;
	int (*check)(struct exporter *exporter);
	int (*write)(const struct exporter *exporter, FILE *out);
	const char *next;
	const char *suffix;
	bool is_binary;
};

extern const struct export_format bolt_format, gcc_format, llvm_format, pprof_format, folded_format;

/* @binary may be NULL, and @gcc_version 0. @output is "-" for standard output. */
struct export_request {
	const struct export_format *format;
	const char *const *inputs;
	size_t nr_inputs;
	struct search_paths paths;
	const char *binary;
	const char *output;
	unsigned int gcc_version;
};

/*
 * Write the profile, and say on standard error what to do with it. Return 0, or a negative errno
 * after a message; then a file that was at the output is still there.
 */
int export_profile(const struct export_request *request);

/* The place of a node in the profile's chains */
static inline struct place exporter__frame(const struct exporter *exporter, u32 node)
{
	return tally_item__from(call_tree__node(&exporter->profile.chains.tree, node),
				&exporter->profile.binaries);
}

/* Find where the range up to an edge begins, if it lies in the subject and the code can have run it. */
bool exporter__range(const struct exporter *exporter, const struct edge *edge, struct place *first);

#endif /* BRTYPE_TOOLS_EXPORT_EXPORT_H */
