/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that a profile touches. */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_FUNCTION_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_FUNCTION_H

#include "tools/analysis/tally.h"

/**
 * struct function - a function, or all that a binary has outside its known ones
 * @place: its start, or without a @symbol some place in it
 * @symbol: NULL for that rest
 * @unnamed: only the unwind table knows it, and @symbol is named for its address
 * @index: in struct functions
 * @samples: of the chosen event
 * @instructions: how many the stacks show it to have run
 */
struct function {
	struct place place;
	struct symbol *symbol;
	bool unnamed;
	u32 index;
	struct weight samples;
	u64 instructions;
};

DEFINE_ARRAY(function_list, struct function *);

/* A zeroed one is empty. */
struct functions {
	struct function_list all;
	struct tally by_start;
	struct function *latest;
};

/* Find or add the function that holds @place. */
struct function *functions__get(struct functions *functions, struct place place);
void functions__exit(struct functions *functions);

/* The function of the symbol that holds @place, with no counts */
struct function place__function(struct place place);

const char *function__name(const struct function *function);

/* "FUNCTION+0xOFFSET" or "0xADDRESS" for a place in it, for the caller to free */
char *function__describe(const struct function *function, struct place place);

/* The hottest first */
void function_list__sort(struct function_list *list, struct percent_type type);

/* 0 without a symbol */
static inline u64 function__size(const struct function *function)
{
	return function->symbol ? function->symbol->end - function->symbol->start : 0;
}

static inline bool function__holds(const struct function *function, struct place place)
{
	return place.binary == function->place.binary &&
	       place.offset - function->place.offset < function__size(function);
}

/* Find the source line of a place. */
bool place__line(struct place place, const char **file, int *line);

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_FUNCTION_H */
