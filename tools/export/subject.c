// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/export/subject.h"

/* Interrupts have sources that are no branches. */
#define MAX_MISFIT_PERCENT 33

struct activities exporter__activities(const struct exporter *exporter)
{
	const struct profile *profile = &exporter->profile;
	const struct binaries *binaries = &profile->binaries;
	struct activities all = { xcalloc(binaries->all.nr, sizeof(*all.at)), binaries->all.nr };

	array__for_each(binary, &binaries->all)
		all.at[(*binary)->index].binary = *binary;
	profile__for_each_edge(edge, profile)
		if (edge.taken && (edge.from.offset || edge.from.binary != binaries->unmapped))
			all.at[edge.from.binary->index].nr_entries += edge.weight.hits;
	array__for_each(tick, &profile->ips.items)
		if (exporter->used.at[tally_item__kind(tick)])
			all.at[tally_item__from(tick, binaries).binary->index].nr_samples +=
				tick->weight.hits;
	return all;
}

static bool is_busier(const struct activity *build, const struct activity *other)
{
	return !other || (COMPARE(build->nr_entries, other->nr_entries) ?:
				  COMPARE(build->nr_samples, other->nr_samples)) > 0;
}

static bool is_namesake(const struct activity *build, const struct activity *other)
{
	return build != other && !strcmp(binary__name(build->binary), binary__name(other->binary));
}

static bool was_run(const struct activity *build)
{
	return build->nr_entries || build->nr_samples;
}

/* With a @namesake, among the other builds that have its name. */
static const struct activity *find_busiest(const struct activities *all,
					   const struct activity *namesake)
{
	const struct activity *busiest = NULL;

	array__for_each(build, all)
		if (was_run(build) && binary__has_file(build->binary) &&
		    strcmp(build->binary->path, VDSO_PATH) &&
		    (!namesake || is_namesake(build, namesake)) && is_busier(build, busiest))
			busiest = build;
	return busiest;
}

/* Of any kind, such as the kernel's or a JIT compiler's */
static const struct activity *find_busiest_code(const struct activities *all)
{
	const struct activity *busiest = NULL;

	array__for_each(build, all)
		if (was_run(build) && is_busier(build, busiest))
			busiest = build;
	return busiest;
}

static const char *format_id(const struct activity *build, char hex[BUILD_ID_HEX_SIZE])
{
	const struct build_id *id = &build->binary->build_id;

	return id->size ? build_id__format(id, hex) : "none";
}

static struct binary *check_named(const struct activities *all, const struct activity *named)
{
	const struct activity *namesake = find_busiest(all, named);
	const struct activity *busiest = find_busiest(all, NULL);
	char ours[BUILD_ID_HEX_SIZE], theirs[BUILD_ID_HEX_SIZE];
	const char *path = named->binary->path;

	if (was_run(named) && namesake)
		pr_warn("%llu samples of %s are left out: they are of another build, with build-id %s",
			namesake->nr_samples, namesake->binary->path, format_id(namesake, theirs));
	else if (namesake)
		pr_err("%s is another build than the recorded %s: its build-id is %s, not %s; name the file that ran, or record again",
		       path, namesake->binary->path, format_id(named, ours),
		       format_id(namesake, theirs));
	else if (!was_run(named))
		pr_err("nothing was recorded in %s, whose build-id is %s; most is in %s, with build-id %s. Name the file that ran, or record for longer",
		       path, format_id(named, ours), busiest ? busiest->binary->path : "no file",
		       busiest ? format_id(busiest, theirs) : "none");
	return was_run(named) ? named->binary : NULL;
}

static void announce(const struct activities *all, const struct activity *build)
{
	u64 nr_entries = 0, nr_samples = 0;

	array__for_each(other, all) {
		nr_entries += other->nr_entries;
		nr_samples += other->nr_samples;
	}
	pr_info("the binary is %s, which holds %.1f%% of the %s", build->binary->path,
		nr_entries ? 100.0 * (double)build->nr_entries / (double)nr_entries :
			     100.0 * (double)build->nr_samples / (double)nr_samples,
		nr_entries ? "entries" : "samples");
}

static struct binary *choose_busiest(const struct activities *all, bool needs_file)
{
	const struct activity *build = find_busiest(all, NULL);
	char *reason;

	if (!build && !needs_file)
		build = find_busiest_code(all);
	if (!build) {
		pr_err("no entry is in a program or a library; record code that has a file");
		return NULL;
	}
	announce(all, build);
	if (build->binary->image || !(needs_file || build->binary->refused))
		return build->binary;

	reason = binary__explain(build->binary);
	pr_err("%s, or name it as BINARY", reason);
	free(reason);
	return NULL;
}

/* Whether @binary has branch instructions at nearly all of the sources */
static bool fits(const struct profile *profile, const struct binary *binary)
{
	u64 nr_sources = 0, nr_misfits = 0;
	struct brt_insn insn;

	profile__for_each_edge(edge, profile) {
		if (!edge.taken || edge.from.binary != binary)
			continue;
		nr_sources += edge.weight.hits;
		if (!place__classify(edge.from, &insn) || !insn.branch)
			nr_misfits += edge.weight.hits;
	}
	return !binary->image->cpu || nr_misfits * 100 <= nr_sources * MAX_MISFIT_PERCENT;
}

struct binary *exporter__choose(const struct exporter *exporter, const struct activities *all,
				bool needs_file)
{
	const struct builds *builds = &exporter->builds;
	struct binary *binary = builds->named ? check_named(all, &all->at[builds->named->index]) :
						choose_busiest(all, needs_file);

	if (!binary || !needs_file || (binary->build_id.size && !builds->named_is_unproven) ||
	    fits(&exporter->profile, binary))
		return binary;
	pr_err("%s is another build: it has no branches where the recording has them, and there is no build-id to go by; name the file that ran, or record again",
	       binary->path);
	return NULL;
}
