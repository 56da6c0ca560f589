/* SPDX-License-Identifier: GPL-2.0 */
/* What brtype report shows, beside its tables. */
#ifndef BRTYPE_TOOLS_VIEWS_REPORT_REPORT_H
#define BRTYPE_TOOLS_VIEWS_REPORT_REPORT_H

#include "tools/analysis/profile.h"
#include "tools/views/table.h"

/* The filters go by a branch's source. A list that is NULL, or a @types of 0, keeps all. */
struct report_options {
	u32 types; /* a bit for each */
	const char *binaries;
	const char *symbols;
	const char *unit; /* the function that is the unit of work, or NULL */
	struct percent_type percent_type;
	size_t top; /* how many rows a table shows */
	bool all_details; /* as JSON has them */
};

/* The rows that perf's Branch Statistics have before the types */
enum statistic {
	STAT_COND_FWD,
	STAT_COND_BWD,
	STAT_CROSS_4K,
	STAT_CROSS_2M,
	NR_STATISTICS,
};

/**
 * struct report - the selected entries of a profile
 * @profile: all of them
 * @selected: how many pass the filters
 * @types: those, by type
 * @empty: those of unknown type that have no source
 * @computed: those whose type comes from the binary
 * @statistics: perf's own rows
 * @counted: those that perf's statistics count, by type
 * @counted_total: perf's denominator
 * @untyped: the others of unknown type, by binary and the most first
 */
struct report {
	const struct profile *profile;
	u64 selected;
	u64 types[NR_BRANCH_TYPES];
	u64 empty;
	u64 computed;
	u64 statistics[NR_STATISTICS];
	u64 counted[NR_BRANCH_TYPES];
	u64 counted_total;
	struct tally untyped;
};

/* Whether one target has so many of an indirect branch's entries that a test for it would pay */
static inline bool is_dominant(u64 target, u64 site)
{
	return 10 * target >= 9 * site;
}

bool report_options__select(const struct report_options *options, struct place from,
			    unsigned int type);

void report__init(struct report *report, const struct profile *profile,
		  const struct report_options *options);
void report__exit(struct report *report);

/* Those of the branches view: the types, the untyped, the hottest and the indirect */
struct tables report__tables(const struct report *report, const struct report_options *options);

/* Both write to standard output. The counts are the lines that every view starts with. */
void profile__print_counts(const struct profile *profile);
void profile__print_report(const struct profile *profile, const struct report_options *options);

json_object *profile__report_json(const struct profile *profile,
				  const struct report_options *options);

/* Why there are no entries, or NULL if there are some */
const char *profile__why_empty(const struct profile *profile);

#endif /* BRTYPE_TOOLS_VIEWS_REPORT_REPORT_H */
