// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/chains.h"
#include "tools/session/branch.h"
#include "tools/session/range.h"

/* A branch that was taken. @index is that of its entry. */
struct chain_step {
	struct place from;
	struct place to;
	u32 index;
	u8 type;
	bool enters_kernel;
};

/* @call is the last byte of the instruction. @context is 0 until it is known. */
struct caller {
	struct place call;
	u32 context;
};

void chains__exit(struct chains *chains)
{
	tally__exit(&chains->tree.nodes);
	free(chains->steps.at);
	free(chains->callers.at);
	free(chains->contexts.at);
	stack_copy_reader__exit(&chains->stack_copy);
}

/* Code that cannot be read comes back to ours by a call if it goes to the start of a function. */
static unsigned int find_type(const struct branch *branch)
{
	const struct symbol *target;
	struct brt_insn insn;

	if (place__classify(branch->from, &insn))
		return insn.type;
	if (branch__changes_level(branch) || branch->from.binary == branch->to.binary)
		return PERF_BR_UNKNOWN;
	target = place__symbol(branch->to);
	if (!target)
		return PERF_BR_UNKNOWN;
	return target->start == place__address(branch->to) ? PERF_BR_IND_CALL : PERF_BR_RET;
}

static void load_steps(struct chains *chains, struct session *session)
{
	struct chain_step *newest;
	unsigned int i;

	chains->steps.nr = 0;
	for (i = 0; i < session->sample.nr_entries; i++) {
		struct branch branch = session__branch(session, i);
		struct chain_step step = { branch.from, branch.to, i };

		if (!branch__was_taken(&branch) || !(branch.entry.from || branch.entry.to))
			continue;
		step.type = branch__saved_type(&branch) ?: find_type(&branch);
		step.enters_kernel =
			branch__changes_level(&branch) && brt_is_kernel_address(branch.entry.to);
		array__push(&chains->steps, step);
	}
	/* Skylake repeats the newest entry, which must not count as a second call or return. */
	newest = chains->steps.at;
	if (chains->steps.nr > 1 && newest[0].from.offset == newest[1].from.offset &&
	    newest[0].to.offset == newest[1].to.offset &&
	    !range_verdict__is_possible(range__judge(newest->to, newest->from)))
		newest->type = PERF_BR_UNKNOWN;
}

static void push_caller(struct chains *chains, struct place call)
{
	array__push(&chains->callers, (struct caller){ call });
}

static bool is_mark(const struct perfdata_sample *sample, unsigned int index)
{
	return perfdata_sample__chain_word(sample, index) >= (u64)PERF_CONTEXT_MAX;
}

static bool has_user_part(const struct perfdata_sample *sample)
{
	unsigned int i;

	for (i = 0; i + 1 < sample->chain_size; i++)
		if (perfdata_sample__chain_word(sample, i) == (u64)PERF_CONTEXT_USER)
			return true;
	return false;
}

static void unwind_stack_copy(struct chains *chains, struct session *session)
{
	u64 ips[1 + UNWIND_MAX_CALLERS];
	unsigned int nr = stack_copy_reader__unwind(&chains->stack_copy, session, ips);

	chains->has_stack_copies = true;
	for (; nr > 1; nr--)
		push_caller(chains, session__locate(session, ips[nr - 1] - 1));
	if (nr && brt_is_kernel_address(session->sample.ip))
		push_caller(chains, session__locate(session, ips[0]));
}

/* The first address is the ip. One that follows a mark is where that level was left. */
static void load_callers(struct chains *chains, struct session *session)
{
	const struct perfdata_sample *sample = &session->sample;
	unsigned int i, ip = 0;

	while (ip < sample->chain_size && is_mark(sample, ip))
		ip++;
	chains->callers.nr = 0;
	if (sample->user_stack && !has_user_part(sample))
		unwind_stack_copy(chains, session);
	for (i = sample->chain_size; i-- > ip + 1;) {
		u64 word = perfdata_sample__chain_word(sample, i);

		if (word && !is_mark(sample, i))
			push_caller(chains,
				    session__locate(session, word - !is_mark(sample, i - 1)));
	}
}

/* The C library, which calls main(), seldom has frame pointers. */
bool chains__load(struct chains *chains, struct session *session)
{
	const struct symbol *symbol;

	load_callers(chains, session);
	if (!session->sample.chain || chains->callers.nr > 1)
		return false;
	symbol = place__symbol(session__locate_ip(session));
	return !symbol || strcmp(symbol->raw_name, "main");
}

