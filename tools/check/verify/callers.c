// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwfl.h>
#include <string.h>

#include "tools/check/verify/callers.h"

/* Above these, arm64 may sign a return address. */
#define ADDRESS_BITS GENMASK_ULL(47, 0)

/* Innermost first, from the ip on */
struct frames {
	unsigned int nr;
	u64 at[BRT_MAX_FRAMES];
};

static bool is_same_address(u64 a, u64 b)
{
	return !((a ^ b) & ADDRESS_BITS);
}

static struct trace_regs *regs_of(const struct callers *callers)
{
	return callers->stepper->thread->hold->stopper.regs;
}

static u64 read_register(const struct callers *callers, const char *on_x86, const char *on_arm64)
{
	const char *const *names = callers->stepper->tracer->cpu->gpr_names;
	unsigned int i = 0;

	while (strcmp(names[i], on_x86) && strcmp(names[i], on_arm64))
		i++;
	return regs_of(callers)->user->gpr[i];
}

void callers__begin(struct callers *callers, struct stepper *stepper)
{
	callers->stepper = stepper;
	callers->open.nr = 0;
	callers->has_just_called = false;
}

int callers__step(struct callers *callers, const struct brt_insn *insn, u64 from)
{
	struct open_call *open = callers->open.at;
	u64 sp;
	int err;

	callers->has_just_called = insn->type == PERF_BR_CALL || insn->type == PERF_BR_IND_CALL;
	if (!insn->branch || (insn->direct && !callers->has_just_called))
		return 0;
	err = callers->stepper->tracer->cpu->load(regs_of(callers));
	if (err)
		return err;
	sp = read_register(callers, "rsp", "sp");

	/* A call ends with its return, or when something like longjmp() gives up its stack. */
	if (insn->type == PERF_BR_RET && callers->open.nr &&
	    open[callers->open.nr - 1].return_address == callers->stepper->ip)
		callers->open.nr--;
	while (callers->open.nr && open[callers->open.nr - 1].sp < sp)
		callers->open.nr--;
	if (callers->has_just_called)
		array__push(&callers->open, (struct open_call){ from + insn->len, sp });
	return 0;
}

static void follow_frame_pointers(const struct callers *callers, struct frames *frames)
{
	u64 fp = read_register(callers, "rbp", "x29"), floor = read_register(callers, "rsp", "sp");
	struct {
		u64 fp;
		u64 return_address;
	} record;

	*frames = (struct frames){ 1, { callers->stepper->ip } };
	while (frames->nr < BRT_MAX_FRAMES && fp >= floor && !(fp % sizeof(u64)) &&
	       !proc__read_memory(callers->stepper->thread->tid, fp, &record, sizeof(record)) &&
	       record.return_address) {
		frames->at[frames->nr++] = record.return_address;
		floor = fp + sizeof(record);
		fp = record.fp;
	}
}

static int take_frame(Dwfl_Frame *frame, void *arg)
{
	struct frames *frames = arg;
	Dwarf_Addr pc;

	if (frames->nr == BRT_MAX_FRAMES || !dwfl_frame_pc(frame, &pc, NULL))
		return DWARF_CB_ABORT;
	frames->at[frames->nr++] = pc;
	return DWARF_CB_OK;
}

/* The tables are in the mapped files. libdw's own search would ask a debuginfod server. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

static void follow_unwind_tables(pid_t tid, struct frames *frames)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_linux_proc_find_elf,
						  .find_debuginfo = find_no_debug_file };
	Dwfl *dwfl = dwfl_begin(&callbacks);

	if (!dwfl)
		out_of_memory();
	frames->nr = 0;
	if (!dwfl_linux_proc_report(dwfl, tid) && !dwfl_report_end(dwfl, NULL, NULL) &&
	    !dwfl_linux_proc_attach(dwfl, tid, true))
		dwfl_getthread_frames(dwfl, tid, take_frame, frames);
	dwfl_end(dwfl);
}

/*
 * Each frame must be the next open call, the next that the frame pointers give, or both. Return the
 * number of those that are, and in @nr_followed how many the frame pointers account for.
 */
static unsigned int count_true_frames(const struct callers *callers, const struct frames *computed,
				      const struct frames *linked, unsigned int *nr_followed)
{
	size_t nr_open = callers->open.nr;
	unsigned int i;

	*nr_followed = 0;
	for (i = 0; i < computed->nr; i++) {
		bool is_new_call = i == 1 && callers->has_just_called;
		bool is_open = i && nr_open &&
			       computed->at[i] == callers->open.at[nr_open - 1].return_address;
		bool is_linked = !is_new_call && *nr_followed < linked->nr &&
				 is_same_address(computed->at[i], linked->at[*nr_followed]);

		if (!is_open && !is_linked)
			break;
		nr_open -= is_open;
		*nr_followed += is_linked;
	}
	return i;
}

enum chain_verdict callers__judge(struct callers *callers, const struct brt_chain *chain,
				  unsigned int *frame)
{
	struct frames computed = { chain->nr - 1 }, real;
	unsigned int i, nr_followed;

	if (callers->stepper->tracer->cpu->load(regs_of(callers)))
		return CHAIN_NOT_COMPARED;
	memcpy(computed.at, chain->ips + 1, computed.nr * sizeof(u64));

	follow_frame_pointers(callers, &real);
	*frame = count_true_frames(callers, &computed, &real, &nr_followed);
	if (*frame < computed.nr || *frame < 1U + callers->has_just_called)
		return CHAIN_WRONG;
	/* Past the last true frame, a register that is no frame pointer leads to any data. */
	if (computed.nr < BRT_MAX_FRAMES && nr_followed < real.nr &&
	    snapshot__vma(callers->stepper->tracer->sampler.snapshot,
			  real.at[nr_followed] & ADDRESS_BITS, BRT_EXEC))
		return CHAIN_CUT_SHORT;

	follow_unwind_tables(callers->stepper->thread->tid, &real);
	if (real.nr < 2 || computed.nr < 2)
		return CHAIN_HAS_GAP;
	for (i = 0; i < min(computed.nr, real.nr); i++)
		if (!is_same_address(computed.at[i], real.at[i]))
			return CHAIN_HAS_GAP;
	return CHAIN_CONFIRMED;
}
