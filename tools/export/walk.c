// SPDX-License-Identifier: GPL-2.0
#include "tools/export/walk.h"
#include "tools/session/branch.h"
#include "tools/session/range.h"

#define CALLS	(BIT(PERF_BR_CALL) | BIT(PERF_BR_IND_CALL) | BIT(PERF_BR_COND_CALL))
#define RETURNS (BIT(PERF_BR_RET) | BIT(PERF_BR_COND_RET))

/* The direction of a recording's stacks is settled by so clear a vote. */
#define ENOUGH_VOTES 16

void walk__load(struct walk *walk, struct session *session)
{
	struct builds *builds = walk->builds;
	unsigned int i;

	walk->ip = builds__locate(builds, session__locate_ip(session));
	walk->ip.build->nr_samples++;
	walk->steps.nr = 0;
	for (i = 0; i < session->sample.nr_entries; i++) {
		struct branch branch = session__branch(session, i);
		struct step step = {
			.from = builds__locate(builds, branch.from),
			.to = builds__locate(builds, branch.to),
			.type = branch__saved_type(&branch),
			.mispredicted = perfdata_entry__field(&branch.entry, ENTRY_MISPRED),
			.from_kernel = (s64)branch.entry.from < 0,
			.to_kernel = (s64)branch.entry.to < 0,
		};

		if (likely(branch__was_taken(&branch) && (branch.entry.from || branch.entry.to))) {
			step.from.build->nr_entries++;
			array__push(&walk->steps, step);
		}
	}
}

void walk__exit(struct walk *walk)
{
	free(walk->steps.at);
	free(walk->callers.at);
}

static bool runs_straight(struct site first, struct site last)
{
	return range_verdict__is_possible(range__judge(site__place(first), site__place(last)));
}

/* Code that cannot be read comes back to ours by a call if it goes to the start of a function. */
static unsigned int find_type(const struct step *step)
{
	struct place to = site__place(step->to);
	const struct symbol *target;
	struct brt_insn insn;

	if (place__classify(site__place(step->from), &insn))
		return insn.type;
	target = step->from_kernel == step->to_kernel && step->from.build != step->to.build ?
			 place__symbol(to) :
			 NULL;
	if (!target)
		return PERF_BR_UNKNOWN;
	return target->start == place__address(to) ? PERF_BR_IND_CALL : PERF_BR_RET;
}

static void type_steps(struct walk *walk)
{
	struct step *newest = walk->steps.at;

	array__for_each(step, &walk->steps)
		step->type = step->type ?: find_type(step);
	/* Skylake repeats the newest entry, which must not count as a second call or return. */
	if (walk->steps.nr > 1 && newest[0].from.offset == newest[1].from.offset &&
	    newest[0].to.offset == newest[1].to.offset && !runs_straight(newest->to, newest->from))
		newest->type = PERF_BR_UNKNOWN;
}

static void push_caller(struct walk *walk, struct site call)
{
	array__push(&walk->callers, (struct caller){ call });
}

static void reverse_callers(struct walk *walk)
{
	struct caller *callers = walk->callers.at, other;
	size_t i, nr = walk->callers.nr;

	for (i = 0; i < nr / 2; i++) {
		other = callers[i];
		callers[i] = callers[nr - 1 - i];
		callers[nr - 1 - i] = other;
	}
}

/* The C library, which calls main(), seldom has frame pointers. */
static bool is_short(const struct walk *walk)
{
	const struct symbol *symbol;

	if (walk->callers.nr > 1)
		return false;
	symbol = place__symbol(site__place(walk->ip));
	return !symbol || strcmp(symbol->raw_name, "main");
}

/* The first address is the ip. One that follows a mark is where that level was left. */
static void load_chain(struct walk *walk, struct session *session)
{
	const struct perfdata_sample *sample = &session->sample;
	bool has_ip = false, is_return = false;
	unsigned int i;

	type_steps(walk);
	walk->callers.nr = 0;
	for (i = 0; i < sample->chain_size; i++) {
		u64 word = perfdata_sample__chain_word(sample, i);
		bool is_mark = word >= (u64)PERF_CONTEXT_MAX;

		if (!is_mark && has_ip && word)
			push_caller(walk,
				    builds__locate(walk->builds,
						   session__locate(session, word - is_return)));
		has_ip |= !is_mark;
		is_return = !is_mark;
	}
	reverse_callers(walk);
	walk->nr_chains += !!sample->chain;
	walk->nr_short_chains += sample->chain && is_short(walk);
}