/* Drop the innermost caller if its call ends within an instruction's length of @place. */
static void pop_caller(struct chains *chains, struct place place)
{
	struct caller *callers = chains->callers.at;
	size_t nr = chains->callers.nr;

	/* Without types, the calls and returns within code that cannot be read go unseen. */
	while (nr && callers[nr - 1].call.binary != place.binary &&
	       !callers[nr - 1].call.binary->image)
		nr--;
	/* If another is there, the chain has missed a function that has no frame. */
	if (nr && callers[nr - 1].call.binary == place.binary &&
	    callers[nr - 1].call.offset - place.offset < BRT_INSN_MAX_LEN)
		chains->callers.nr = nr - 1;
}

static struct place back_from(struct place place, u64 distance)
{
	return (struct place){ place.binary, place.offset - min(distance, place.offset) };
}

static bool is_cold_part(const struct symbol *symbol)
{
	return symbol && strstr(symbol->raw_name, ".cold");
}

/* A jump into the middle of another function, as by longjmp() or an exception, ends calls unseen. */
static bool is_non_local_jump(const struct chain_step *step)
{
	const struct symbol *target = place__symbol(step->to), *source;

	if (!target || target->start == place__address(step->to))
		return false;
	source = place__symbol(step->from);
	return step->from.binary != step->to.binary ||
	       (source != target && !target->plt && !is_cold_part(source) && !is_cold_part(target));
}

/* Change the callers from those after @step to those before it. */
static void undo(struct chains *chains, const struct chain_step *step,
		 const struct session *session)
{
	if (branch_type__is_return(step->type))
		push_caller(chains, back_from(step->to, 1));
	else if (branch_type__is_call(step->type) || step->enters_kernel)
		pop_caller(chains, step->from);
	else if (step->type == PERF_BR_IND && is_non_local_jump(step))
		push_caller(chains, (struct place){ session->binaries->unmapped });
}

static void redo(struct chains *chains, const struct chain_step *step)
{
	struct place call = step->from;
	struct brt_insn insn;

	if (branch_type__is_return(step->type)) {
		pop_caller(chains, back_from(step->to, BRT_INSN_MAX_LEN));
	} else if (branch_type__is_call(step->type)) {
		call.offset += place__classify(call, &insn) ? insn.len - 1 : 0;
		push_caller(chains, call);
	} else if (step->type == PERF_BR_IND && is_non_local_jump(step)) {
		chains->callers.nr = 0;
	}
}

static void redo_all(struct chains *chains)
{
	size_t i;

	for (i = chains->steps.nr; i; i--)
		redo(chains, &chains->steps.at[i - 1]);
}

/* Without a call chain, the callers are only those that the steps show. */
static void go_to_tick(struct chains *chains, struct session *session)
{
	const struct perfdata_sample *sample = &session->sample;

	if ((sample->chain && sample->event->side != STACK_AHEAD_END_CHAIN) ||
	    !perfdata_event__is_gapless(sample->event))
		return;
	load_steps(chains, session);
	if (sample->event->side == STACK_BEHIND)
		redo_all(chains);
	else
		array__for_each(step, &chains->steps)
			undo(chains, step, session);
}

void chains__add_tick(struct chains *chains, struct session *session, struct place tick, u16 event)
{
	u32 node = CALL_TREE_ROOT;

	go_to_tick(chains, session);
	push_caller(chains, tick);
	array__for_each(caller, &chains->callers)
		node = call_tree__child(&chains->tree, node,
					tally__key(caller->call, caller->call, event));
	weight__add(&call_tree__node(&chains->tree, node)->weight,
		    (struct weight){ 1, session->sample.period });
}

/* A compiler can use only the callers that are in the same binary, with no other between. */
static u32 find_context(struct chains *chains, const struct binary *binary)
{
	struct caller *callers = chains->callers.at;
	size_t nr = chains->callers.nr, first = nr;
	u32 context = CALL_TREE_ROOT;

	while (first && callers[first - 1].call.binary == binary && !context)
		context = callers[--first].context;
	for (first += !!context; first < nr; first++) {
		context = call_tree__child(&chains->tree, context,
					   tally__key(callers[first].call, callers[first].call, 0));
		callers[first].context = context;
	}
	return context;
}

const u32 *chains__contexts(struct chains *chains, struct session *session)
{
	bool is_ahead = session->sample.event->side == STACK_AHEAD;
	size_t i;

	chains->tree.folds_recursion = true;
	while (chains->contexts.nr < session->sample.nr_entries)
		array__push(&chains->contexts, CALL_TREE_ROOT);
	load_steps(chains, session);
	for (i = 0; i < chains->steps.nr; i++) {
		const struct chain_step *step =
			&chains->steps.at[is_ahead ? chains->steps.nr - 1 - i : i];

		if (!is_ahead)
			undo(chains, step, session);
		chains->contexts.at[step->index] = find_context(chains, step->from.binary);
		if (is_ahead)
			redo(chains, step);
	}
	return chains->contexts.at;
}
