// SPDX-License-Identifier: GPL-2.0
#include "lib/filter.h"
#include "tools/check/file/stack.h"
#include "tools/session/range.h"

#define LEVELS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV)

static u64 filter_of(const struct file_check *check)
{
	return check->session.sample.event->branch_sample_type;
}

static bool is_kernel(struct place place)
{
	return place.binary->kernel;
}

static bool is_user(struct place place)
{
	return !is_kernel(place) && place.binary->state != BINARY_UNMAPPED;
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

static const char *illegal_value(const struct file_check *check, const struct branch *branch)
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
	    !(filter_of(check) & (PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX)))
		return "wrong type: NO_TX, without a filter on transactions";
	if (!filter_allows(filter_of(check), type))
		return "wrong type: the event's filter leaves it out";
	if (type == PERF_BR_IRQ && is_user(branch->to))
		return "wrong type: an interrupt cannot go to user code";
	return NULL;
}

/* Kernels before Linux 6.1 passed on the CPU's own numbers if types were not asked for. */
static bool is_raw_lbr_type(const struct file_check *check, const struct branch *branch,
			    unsigned int type)
{
	static const u8 raw_types[] = { PERF_BR_COND,	  PERF_BR_IND,	PERF_BR_UNCOND,
					PERF_BR_IND_CALL, PERF_BR_CALL, PERF_BR_RET };
	unsigned int saved = branch__saved_type(branch);

	return !(filter_of(check) & PERF_SAMPLE_BRANCH_TYPE_SAVE) &&
	       branch->from.binary->image->cpu->family == CPU_X86 &&
	       saved < ARRAY_SIZE(raw_types) && raw_types[saved] == type;
}

static void test_type(struct file_check *check, unsigned int index, const struct branch *branch,
		      unsigned int type)
{
	unsigned int saved = branch__saved_type(branch);

	if (saved == PERF_BR_UNKNOWN) {
		if (type != PERF_BR_UNKNOWN && (filter_of(check) & PERF_SAMPLE_BRANCH_TYPE_SAVE))
			check->oddities[ODD_UNTYPED]++;
		return;
	}
	check->results[TEST_TYPES].nr_tested++;
	if (saved == type || saved == PERF_BR_NO_TX)
		return;
	if (is_raw_lbr_type(check, branch, type))
		check->oddities[ODD_RAW_TYPE]++;
	else
		file_check__fault(check, TEST_TYPES, index,
				  "wrong type: it says %s, and the code %s",
				  branch_type__name(saved), branch_type__name(type));
}

static void test_target(struct file_check *check, unsigned int index, const struct branch *branch,
			const struct brt_insn *insn)
{
	if (!branch->entry.to || !branch__was_taken(branch))
		return;
	check->results[TEST_TARGETS].nr_tested++;
	if (insn->direct && insn->target != branch->entry.to)
		file_check__fault(check, TEST_TARGETS, index,
				  "wrong target: the branch goes to %#llx", insn->target);
}

/* An interrupt strikes at any instruction, and the entry then has the kernel as its target. */
static bool is_interrupt(const struct branch *branch, const struct brt_insn *insn)
{
	unsigned int saved = branch__saved_type(branch);

	if (is_exception(branch) &&
	    (saved < PERF_BR_IRQ || !branch->entry.to || !is_user(branch->to)))
		return true;
	if (!is_kernel(branch->to) || saved != PERF_BR_UNKNOWN)
		return false;
	if (!is_kernel(branch->from))
		return insn->type != PERF_BR_SYSCALL;
	return !branch->from.binary->text.may_differ &&
	       (!insn->branch || (insn->direct && insn->target != branch->entry.to));
}

static bool fits(const struct branch *branch, const struct brt_insn *insn)
{
	unsigned int saved = branch__saved_type(branch);

	return insn->branch && (saved == PERF_BR_UNKNOWN || saved == insn->type) &&
	       (!insn->direct || insn->target == branch->entry.to);
}

/*
 * The kernel rewrites jumps, calls and returns, most as it boots and some at any time. It leaves
 * the conditional branches within its functions alone. A JIT compiler may rewrite anything.
 * Return whether the entry is dealt with.
 */
static bool test_patch_site(struct file_check *check, unsigned int index,
			    const struct branch *branch, const struct brt_insn *insn)
{
	const struct binary *binary = branch->from.binary;

	if (!(binary->kernel || binary->is_jit) ||
	    (!binary->is_jit && insn->conditional && branch->to.binary == binary &&
	     (!binary->text.may_differ ||
	      place__symbol(branch->from) == place__symbol(branch->to))))
		return false;
	check->results[TEST_PATCH_SITES].nr_tested += !binary->text.may_differ;
	if (fits(branch, insn))
		return false;
	if (binary->text.may_differ)
		check->oddities[ODD_UNPATCHED_FILE]++;
	else
		file_check__fault(check, TEST_PATCH_SITES, index,
				  "the kernel's text has no such branch there");
	return true;
}

