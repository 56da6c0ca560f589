// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/thread.h"
#include "selftests/brtype/harness/work.h"
#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/base/ktap.h"

#define NANOSECONDS_AN_INSN 4
#define MODULE_MAP_INSNS    1500
#define MODULE_WALK_INSNS   100
#define MODULE_RANGE_PAGES  256

/* The rest of half a million is for the interrupt and the output. */
#define MAX_INSNS 480000

/* A timer interrupt may fall into a measurement, so one that is high is repeated. */
#define ATTEMPTS 3

struct cost {
	s64 counted;
	s64 charged;
};

struct work_case work_case;

static const struct brt_limits limits = { 255, 512, BRT_BLOCK_SIZE };
static const struct brt_filter all = { .types = 0xffff, .levels = 0xff, .save_type = true };
static struct brt_lookahead *lookahead;
static const struct brt_thread *thread;
static struct cost idle;
static u64 reader_insns;

static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	static u8 far_apart[256][2 << 20];
	u64 hash = (addr + 1) * 0x9e3779b97f4a7c15 >> 32;

	reader_insns += MODULE_MAP_INSNS;
	if (addr == WORK_CODE)
		return work_case.code;
	if (work_case.same_hash)
		return far_apart[thread->mem.nr_blocks];
	return (const u8 *)&work_case
		.data[hash % (ARRAY_SIZE(work_case.data) - BRT_BLOCK_SIZE / sizeof(u64))];
}

static bool allows(struct brt_reader *reader, u64 addr, u64 size, enum brt_access access)
{
	u64 pages = size / BRT_BLOCK_SIZE;

	reader_insns +=
		MODULE_MAP_INSNS + (pages > MODULE_RANGE_PAGES ? 0 : pages * MODULE_WALK_INSNS);
	return pages <= MODULE_RANGE_PAGES;
}

static const void *vector_state(struct brt_reader *reader)
{
	return work_case.vectors;
}

static bool is_guarded(struct brt_reader *reader, u64 addr)
{
	reader_insns += 3 * MODULE_WALK_INSNS;
	return false;
}

static struct cost measure(const struct brt_request *request, bool with_chain)
{
	static struct brt_reader reader = { map, vector_state, allows, is_guarded };
	static struct perf_branch_entry entries[BRTYPE_DEPTH_DEFAULT];
	static struct brt_chain chain;
	struct brt_stack stack = { entries };
	u64 start;

	reader_insns = 0;
	brt_lookahead_forget_code(lookahead);
	start = clock__now();
	if (with_chain)
		brt_lookahead_run_with_chain(lookahead, work_case.regs, &reader, request, &stack,
					     &chain, BRT_MAX_FRAMES);
	else
		brt_lookahead_run(lookahead, work_case.regs, &reader, request, &stack);
	return (struct cost){ (clock__now() - start) / NANOSECONDS_AN_INSN + reader_insns,
			      (s64)request->work - thread->budget };
}

static struct cost measure_turns(unsigned int turns)
{
	return measure(&(struct brt_request){ all, turns, brt_usual_work(turns) }, false);
}

static void empty_workspace(void)
{
	static u8 *storage;
	size_t size = brt_lookahead_size(&work_case.cpu, &limits);

	if (!storage)
		storage = xalign(BRT_WORKSPACE_ALIGN, size);
	memset(storage, 0, size - brt_memory_size(&limits));
	lookahead = brt_lookahead_init(storage, &work_case.cpu, &limits);
	thread = brt_lookahead_thread(lookahead);
}

bool work__init(void)
{
	struct cost last = {};

	empty_workspace();
	for (int i = 0; i < 2 * ATTEMPTS; i++, last = idle) {
		idle = measure_turns(0);
		if (idle.counted == last.counted)
			return true;
	}
	return false;
}

/* The instruction that ends a stack, and those after it, are decoded for nothing. */
#define LAST_INSNS 2500

/* The first turn, which decodes, the second, which links, and two more */
static unsigned int percent_once(void)
{
	static const unsigned int turns[] = { 1, 2, 4 };
	struct cost last = idle;
	s64 worst = 0;

	for (size_t i = 0; i < ARRAY_SIZE(turns); i++) {
		struct cost cost = measure_turns(turns[i]);
		s64 charged = cost.charged - last.charged + (thread->room ? LAST_INSNS : 0);

		worst = max(worst, (cost.counted - last.counted) * 100 / charged);
		if (thread->room)
			break;
		last = cost;
	}
	return worst;
}

unsigned int work__percent(void)
{
	unsigned int percent = percent_once();

	for (int i = 1; i < ATTEMPTS && percent > 100; i++) {
		empty_workspace();
		percent = min(percent, percent_once());
	}
	return percent;
}

void work__check_whole(const char *name)
{
	/* The code makes one direct call at most, so the stack does not fill. */
	struct brt_request request = { all, BRTYPE_DEPTH_DEFAULT,
				       brt_usual_work(BRTYPE_DEPTH_DEFAULT) };
	s64 insns[2] = { 0, 0 };

	request.filter.types = BIT(PERF_BR_CALL);
	for (int with_chain = 0; with_chain < 2; with_chain++) {
		for (int i = 0; i < ATTEMPTS; i++) {
			s64 counted;

			empty_workspace();
			counted = measure(&request, with_chain).counted;
			insns[with_chain] = i ? min(insns[with_chain], counted) : counted;
		}
	}
	ktap_diag("%lld instructions, and %lld with a call chain", insns[0], insns[1]);
	/* A case that ends early shows nothing. */
	ktap_result(insns[0] > MAX_INSNS / 8 && max(insns[0], insns[1]) < MAX_INSNS, "%s", name);
}
