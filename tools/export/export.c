// SPDX-License-Identifier: GPL-2.0
#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/base/output.h"
#include "tools/export/subject.h"
#include "tools/session/range.h"

/* A binary that has no names is worth a warning from this share of the samples on. */
#define NOTABLE_PERCENT 5

static bool is_of_time(const struct exporter *exporter)
{
	return exporter->profile.parts & PROFILE_CHAINS;
}

bool exporter__range(const struct exporter *exporter, const struct edge *edge, struct place *first)
{
	const struct image *image = exporter->subject->image;

	*first = (struct place){ edge->from.binary, edge->from.offset - edge->lead };
	return edge->lead != NO_LEAD && first->binary == exporter->subject &&
	       image__segment_at_offset(image, first->offset) &&
	       image__segment_at_offset(image, edge->from.offset) &&
	       range_verdict__is_possible(range__judge(*first, edge->from));
}

/*
 * Samples of different events do not add up. Of the latest recording, use the events with branch
 * stacks, or else the one with the most samples. Return their weight.
 */
static struct weight choose_events(struct exporter *exporter, const char *path)
{
	const struct profile *profile = &exporter->profile;
	const struct profile_event *best = NULL;
	struct weight used = {};
	u64 nr_left_out = 0;

	array__for_each(event, &profile->events)
		if (event->latest.hits &&
		    (!best || (COMPARE(event->has_stacks, best->has_stacks) ?:
				       COMPARE(event->latest.hits, best->latest.hits)) > 0))
			best = event;
	if (!best)
		return used;
	while (exporter->used.nr < profile->events.nr)
		array__push(&exporter->used, false);
	array__for_each(event, &profile->events) {
		if (event == best || event->has_stacks) {
			exporter->used.at[event - profile->events.at] = true;
			weight__add(&used, event->latest);
		} else {
			nr_left_out += event->latest.hits;
		}
	}
	if (nr_left_out && is_of_time(exporter))
		pr_warn("%s has several events, and only %s is used; %llu samples are left out",
			path, best->has_stacks ? "that with branch stacks" : best->name,
			nr_left_out);
	if (!best->has_stacks && !is_of_time(exporter))
		pr_warn("%s has no branch stacks, and adds nothing", path);
	return used;
}

static const char *why_empty(const struct exporter *exporter, const struct activities *all)
{
	if (!exporter->profile.nr_samples)
		return "there are no samples; record for longer, or with a higher -F";
	if (is_of_time(exporter))
		return NULL;
	if (!exporter->profile.has_stacks)
		return "there are no branch stacks; record with 'brtype record' or 'perf record -b'";
	array__for_each(activity, all)
		if (activity->nr_entries)
			return NULL;
	return "every branch stack is empty; 'brtype-check' tests this machine's";
}

static int read_inputs(struct exporter *exporter, const struct export_request *request)
{
	u64 shortest = ~0ULL, longest = 0;
	size_t i;

	for (i = 0; i < request->nr_inputs; i++) {
		const char *path = request->inputs[i];
		int err = profile__add(&exporter->profile, path);
		struct weight used;

		if (err)
			return err;
		if (exporter->profile.has_gaps) {
			pr_err("%s was recorded with a branch filter, so the path between its entries is not known; record with -j any,u",
			       path);
			return -EINVAL;
		}
		used = choose_events(exporter, path);
		if (used.hits) {
			shortest = min(shortest, used.period / used.hits);
			longest = max(longest, used.period / used.hits);
		}
	}
	array__for_each(bias, &exporter->profile.biases)
		if (!is_of_time(exporter))
			pr_warn("%s", *bias);
	exporter->has_mixed_rates = longest / 2 > shortest;
	return 0;
}

static void count_chains(struct exporter *exporter)
{
	u64 nr_short = 0;

	array__for_each(used, &exporter->used) {
		const struct profile_event *event =
			&exporter->profile.events.at[used - exporter->used.at];

		exporter->nr_samples += *used * event->samples.hits;
		exporter->nr_chains += *used * event->nr_chains;
		nr_short += *used * event->nr_short_chains;
	}
	if (nr_short > exporter->nr_chains / 2)
		pr_warn("%.0f%% of the call chains have one caller at most; %s",
			percent(nr_short, exporter->nr_chains),
			exporter->profile.chains.has_stack_copies ?
				"those of --call-graph dwarf need the binaries with their unwind tables, and a 64-bit x86 or Arm program; record with --call-graph fp instead" :
				"build the program and its libraries with -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer, or record with 'brtype record -g --source ptrace', which reads unwind tables");
	if (exporter->nr_chains == exporter->nr_samples ||
	    !(is_of_time(exporter) ||
	      ((exporter->profile.parts & PROFILE_CONTEXTS) && exporter->nr_chains)))
		return;
	pr_warn("%llu of %llu samples have no call chain, so %s; record with -g",
		exporter->nr_samples - exporter->nr_chains, exporter->nr_samples,
		!is_of_time(exporter) ?
			"their counts have no callers" :
		exporter->has_callers ?
			"they have only the callers that their branches show" :
			"they have no callers, which flame graphs and Go's PGO need");
}

