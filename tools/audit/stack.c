// SPDX-License-Identifier: GPL-2.0
#include "lib/filter.h"
#include "tools/audit/audit.h"
#include "tools/session/range.h"

#define LEVELS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV)

static u64 filter_of(const struct audit *audit)
{
	return audit->session.sample.event->branch_sample_type;
}

static bool is_kernel(struct place place)
{
	return place.binary->state == BINARY_KERNEL;
}

/* Whether something other than the instruction at its source may have caused it. */
static bool is_exception(const struct branch *branch)
{
	return perfdata_entry__field(&branch->entry, ENTRY_ABORT) ||
	       branch_type__is_exception(branch__saved_type(branch));
}

/* Hardware sorts conditional calls and exceptions into classes of its own. */
static bool filter_allows(u64 request, unsigned int type)
{
	const u64 ignored =
		PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX | PERF_SAMPLE_BRANCH_COUNTERS;
	struct brt_filter filter;

	if (type == PERF_BR_UNKNOWN || type == PERF_BR_COND_CALL || type > PERF_BR_IRQ ||
	    !(request & PERF_SAMPLE_BRANCH_TYPE_SAVE) ||
	    brt_filter_init(&filter, (request & ~ignored) | LEVELS, LEVELS))
		return true;
	return brt_filter_keeps(&filter, type, PERF_BR_PRIV_USER);
}

static const char *illegal_value(const struct audit *audit, const struct branch *branch)
{
	const struct perfdata_entry *entry = &branch->entry;
	unsigned int type = branch__saved_type(branch);

	if (perfdata_entry__field(entry, ENTRY_MISPRED) &&
	    perfdata_entry__field(entry, ENTRY_PREDICTED))
		return "it is both predicted and mispredicted";
	if (perfdata_entry__field(entry, ENTRY_RESERVED))
		return "reserved bits are set";
	if (perfdata_entry__field(entry, ENTRY_PRIV) > PERF_BR_PRIV_HV)
		return "its privilege level is undefined";
	if (perfdata_entry__field(entry, ENTRY_TYPE) && type == PERF_BR_UNKNOWN)
		return "wrong type: its new_type is undefined";
	if (type == PERF_BR_NO_TX &&
	    !(filter_of(audit) & (PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX)))
		return "wrong type: NO_TX, without a filter on transactions";
	if (!filter_allows(filter_of(audit), type))
		return "wrong type: the event's filter leaves it out";
	if (type == PERF_BR_IRQ && branch->to.binary->state < BINARY_KERNEL)
		return "wrong type: an interrupt cannot go to user code";
	return NULL;
}

/* Kernels before Linux 6.1 passed on the CPU's own numbers if types were not asked for. */
static bool is_raw_lbr_type(const struct audit *audit, const struct branch *branch,
			    unsigned int type)
{
	static const u8 raw_types[] = { PERF_BR_COND,	  PERF_BR_IND,	PERF_BR_UNCOND,
					PERF_BR_IND_CALL, PERF_BR_CALL, PERF_BR_RET };
	unsigned int saved = branch__saved_type(branch);

	return !(filter_of(audit) & PERF_SAMPLE_BRANCH_TYPE_SAVE) &&
	       branch->from.binary->image->cpu->family == CPU_X86 &&
	       saved < ARRAY_SIZE(raw_types) && raw_types[saved] == type;
}

static void test_type(struct audit *audit, unsigned int index, const struct branch *branch,
		      unsigned int type)
{
	unsigned int saved = branch__saved_type(branch);

	if (saved == PERF_BR_UNKNOWN) {
		if (type != PERF_BR_UNKNOWN && (filter_of(audit) & PERF_SAMPLE_BRANCH_TYPE_SAVE))
			audit->oddities[ODD_UNTYPED]++;
		return;
	}
	audit->results[AUDIT_TYPES].nr_tested++;
	if (saved == type || saved == PERF_BR_NO_TX)
		return;
	if (is_raw_lbr_type(audit, branch, type))
		audit->oddities[ODD_RAW_TYPE]++;
	else
		audit__fault(audit, AUDIT_TYPES, index, "wrong type: it says %s, and the code %s",
			     branch_type__name(saved), branch_type__name(type));
}

static void test_target(struct audit *audit, unsigned int index, const struct branch *branch,
			const struct brt_insn *insn)
{
	if (!branch->entry.to || !branch__was_taken(branch))
		return;
	audit->results[AUDIT_TARGETS].nr_tested++;
	if (insn->direct && insn->target != branch->entry.to)
		audit__fault(audit, AUDIT_TARGETS, index, "wrong target: the branch goes to %#llx",
			     insn->target);
}

/* An interrupt strikes at any instruction, and the entry then has the kernel as its target. */
static bool is_interrupt(const struct branch *branch, const struct brt_insn *insn)
{
	unsigned int saved = branch__saved_type(branch);

	if (is_exception(branch) &&
	    (saved < PERF_BR_IRQ || !branch->entry.to || branch->to.binary->state >= BINARY_KERNEL))
		return true;
	return is_kernel(branch->to) && insn->type != PERF_BR_SYSCALL && saved == PERF_BR_UNKNOWN;
}

