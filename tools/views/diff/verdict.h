/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the same work takes more instructions, and whether that is past a limit. */
#ifndef BRTYPE_TOOLS_VIEWS_DIFF_VERDICT_H
#define BRTYPE_TOOLS_VIEWS_DIFF_VERDICT_H

#include "tools/views/diff/cost_changes.h"

enum verdict_kind {
	VERDICT_SAME,
	VERDICT_FASTER,
	VERDICT_SLOWER,
	VERDICT_UNKNOWN,
};

/**
 * struct verdict - the answer
 * @kind: in a word
 * @change: relative, or NAN
 * @limit: relative, or NAN if there is none
 * @is_past_limit: it is slower by more than that
 * @longer: for an unknown one, how many times as long to record; or NAN if that would not help
 * @text: whole sentences, not yet escaped
 */
struct verdict {
	enum verdict_kind kind;
	struct estimate change;
	double limit;
	bool is_past_limit;
	double longer;
	char *text;
};

/* @unit may be NULL. The caller frees the text. */
struct verdict cost_changes__verdict(const struct cost_changes *changes, const char *unit,
				     double limit);

void verdict__add_json(const struct verdict *verdict, json_object *root);

#endif /* BRTYPE_TOOLS_VIEWS_DIFF_VERDICT_H */