/* With a named binary, only the stacks that pass through it */
static int choose_stacks(struct exporter *exporter)
{
	const struct call_tree *tree = &exporter->profile.chains.tree;
	bool *passes = xcalloc(tree->nodes.items.nr + 1, sizeof(*passes));

	passes[CALL_TREE_ROOT] = !exporter->builds.named;
	call_tree__for_each(node, tree) {
		const struct tally_item *frame = call_tree__node(tree, node);
		const struct profile_event *event =
			&exporter->profile.events.at[tally_item__kind(frame)];

		passes[node] = passes[call_tree__parent(tree, node)] ||
			       exporter__frame(exporter, node).binary == exporter->subject;
		if (!passes[node] || !frame->weight.hits ||
		    !exporter->used.at[tally_item__kind(frame)])
			continue;
		array__push(&exporter->stacks, node);
		weight__add(&exporter->time, frame->weight);
		exporter->has_callers |= call_tree__parent(tree, node) != CALL_TREE_ROOT;
		exporter->unit = exporter->unit ?: event;
		exporter->has_mixed_events |=
			event != exporter->unit && !(event->is_clock && exporter->unit->is_clock);
	}
	free(passes);
	if (exporter->stacks.nr)
		return 0;
	pr_err("no sample is in %s or in what it calls; record for longer, or with a higher -F",
	       exporter->subject->path);
	return -ENODATA;
}

static void warn_of_time(const struct exporter *exporter, const struct activities *all)
{
	array__for_each(activity, all) {
		char *reason;

		if (activity->binary->image || exporter->builds.named ||
		    percent(activity->nr_samples, exporter->nr_samples) < NOTABLE_PERCENT)
			continue;
		reason = binary__explain(activity->binary);
		pr_warn("%llu samples may lack names: %s", activity->nr_samples, reason);
		free(reason);
	}
	if (exporter->has_mixed_events)
		pr_warn("the samples are of different events, and each counts as 1; export the recordings apart");
	if (exporter->profile.chains.tree.overflowed)
		pr_warn("past %d distinct frames by caller, the rest of the stacks have lost their callers; export fewer recordings at a time",
			CALL_TREE_MAX_NODES);
}

static int prepare(struct exporter *exporter, const struct activities *all)
{
	if (why_empty(exporter, all)) {
		pr_err("nothing to export: %s", why_empty(exporter, all));
		return -ENODATA;
	}
	exporter->subject = exporter__choose(exporter, all, !is_of_time(exporter));
	if (!exporter->subject || (is_of_time(exporter) && choose_stacks(exporter)))
		return -ENODATA;
	count_chains(exporter);
	if (is_of_time(exporter))
		warn_of_time(exporter, all);
	return exporter->format->check ? exporter->format->check(exporter) : 0;
}

static void sum_up(const struct exporter *exporter, const struct export_request *request,
		   const struct activities *all)
{
	const struct binary *binary = exporter->subject;
	const char *path = binary->image ? binary->image->path : binary->path;
	bool is_stdout = output__is_stdout(request->output);
	const char *name = is_stdout ? "standard output" : request->output;
	char *input = quote_path(is_stdout ? "FILE" : name, ""), *program = quote_path(path, "");
	char *output = quote_path(basename(path), exporter->format->suffix ?: "");
	char *command = xasprintf(exporter->format->next, input, program, output);

	if (is_of_time(exporter))
		pr_info("wrote %llu of %llu samples to %s", exporter->time.hits,
			exporter->nr_samples, name);
	else
		pr_info("wrote %llu of %llu entries to %s", all->at[binary->index].nr_entries,
			exporter->profile.entries.hits, name);
	pr_info("next: %s", command);
	free(command);
	free(input);
	free(program);
	free(output);
}

static int run(struct exporter *exporter, const struct export_request *request)
{
	struct output output = { .is_text = !request->format->is_binary };
	FILE *out = output__open_stream(&output, request->output);
	struct activities all;
	int err;

	if (!out)
		return -EIO;
	err = read_inputs(exporter, request);
	if (err)
		return output__close_stream(&output, out, err);
	all = exporter__activities(exporter);
	err = prepare(exporter, &all) ?: exporter->format->write(exporter, out);
	err = output__close_stream(&output, out, err);
	if (!err)
		sum_up(exporter, request, &all);
	free(all.at);
	return err;
}

int export_profile(const struct export_request *request)
{
	struct exporter exporter = { .format = request->format,
				     .gcc_version = request->gcc_version };
	struct profile *profile = &exporter.profile;
	int err = profile__init(profile, request->paths, PROFILE_RANGES | request->format->parts);

	if (err)
		return err;
	profile->builds = &exporter.builds;
	if (request->binary)
		err = builds__name(&exporter.builds, &profile->binaries, request->binary);
	err = err ?: run(&exporter, request);
	free(exporter.used.at);
	free(exporter.stacks.at);
	builds__exit(&exporter.builds);
	profile__exit(profile);
	return err;
}
