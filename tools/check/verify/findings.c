// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "lib/names.h"
#include "tools/base/escape.h"
#include "tools/base/ktap.h"
#include "tools/check/verify/findings.h"

#define MISMATCHES_SHOWN 10
#define STEPS_SHOWN	 48
#define ENDINGS_SHOWN	 20

/* An instruction that ended stacks. @place is where it was first seen. */
struct ending {
	char *key;
	char *place;
	unsigned long long count;
	UT_hash_handle hh;
};

static char *describe_place(struct tracer *tracer, unsigned long long addr)
{
	const struct vma *vma = snapshot__vma(tracer->sampler.snapshot, addr, BRT_EXEC);
	char *name, *place;

	if (!vma)
		return xasprintf("%#llx", addr);
	name = escape_text(maps__name(tracer->sampler.snapshot->maps, vma));
	if (*name)
		place = xasprintf("%s+%#llx", name, addr - vma->start + vma->offset);
	else
		place = xasprintf("%#llx", addr);
	free(name);
	return place;
}

/* The text is valid until the next call. */
static const char *describe_code(struct tracer *tracer, u64 addr)
{
	static char text[3 * BRT_INSN_MAX_LEN + 1];
	u8 code[BRT_INSN_MAX_LEN];
	unsigned int i, len = replay__fetch(tracer, addr, code);
	struct brt_insn insn;

	if (!len)
		return "unreadable";
	if (!tracer->cpu->classify(code, len, addr, &insn))
		len = insn.len;
	for (i = 0; i < len; i++)
		sprintf(text + 3 * i, " %02x", code[i]);
	return text + 1;
}

static void add_ending(struct findings *findings, struct tracer *tracer, enum brt_stop stop)
{
	u64 ip = tracer->sampler.stack.ip;
	char *key = xasprintf("%-10s %-30s", brt_stop_name(stop), describe_code(tracer, ip));
	struct ending *ending;

	HASH_FIND_STR(findings->endings, key, ending);
	if (ending) {
		free(key);
	} else {
		ending = xcalloc(1, sizeof(*ending));
		ending->key = key;
		ending->place = describe_place(tracer, ip);
		HASH_ADD_KEYPTR(hh, findings->endings, key, strlen(key), ending);
	}
	ending->count++;
}

static const char *other_writers(const struct stepper *stepper)
{
	struct proc_stat now;

	/* The first count is from just before the stop, and a thread may have begun since. */
	if (stepper->thread->hold->stopper.stat.nr_threads > 1 ||
	    (!proc__stat(stepper->thread->tid, &now) && now.nr_threads > 1))
		return "another thread of the process";
	if (stepper->tracer->sampler.snapshot->saw_shared)
		return "a process that shares this memory";
	return NULL;
}

static void print_entries(FILE *out, const struct replay *replay)
{
	const struct brt_stack *stack = replay->stack;
	unsigned int i = replay->nr_matched > 4 ? replay->nr_matched - 4 : 0;

	for (; i < stack->nr && i <= replay->nr_matched; i++) {
		const struct perf_branch_entry *entry = &stack->entries[stack->nr - 1 - i];

		fprintf(out, "  entry %u of %u, %s: %#llx -> %#llx %s\n", i + 1, stack->nr,
			i < replay->nr_matched ? "confirmed" : "expected next",
			(unsigned long long)entry->from, (unsigned long long)entry->to,
			brt_type_name(entry->type));
	}
}

static void print_steps(FILE *out, const struct replay *replay)
{
	struct tracer *tracer = replay->stepper->tracer;
	unsigned int i = replay->nr_steps > STEPS_SHOWN ? replay->nr_steps - STEPS_SHOWN : 0;

	for (; i <= replay->nr_steps; i++) {
		bool ran = i < replay->nr_steps;
		unsigned long long addr =
			ran ? replay->trail[i % ARRAY_SIZE(replay->trail)] : replay->stepper->ip;
		char *place = describe_place(tracer, addr);

		fprintf(out, "  %s %4u: %#llx  %-30s %s\n", ran ? "step" : "next", i + 1, addr,
			describe_code(tracer, addr), place);
		free(place);
	}
}