static void test_against_code(struct audit *audit, unsigned int index, struct branch *branch)
{
	const struct extent *code = place__code(branch->from);
	struct brt_insn insn = {};
	u64 skip;

	if (!code)
		return;
	skip = branch__decode(branch).from - branch->entry.from;
	audit->oddities[ODD_FUSED] += skip != 0;
	branch->from.offset += skip;
	branch->entry.from += skip;
	if (image__classify(branch->from.binary->image, code, branch->from.offset,
			    branch->entry.from, &insn))
		insn = (struct brt_insn){};
	if (is_interrupt(branch, &insn)) {
		audit->oddities[ODD_EXCEPTION]++;
		return;
	}

	audit->results[AUDIT_SOURCES].nr_tested++;
	if (!insn.branch) {
		audit__fault(audit, AUDIT_SOURCES, index, "the instruction there is no branch");
		return;
	}
	test_type(audit, index, branch, insn.type);
	test_target(audit, index, branch, &insn);
}

static void test_entry(struct audit *audit, unsigned int index, struct branch *branch)
{
	const char *reason = illegal_value(audit, branch);
	u64 filter = filter_of(audit);

	audit->results[AUDIT_VALUES].nr_tested++;
	if (reason)
		audit__fault(audit, AUDIT_VALUES, index, "%s", reason);

	if (!branch->entry.from || !branch->entry.to)
		audit->oddities[branch->entry.from || branch->entry.to ? ODD_LOST_ADDRESS :
									 ODD_EMPTY_ENTRY]++;
	if ((is_kernel(branch->from) || is_kernel(branch->to)) && (filter & LEVELS) &&
	    !(filter & PERF_SAMPLE_BRANCH_KERNEL))
		audit->oddities[ODD_KERNEL]++;
	if (!branch__was_taken(branch))
		audit->oddities[ODD_NOT_TAKEN]++;
	test_against_code(audit, index, branch);
}

static enum range_verdict judge(struct audit *audit, struct place first, struct place last)
{
	struct tally_item *item = tally__get(&audit->ranges, first, last, 0);

	if (!item->weight.hits++)
		item->note = range__judge(first, last);
	return item->note;
}

/* A handler returns into the vDSO, or to libc's two instructions that make the system call. */
static bool ends_signal_handler(const struct branch *branch)
{
	const struct image *image = branch->to.binary->image;
	const struct extent *code = place__code(branch->to);
	struct brt_insn first, second;

	if ((branch__saved_type(branch) ?: branch__decode(branch).type) != PERF_BR_RET)
		return false;
	if (!strcmp(branch->to.binary->path, VDSO_PATH))
		return branch->from.binary != branch->to.binary;
	return code && !image__classify(image, code, branch->to.offset, 0, &first) &&
	       !first.branch &&
	       !image__classify(image, code, branch->to.offset + first.len, 0, &second) &&
	       second.type == PERF_BR_SYSCALL;
}

static bool is_powerpc(const struct audit *audit)
{
	return cpu_family__of_machine(audit->session.recording.arch) == CPU_POWERPC;
}

/* On POWER, the kernel has the vDSO call the handler. */
static bool starts_signal_handler(const struct audit *audit, const struct branch *branch)
{
	return is_powerpc(audit) && !strcmp(branch->from.binary->path, VDSO_PATH);
}

/* POWER's buffer is not always cleared between processes. */
static bool is_stale(const struct audit *audit, const struct branch *branch)
{
	return is_powerpc(audit) && branch->from.binary->state == BINARY_UNMAPPED &&
	       (branch->entry.from || branch->to.binary->state == BINARY_UNMAPPED);
}

/* @older is entry @index. */
static void test_range(struct audit *audit, unsigned int index, const struct branch *older,
		       const struct branch *newer)
{
	bool in_kernel = is_kernel(newer->from);
	enum audit_test test = in_kernel ? AUDIT_KERNEL_RANGES : AUDIT_USER_RANGES;
	enum range_verdict verdict;

	if (!older->entry.to || is_kernel(older->to) != in_kernel)
		return;
	verdict = judge(audit, older->to, newer->from);
	if (range_verdict__is_possible(verdict)) {
		audit->results[test].nr_tested++;
	} else if (index == 1 && older->entry.from == newer->entry.from &&
		   older->entry.to == newer->entry.to) {
		audit->oddities[ODD_REPEATED]++;
	} else if (is_stale(audit, older) || is_stale(audit, newer)) {
		audit->oddities[ODD_STALE]++;
	} else {
		audit->saw_signal |=
			ends_signal_handler(older) || starts_signal_handler(audit, newer);
		audit->results[test].nr_tested++;
		audit__fault(
			audit, test, index,
			"the range from its target to the next source, %#llx, is impossible: %s; an entry is dropped, out of order or has a wrong target",
			newer->entry.from, range_verdict__reason(verdict));
	}
}

void audit__stack(struct audit *audit)
{
	const struct perfdata_sample *sample = &audit->session.sample;
	bool gapless = perfdata_event__is_gapless(sample->event);
	struct branch newer = {};
	unsigned int i;

	audit->oddities[ODD_EMPTY_STACK] += !sample->nr_entries;
	for (i = 0; i < sample->nr_entries; i++) {
		struct branch branch = session__branch(&audit->session, i);

		test_entry(audit, i, &branch);
		if (!branch__was_taken(&branch))
			continue;
		if (gapless && newer.entry.from)
			test_range(audit, i, &branch, &newer);
		newer = branch;
	}
}
