/* SPDX-License-Identifier: GPL-2.0 */
/* How much of a recording something is, and perf's four ways to put that as a percentage. */
#ifndef BRTYPE_TOOLS_ANALYSIS_WEIGHT_H
#define BRTYPE_TOOLS_ANALYSIS_WEIGHT_H

#include "tools/base/array.h"

/* How many samples or entries, and the sum of their samples' periods */
struct weight {
	u64 hits;
	u64 period;
};

/* A zeroed one is local-period, the default. */
struct percent_type {
	bool global; /* of the whole recording; otherwise of the function */
	bool hits;
};

static inline void weight__add(struct weight *sum, struct weight weight)
{
	sum->hits += weight.hits;
	sum->period += weight.period;
}

static inline u64 weight__value(struct weight weight, struct percent_type type)
{
	return type.hits ? weight.hits : weight.period;
}

static inline int weight__compare(struct weight a, struct weight b, struct percent_type type)
{
	return COMPARE(weight__value(a, type), weight__value(b, type));
}

static inline double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

double weight__percent(struct weight part, struct weight function, struct weight recording,
		       struct percent_type type);

/* Return 0, or -EINVAL after a message. */
int percent_type__parse(struct percent_type *type, const char *text);

/* As the option has it: "local-period" */
const char *percent_type__name(struct percent_type type);

/* As perf's headers have it: "local period" */
const char *percent_type__title(struct percent_type type);

#endif /* BRTYPE_TOOLS_ANALYSIS_WEIGHT_H */