/* The details wait for the end, to keep them apart from the program's own output. */
static void describe_mismatch(struct findings *findings, const struct replay *replay)
{
	const char *writers = other_writers(replay->stepper);
	char *comm = escape_text(replay->stepper->thread->comm);
	char *earlier = findings->details;
	size_t size;
	FILE *out;

	out = open_memstream(&findings->details, &size);
	if (!out)
		out_of_memory();
	fprintf(out, "%smismatch %llu, in %s (thread %d), after %u of %u instructions:\n  %s\n",
		earlier ?: "", findings->mismatches, comm, replay->stepper->thread->tid,
		replay->nr_steps, replay->stack->insns, replay->difference);
	if (writers)
		fprintf(out, "  a write by %s could explain this\n", writers);
	print_entries(out, replay);
	print_steps(out, replay);
	fclose(out);
	free(earlier);
	free(comm);
}

void findings__add(struct findings *findings, const struct replay *replay, bool mismatch)
{
	enum brt_stop stop = replay->stack->stop;

	findings->stacks++;
	findings->entries += replay->nr_entries;
	findings->instructions += replay->nr_insns;
	findings->stops[stop]++;
	findings->chains[replay->chain]++;
	/* With a chain, the stack's ip is its newest target, and not what ended it. */
	if (stop != BRT_STOP_FULL && stop != BRT_STOP_SYSCALL &&
	    !replay->stepper->tracer->sampler.wants_chain)
		add_ending(findings, replay->stepper->tracer, stop);
	if (!mismatch)
		return;
	findings->mismatches++;
	findings->racy_mismatches += !!other_writers(replay->stepper);
	if (findings->mismatches <= MISMATCHES_SHOWN)
		describe_mismatch(findings, replay);
}

static int most_frequent_first(const struct ending *a, const struct ending *b)
{
	return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->key, b->key);
}

static void print_endings(struct findings *findings)
{
	const struct ending *ending;
	unsigned int i;

	for (i = BRT_STOP_FULL; i < BRT_STOP_NR; i++)
		if (findings->stops[i])
			ktap_diag("stop %s: %llu", brt_stop_name(i), findings->stops[i]);
	if (!findings->endings)
		return;
	HASH_SORT(findings->endings, most_frequent_first);
	ktap_diag("instructions that ended stacks most often:");
	for (ending = findings->endings, i = 0; ending && i < ENDINGS_SHOWN;
	     ending = ending->hh.next, i++)
		ktap_diag("%7llu %s %s", ending->count, ending->key, ending->place);
}

static void print_chains(const struct findings *findings)
{
	const unsigned long long *chains = findings->chains;

	if (findings->stacks == chains[CHAIN_NOT_COMPARED])
		return;
	ktap_diag("chains: %llu", findings->stacks - chains[CHAIN_NOT_COMPARED]);
	ktap_diag("chains that the unwind tables confirm: %llu", chains[CHAIN_CONFIRMED]);
	ktap_diag("chains that differ from them, for want of frame pointers: %llu",
		  chains[CHAIN_HAS_GAP]);
	ktap_diag("chains that end before the frame pointers do: %llu", chains[CHAIN_CUT_SHORT]);
}

void findings__print(struct findings *findings)
{
	unsigned long long fillable = findings->stacks - findings->stops[BRT_STOP_SYSCALL];
	char *rest = findings->details;
	const char *line;

	while (rest && *(line = strsep(&rest, "\n")))
		ktap_diag("%s", line);
	ktap_diag("stacks: %llu", findings->stacks);
	ktap_diag("entries: %llu", findings->entries);
	ktap_diag("instructions: %llu", findings->instructions);
	if (fillable)
		ktap_diag("full: %.2f%% of the stacks that no system call ended",
			  100.0 * (double)findings->stops[BRT_STOP_FULL] / (double)fillable);
	print_chains(findings);
	ktap_diag("mismatches: %llu", findings->mismatches);
	if (findings->racy_mismatches)
		ktap_diag("mismatches that another thread or process could explain: %llu",
			  findings->racy_mismatches);
	ktap_diag("set aside, interrupted by a signal: %llu", findings->interrupted);
	ktap_diag("set aside, not safe to step or not 64-bit code: %llu", findings->unsafe);
	print_endings(findings);
}
