/* SPDX-License-Identifier: GPL-2.0 */
/* What brtype report shows, worked out once for both of its forms. */
#ifndef BRTYPE_TOOLS_VIEWS_REPORT_REPORT_H
#define BRTYPE_TOOLS_VIEWS_REPORT_REPORT_H

#include "tools/analysis/profile.h"
#include "tools/base/json.h"

/* The filters go by a branch's source. A list that is NULL, or a @types of 0, keeps all. */
struct report_options {
	u32 types; /* a bit for each */
	const char *binaries;
	const char *symbols;
	struct percent_type percent_type;
	size_t top; /* how many rows a table shows */
};

/* The rows that perf's Branch Statistics have before the types */
enum statistic {
	STAT_COND_FWD,
	STAT_COND_BWD,
	STAT_CROSS_4K,
	STAT_CROSS_2M,
	NR_STATISTICS,
};

extern const char *const statistic_names[NR_STATISTICS];

/* @function is the weight of all entries from the source's function, selected or not. */
struct report_branch {
	struct place from;
	struct place to;
	struct weight weight;
	struct weight function;
	u8 type;
};

/* An indirect call or jump. Its targets are the hottest first. */
struct report_site {
	struct report_branch total;
	const struct report_branch *targets;
	size_t nr_targets;
};

/* Entries from one binary whose type is neither saved nor to be had from the code */
struct report_untyped {
	const struct binary *binary;
	u64 count;
};

/**
 * struct report - the selected entries of a profile
 * @profile: all of them
 * @options: the selection
 * @selected: how many pass the filters
 * @types: those, by type
 * @empty: those of unknown type that have no source
 * @computed: those whose type comes from the binary
 * @untyped: the others of unknown type, the most first
 * @statistics: perf's own rows
 * @counted: those that perf's statistics count, by type
 * @counted_total: perf's denominator
 * @branches: by source
 * @hottest: as many of @branches as a table shows, the hottest first
 * @sites: the hottest first
 */
struct report {
	const struct profile *profile;
	struct report_options options;
	u64 selected;
	u64 types[NR_BRANCH_TYPES];
	u64 empty;
	u64 computed;
	ARRAY_OF(struct report_untyped) untyped;
	u64 statistics[NR_STATISTICS];
	u64 counted[NR_BRANCH_TYPES];
	u64 counted_total;
	ARRAY_OF(struct report_branch) branches;
	ARRAY_OF(const struct report_branch *) hottest;
	ARRAY_OF(struct report_site) sites;
};

/* Whether one target has so many of an indirect branch's entries that a test for it would pay */
static inline bool is_dominant(u64 target, u64 site)
{
	return 10 * target >= 9 * site;
}

void report__init(struct report *report, const struct profile *profile,
		  const struct report_options *options);
void report__exit(struct report *report);

/* The branch's percentage of the type in force */
double report__percent(const struct report *report, const struct report_branch *branch);

/* A target's percentage of its site, by period or by hits as the type in force says */
double report__target_percent(const struct report *report, const struct report_site *site,
			      const struct report_branch *target);

/* Say which binaries have addresses in the tables, but no file to name them by. */
void report__warn_of_missing_binaries(const struct report *report);

/* Both write to standard output. The counts are the lines that every view starts with. */
void profile__print_counts(const struct profile *profile);
void report__print_text(const struct report *report);

/* Why there are no entries, or NULL if there are some */
const char *profile__why_empty(const struct profile *profile);

json_object *report__json(const struct report *report);
void json__add_place(json_object *parent, const char *key, struct place place);

#endif /* BRTYPE_TOOLS_VIEWS_REPORT_REPORT_H */
