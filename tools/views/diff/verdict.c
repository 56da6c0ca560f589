// SPDX-License-Identifier: GPL-2.0
#include "tools/views/diff/noise.h"
#include "tools/views/diff/verdict.h"

/* Stands in for a limit, to decide whether the recordings are enough */
#define USUAL_LIMIT 0.05

/* A smaller change is none, unless the limit is smaller still. */
#define MIN_CHANGE 0.002

/*
 * To pass, the recordings must rule out this many times the limit in code that has changed, and
 * that many in any one function whose code has not.
 */
#define SLACK_FOR_NEW_CODE  2
#define SLACK_FOR_SAME_CODE 10

/* Below this, no recording would do. */
#define MIN_LIMIT 0.0001

static const char *const names[] = { "same", "faster", "slower", "unknown" };

/* How many times as large as they may be the errors are */
static double excess_error(const struct cost_changes *changes, double limit)
{
	double room = SLACK_FOR_NEW_CODE * limit - fmin(changes->total.value, limit);

	return fmax(estimate__margin(changes->total) / room,
		    changes->resolution / (SLACK_FOR_SAME_CODE * limit));
}

static void decide(struct verdict *verdict, const struct cost_changes *changes)
{
	double limit = isnan(verdict->limit) ? USUAL_LIMIT : fmax(verdict->limit, MIN_LIMIT);
	double change = changes->total.value, excess = excess_error(changes, limit);

	if (noise__is_passed(changes->total) && fabs(change) > fmin(MIN_CHANGE, limit))
		verdict->kind = change > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
	verdict->is_past_limit = verdict->kind == VERDICT_SLOWER && change > verdict->limit;
	if (verdict->is_past_limit || (verdict->kind != VERDICT_SAME && isnan(verdict->limit)))
		return;
	if (changes->unmeasured + fmin(change, 0) > SLACK_FOR_NEW_CODE * limit) {
		verdict->kind = VERDICT_UNKNOWN;
	} else if (excess > 1 && -change < changes->resolution + estimate__margin(changes->total)) {
		verdict->kind = VERDICT_UNKNOWN;
		verdict->longer = ceil(1.2 * excess * excess);
	}
}

static char *explain_unknown(const struct verdict *verdict, const struct cost_changes *changes,
			     const char *unit)
{
	if (isnan(verdict->longer) && isnan(changes->total.value))
		return xstrdup(
			"Unknown: the instructions cannot be counted on both sides. That takes the binaries or a jitdump, and stacks of all branches.");
	if (isnan(verdict->longer))
		return xasprintf(
			"Unknown: %.0f%% of the instructions are in changed functions that are seldom called. Name a unit of work with --per.",
			100 * changes->unmeasured);
	if (isnan(changes->total.value) && unit)
		return xasprintf(
			"Unknown: too few samples hold a call of %s. Record at least %.0f times as long, name a function that is called more often, or leave out --per.",
			unit, verdict->longer);
	return xasprintf(
		"Unknown: the recordings are too thin to tell. Record %s %.0f times as long on each side, or raise -F as much.",
		isnan(changes->total.value) ? "at least" : "about", verdict->longer);
}

static char *explain(const struct verdict *verdict, const struct cost_changes *changes,
		     const char *unit)
{
	bool is_slower = verdict->kind == VERDICT_SLOWER;
	char *work, *limit, *text;

	if (verdict->kind == VERDICT_UNKNOWN)
		return explain_unknown(verdict, changes, unit);
	work = unit ? xasprintf("each call of %s", unit) : xstrdup("the same calls");
	limit = is_slower && !isnan(verdict->limit) ?
			xasprintf(" That is %s the limit of %g%%.",
				  verdict->is_past_limit ? "past" : "within",
				  100 * verdict->limit) :
			xstrdup("");
	if (verdict->kind == VERDICT_SAME)
		text = xasprintf(
			"Same: the instructions for %s have not changed beyond noise. In any one function, a change of %.1f%% of the whole would have shown.",
			work, 100 * fmax(changes->resolution, MIN_CHANGE));
	else
		text = xasprintf("%s: %.1f%% %s instructions for %s, give or take %.1f.%s%s",
				 is_slower ? "Slower" : "Faster", 100 * fabs(verdict->change.value),
				 is_slower ? "more" : "fewer", work,
				 100 * estimate__margin(verdict->change), limit,
				 changes->unexplained ?
					 " The functions below do not explain all of it." :
					 "");
	free(limit);
	free(work);
	return text;
}

struct verdict cost_changes__verdict(const struct cost_changes *changes, const char *unit,
				     double limit)
{
	struct verdict verdict = { VERDICT_SAME, changes->total, limit, .longer = NAN };

	if (isnan(changes->total.value))
		verdict.kind = VERDICT_UNKNOWN;
	else
		decide(&verdict, changes);
	if (changes->can_count && changes->samples < MIN_SAMPLES)
		verdict.longer = ceil(4 * MIN_SAMPLES / fmax(changes->samples, 1));
	verdict.text = explain(&verdict, changes, unit);
	return verdict;
}

void verdict__add_json(const struct verdict *verdict, json_object *root)
{
	json__add_text(root, "verdict", names[verdict->kind]);
	json__add_text(root, "verdict_text", verdict->text);
	json__add_number(root, "change", verdict->change.value, 6);
	json__add_number(root, "change_margin", estimate__margin(verdict->change), 6);
	json__add_flag(root, "past_limit", verdict->is_past_limit);
	json__add_number(root, "record_longer", verdict->longer, 0);
}
