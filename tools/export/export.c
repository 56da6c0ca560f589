// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "tools/base/message.h"
#include "tools/base/output.h"
#include "tools/export/bolt.h"
#include "tools/export/folded.h"
#include "tools/export/llvm.h"
#include "tools/export/merge.h"
#include "tools/export/next_command.h"
#include "tools/export/pprof.h"
#include "tools/export/subject.h"

/* A binary that has no names is worth a warning from this share of the samples on. */
#define NOTABLE_PERCENT 5

#define FRAME_POINTER_OPTIONS "-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer"

struct exporter {
	const struct export_request *request;
	struct merge merge;
	struct branch_counts branches;
	struct time_profile time;
	struct build *subject;
};

const char *export_format__name(enum export_format format)
{
	static const char *const names[NR_EXPORT_FORMATS] = {
		[EXPORT_BOLT] = "bolt",
		[EXPORT_LLVM] = "llvm",
		[EXPORT_PPROF] = "pprof",
		[EXPORT_FOLDED] = "folded",
	};

	return names[format];
}

static const char *why_empty(const struct merge *merge)
{
	if (!merge->nr_samples)
		return "there are no samples; record for longer, or with a higher -F";
	if (merge->branches && !merge->has_stacks)
		return "there are no branch stacks; record with 'brtype record' or 'perf record -b'";
	if (merge->branches && !merge->nr_entries)
		return "every branch stack is empty; 'brtype-check' tests this machine's";
	return NULL;
}

static int read_inputs(struct exporter *exporter)
{
	const struct export_request *request = exporter->request;
	struct merge *merge = &exporter->merge;
	const char *path;
	size_t i;
	int err;

	for (i = 0; i < request->nr_inputs; i++) {
		err = merge__add(merge, request->inputs[i]);
		if (err)
			return err;
	}
	if (why_empty(merge)) {
		pr_err("nothing to export: %s", why_empty(merge));
		return -ENODATA;
	}
	exporter->subject = builds__choose(&merge->builds, merge->branches);
	if (!exporter->subject)
		return -ENODATA;

	path = exporter->subject->binary->path;
	if (merge->branches && exporter->subject->is_unproven &&
	    !branch_counts__fits(merge->branches, exporter->subject)) {
		pr_err("%s is another build: it has no branches where the recording has them, and there is no build-id to go by; name the file that ran, or record again",
		       path);
		return -ENOEXEC;
	}
	if (merge->time && !merge->time->nr_samples) {
		pr_err("no sample is in %s or in what it calls; record for longer, or with a higher -F",
		       path);
		return -ENODATA;
	}
	return 0;
}

static void warn_of_chains(const struct exporter *exporter)
{
	const struct merge *merge = &exporter->merge;
	const struct walk *walk = &merge->walk;

	if (walk->nr_short_chains > walk->nr_chains / 2)
		pr_warn("%.0f%% of the call chains have one caller at most; build the program and its libraries with " FRAME_POINTER_OPTIONS,
			100.0 * (double)walk->nr_short_chains / (double)walk->nr_chains);
	if (walk->nr_chains == merge->nr_samples || (merge->branches && !walk->nr_chains))
		return;
	pr_warn("%llu of %llu samples have no call chain, so %s; record with -g",
		merge->nr_samples - walk->nr_chains, merge->nr_samples,
		merge->branches ? "their counts have no callers" :
		merge->time->nr_with_callers ?
				  "they have only the callers that their branches show" :
				  "they have no callers, which flame graphs and Go's PGO need");
}

static void warn_of_names(const struct exporter *exporter)
{
	const struct build *subject = exporter->subject;

	array__for_each(item, &exporter->merge.builds.all) {
		const struct build *build = *item;
		char *reason;

		if (build->binary->image ||
		    build->nr_samples * 100 < exporter->merge.nr_samples * NOTABLE_PERCENT ||
		    (exporter->time.only && build != subject))
			continue;
		reason = binary__explain(build->binary);
		pr_warn("%llu samples may lack names: %s", build->nr_samples, reason);
		free(reason);
	}
	if (exporter->request->format == EXPORT_PPROF && subject->binary->image &&
	    !binary__inlines(exporter->subject->binary))
		pr_warn("%s has no debug information, so there are no lines or inline frames, which Go's PGO needs; name an unstripped file as BINARY",
			subject->binary->path);
}

