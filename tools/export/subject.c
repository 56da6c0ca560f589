// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/export/subject.h"

static bool is_busier(const struct build *build, const struct build *other)
{
	return !other || (COMPARE(build->nr_entries, other->nr_entries) ?:
				  COMPARE(build->nr_samples, other->nr_samples)) > 0;
}

static bool is_namesake(const struct build *build, const struct build *other)
{
	return build->index != other->index &&
	       !strcmp(binary__name(build->binary), binary__name(other->binary));
}

static bool was_run(const struct build *build)
{
	return build->nr_entries || build->nr_samples;
}

/* With a @namesake, among the other builds that have its name. */
static struct build *find_busiest(const struct builds *builds, const struct build *namesake)
{
	struct build *busiest = NULL;

	array__for_each(item, &builds->all) {
		struct build *build = *item;

		if (was_run(build) && build__is_file(build) &&
		    (!namesake || is_namesake(build, namesake)) && is_busier(build, busiest))
			busiest = build;
	}
	return busiest;
}

/* Of any kind, such as the kernel's or a JIT compiler's */
static struct build *find_busiest_code(const struct builds *builds)
{
	struct build *busiest = NULL;

	array__for_each(build, &builds->all)
		if (was_run(*build) && is_busier(*build, busiest))
			busiest = *build;
	return busiest;
}

static const char *format_id(const struct build *build, char hex[BUILD_ID_HEX_SIZE])
{
	const struct build_id *id = &build->binary->build_id;

	return id->size ? build_id__format(id, hex) : "none";
}

static struct build *check_named(const struct builds *builds, struct build *named)
{
	const struct build *namesake = find_busiest(builds, named);
	const struct build *busiest = find_busiest(builds, NULL);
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
	return was_run(named) ? named : NULL;
}

static void announce(const struct builds *builds, const struct build *build)
{
	u64 nr_entries = 0, nr_samples = 0;

	array__for_each(other, &builds->all) {
		nr_entries += (*other)->nr_entries;
		nr_samples += (*other)->nr_samples;
	}
	pr_info("the binary is %s, which holds %.1f%% of the %s", build->binary->path,
		nr_entries ? 100.0 * (double)build->nr_entries / (double)nr_entries :
			     100.0 * (double)build->nr_samples / (double)nr_samples,
		nr_entries ? "entries" : "samples");
}

struct build *builds__choose(const struct builds *builds, bool needs_file)
{
	struct build *build;
	char *reason;

	if (builds->named)
		return check_named(builds, builds->named);

	build = find_busiest(builds, NULL);
	if (!build && !needs_file)
		build = find_busiest_code(builds);
	if (!build) {
		pr_err("no entry is in a program or a library; record code that has a file");
		return NULL;
	}
	announce(builds, build);
	if (build->binary->image || !(needs_file || build->binary->refused))
		return build;

	reason = binary__explain(build->binary);
	pr_err("%s, or name it as BINARY", reason);
	free(reason);
	return NULL;
}