static void test_against_code(struct file_check *check, unsigned int index, struct branch *branch)
{
	const struct extent *code = place__code(branch->from);
	struct brt_insn insn = {};
	u64 skip;

	if (!code)
		return;
	skip = branch__decode(branch).from - branch->entry.from;
	check->oddities[ODD_FUSED] += skip != 0;
	branch->from.offset += skip;
	branch->entry.from += skip;
	if (image__classify(branch->from.binary->image, code, branch->from.offset,
			    branch->entry.from, &insn))
		insn = (struct brt_insn){};
	if (is_interrupt(branch, &insn)) {
		check->oddities[ODD_EXCEPTION]++;
		return;
	}

	if (test_patch_site(check, index, branch, &insn))
		return;

	check->results[TEST_SOURCES].nr_tested++;
	if (!insn.branch) {
		file_check__fault(check, TEST_SOURCES, index, "the instruction there is no branch");
		return;
	}
	test_type(check, index, branch, insn.type);
	test_target(check, index, branch, &insn);
}

static void test_entry(struct file_check *check, unsigned int index, struct branch *branch)
{
	const char *reason = illegal_value(check, branch);
	u64 filter = filter_of(check);

	check->results[TEST_VALUES].nr_tested++;
	if (reason)
		file_check__fault(check, TEST_VALUES, index, "%s", reason);

	if (!branch->entry.from || !branch->entry.to)
		check->oddities[branch->entry.from || branch->entry.to ? ODD_LOST_ADDRESS :
									 ODD_EMPTY_ENTRY]++;
	if ((is_kernel(branch->from) || is_kernel(branch->to)) && (filter & LEVELS) &&
	    !(filter & PERF_SAMPLE_BRANCH_KERNEL))
		check->oddities[ODD_KERNEL]++;
	if (!branch__was_taken(branch))
		check->oddities[ODD_NOT_TAKEN]++;
	test_against_code(check, index, branch);
}

static enum range_verdict judge(struct file_check *check, struct place first, struct place last)
{
	struct tally_item *item = tally__get(&check->ranges, first, last, 0);

	if (!item->weight.hits++)
		item->note = range__judge(first, last);
	return item->note;
}

/* A handler returns into the vDSO, or to libc's two instructions that make the system call. */
static bool ends_signal_handler(const struct branch *branch)
{
	struct brt_insn first, second;

	if ((branch__saved_type(branch) ?: branch__decode(branch).type) != PERF_BR_RET)
		return false;
	if (!strcmp(branch->to.binary->path, VDSO_PATH))
		return branch->from.binary != branch->to.binary;
	return place__classify(branch->to, &first) && !first.branch &&
	       place__classify((struct place){ branch->to.binary, branch->to.offset + first.len },
			       &second) &&
	       second.type == PERF_BR_SYSCALL;
}

static bool is_powerpc(const struct file_check *check)
{
	return cpu_family__of_machine(check->session.recording.arch) == CPU_POWERPC;
}

/* On POWER, the kernel has the vDSO call the handler. */
static bool starts_signal_handler(const struct file_check *check, const struct branch *branch)
{
	return is_powerpc(check) && !strcmp(branch->from.binary->path, VDSO_PATH);
}

/* POWER's buffer is not always cleared between processes. */
static bool is_stale(const struct file_check *check, const struct branch *branch)
{
	return is_powerpc(check) && branch->from.binary->state == BINARY_UNMAPPED &&
	       (branch->entry.from || branch->to.binary->state == BINARY_UNMAPPED);
}

/* @older is entry @index. */
static void test_range(struct file_check *check, unsigned int index, const struct branch *older,
		       const struct branch *newer)
{
	bool in_kernel = is_kernel(newer->from);
	enum file_test test = in_kernel ? TEST_KERNEL_RANGES : TEST_USER_RANGES;
	enum range_verdict verdict;

	if (!older->entry.to || is_kernel(older->to) != in_kernel)
		return;
	verdict = judge(check, older->to, newer->from);
	if (range_verdict__is_possible(verdict)) {
		check->results[test].nr_tested++;
	} else if (index == 1 && older->entry.from == newer->entry.from &&
		   older->entry.to == newer->entry.to) {
		check->oddities[ODD_REPEATED]++;
	} else if (is_stale(check, older) || is_stale(check, newer)) {
		check->oddities[ODD_STALE]++;
	} else {
		check->saw_signal |=
			ends_signal_handler(older) || starts_signal_handler(check, newer);
		check->results[test].nr_tested++;
		file_check__fault(
			check, test, index,
			"the range from its target to the next source, %#llx, is impossible: %s; an entry is dropped, out of order or has a wrong target",
			newer->entry.from, range_verdict__reason(verdict));
	}
}

void file_check__stack(struct file_check *check)
{
	const struct perfdata_sample *sample = &check->session.sample;
	bool gapless = perfdata_event__is_gapless(sample->event);
	struct branch newer = {};
	unsigned int i;

	check->oddities[ODD_EMPTY_STACK] += !sample->nr_entries;
	for (i = 0; i < sample->nr_entries; i++) {
		struct branch branch = session__branch(&check->session, i);

		test_entry(check, i, &branch);
		if (!branch__was_taken(&branch))
			continue;
		if (gapless && newer.entry.from)
			test_range(check, i, &branch, &newer);
		newer = branch;
	}
}