/* Drop the innermost caller if its call ends within an instruction's length of @site. */
static void pop_caller(struct walk *walk, struct site site)
{
	struct caller *callers = walk->callers.at;
	size_t nr = walk->callers.nr;

	/* Without types, the calls and returns within code that cannot be read go unseen. */
	while (nr && callers[nr - 1].call.build != site.build &&
	       !callers[nr - 1].call.build->binary->image)
		nr--;
	/* If another is there, the chain has missed a function that has no frame. */
	if (nr && callers[nr - 1].call.build == site.build &&
	    callers[nr - 1].call.offset - site.offset < BRT_INSN_MAX_LEN)
		walk->callers.nr = nr - 1;
}

static struct site back_from(struct site site, u64 distance)
{
	return (struct site){ site.build, site.offset - min(distance, site.offset) };
}

static bool is_cold_part(const struct symbol *symbol)
{
	return symbol && strstr(symbol->raw_name, ".cold");
}

/* A jump into the middle of another function, as by longjmp() or an exception, ends calls unseen. */
static bool is_non_local_jump(const struct step *step)
{
	const struct symbol *target = place__symbol(site__place(step->to)), *source;

	if (!target || target->start == place__address(site__place(step->to)))
		return false;
	source = place__symbol(site__place(step->from));
	return step->from.build != step->to.build ||
	       (source != target && !target->plt && !is_cold_part(source) && !is_cold_part(target));
}

bool walk__undo(struct walk *walk, const struct step *step)
{
	struct place unknown = { walk->builds->recorded.unmapped };

	if (BIT(step->type) & RETURNS)
		push_caller(walk, back_from(step->to, 1));
	else if ((BIT(step->type) & CALLS) || (step->to_kernel && !step->from_kernel))
		pop_caller(walk, step->from);
	else if (step->type == PERF_BR_IND && is_non_local_jump(step))
		push_caller(walk, builds__locate(walk->builds, unknown));
	else
		return false;
	return true;
}

static void redo(struct walk *walk, const struct step *step)
{
	struct site call = step->from;
	struct brt_insn insn;

	if (BIT(step->type) & RETURNS) {
		pop_caller(walk, back_from(step->to, BRT_INSN_MAX_LEN));
	} else if (BIT(step->type) & CALLS) {
		call.offset += place__classify(site__place(call), &insn) ? insn.len - 1 : 0;
		push_caller(walk, call);
	} else if (step->type == PERF_BR_IND && is_non_local_jump(step)) {
		walk->callers.nr = 0;
	}
}

static void redo_all(struct walk *walk)
{
	size_t i;

	for (i = walk->steps.nr; i; i--)
		redo(walk, &walk->steps.at[i - 1]);
}

/* Whether the stack follows the ip. An event of the module has one name for both its sources. */
static bool is_ahead(struct walk *walk, const struct perfdata_event *event)
{
	const struct step *steps = walk->steps.at;
	size_t nr = walk->steps.nr;

	if (strncmp(event->name, "brtype/", strlen("brtype/")))
		return strstr(event->name, "brtype-computed");
	if (nr && labs(walk->ahead_votes) < ENOUGH_VOTES)
		walk->ahead_votes += runs_straight(walk->ip, steps[nr - 1].from) -
				     runs_straight(steps[0].to, walk->ip);
	return walk->ahead_votes >= 0;
}

void walk__go_to_end(struct walk *walk, struct session *session)
{
	const struct perfdata_event *event = session->sample.event;

	load_chain(walk, session);
	if (!perfdata_event__has_end_chains(event) && is_ahead(walk, event))
		redo_all(walk);
}

struct site walk__go_to_tick(struct walk *walk, struct session *session)
{
	const struct perfdata_sample *sample = &session->sample;
	bool at_end = perfdata_event__has_end_chains(sample->event);

	load_chain(walk, session);
	if (!walk->steps.nr || (sample->chain && !at_end))
		return walk->ip;
	if (!at_end && !is_ahead(walk, sample->event)) {
		redo_all(walk);
		return walk->ip;
	}
	array__for_each(step, &walk->steps)
		walk__undo(walk, step);
	/* The code from the tick to the oldest source runs straight. */
	return at_end ? walk->steps.at[walk->steps.nr - 1].from : walk->ip;
}