static void warn_of_weights(const struct exporter *exporter)
{
	const struct merge *merge = &exporter->merge;
	bool by_period =
		exporter->request->format == EXPORT_PPROF && !exporter->time.has_mixed_events;

	if (exporter->time.has_mixed_events)
		pr_warn("the samples are of different events, and each counts as 1; export the recordings apart");
	else if (!by_period && merge->longest_period / 2 > merge->shortest_period)
		pr_warn("the recordings have different rates, and each sample counts as 1; record all with one -F");
	if (exporter->time.tree.overflowed)
		pr_warn("past %d distinct frames by caller, the rest of the stacks have lost their callers; export fewer recordings at a time",
			CALL_TREE_MAX_NODES);
}

static int write_format(struct exporter *exporter, FILE *out)
{
	const struct merge *merge = &exporter->merge;

	if (exporter->request->format == EXPORT_BOLT)
		return bolt__write(&exporter->branches, exporter->subject, out);

	warn_of_chains(exporter);
	if (exporter->request->format == EXPORT_LLVM)
		return llvm__write(&exporter->branches, exporter->subject, merge->walk.nr_chains,
				   out);

	warn_of_names(exporter);
	warn_of_weights(exporter);
	if (exporter->request->format == EXPORT_PPROF)
		pprof__write(&exporter->time, &merge->builds, exporter->subject, out);
	else
		folded__write(&exporter->time, &merge->builds, out);
	return 0;
}

static void sum_up(const struct exporter *exporter)
{
	const struct export_request *request = exporter->request;
	const struct binary *binary = exporter->subject->binary;
	bool is_stdout = output__is_stdout(request->output);
	const char *name = is_stdout ? "standard output" : request->output;
	char *command = next_command(request->format, is_stdout ? "FILE" : request->output,
				     binary->image ? binary->image->path : binary->path);

	if (exporter->merge.branches)
		pr_info("wrote %llu of %llu entries to %s", exporter->subject->nr_entries,
			exporter->merge.nr_entries, name);
	else
		pr_info("wrote %llu of %llu samples to %s", exporter->time.nr_samples,
			exporter->merge.nr_samples, name);
	pr_info("next: %s", command);
	free(command);
}

static int read_and_write(struct exporter *exporter, int fd)
{
	FILE *out = fdopen(fd, "w");
	int err;
	bool failed;

	if (!out)
		out_of_memory();
	err = read_inputs(exporter) ?: write_format(exporter, out);
	failed = ferror(out);
	if ((fclose(out) || failed) && !err) {
		err = -(errno ?: EIO);
		pr_err("cannot write %s: %s; name another file with -o", exporter->request->output,
		       strerror(-err));
	}
	return err;
}

static int run(struct exporter *exporter)
{
	const struct export_request *request = exporter->request;
	struct output output;
	int err;

	/* Unlike a recording, text may go to a terminal. */
	if (output__is_stdout(request->output) && isatty(STDOUT_FILENO) &&
	    request->format != EXPORT_PPROF)
		return read_and_write(exporter, dup(STDOUT_FILENO));
	err = output__open(&output, request->output);
	if (err)
		return err;
	err = read_and_write(exporter, output.fd) ?: output__commit(&output);
	output__abandon(&output);
	return err;
}

int export_profile(const struct export_request *request)
{
	struct exporter exporter = { .request = request };
	struct merge *merge = &exporter.merge;
	int err = builds__init(&merge->builds, request->paths, request->binary);

	if (err)
		return err;
	merge->walk.builds = &merge->builds;
	branch_counts__init(&exporter.branches,
			    request->format == EXPORT_BOLT ? COUNT_FOR_BOLT : COUNT_FOR_LLVM,
			    merge->builds.named);
	time_profile__init(&exporter.time, merge->builds.named);
	if (request->format == EXPORT_BOLT || request->format == EXPORT_LLVM)
		merge->branches = &exporter.branches;
	else
		merge->time = &exporter.time;

	err = run(&exporter);
	if (!err)
		sum_up(&exporter);

	time_profile__exit(&exporter.time);
	branch_counts__exit(&exporter.branches);
	walk__exit(&merge->walk);
	builds__exit(&merge->builds);
	return err;
}
