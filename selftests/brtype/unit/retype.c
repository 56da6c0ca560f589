// SPDX-License-Identifier: GPL-2.0
/* What the recorder's typing of plain hardware stacks leaves of a sample's call chain. */
#include <fcntl.h>

#include "tools/base/ktap.h"
#include "tools/record/retype.h"

static u64 short_chains(const u64 *chain)
{
	struct retype *retype = retype__new(PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER);
	struct features features = { .name = "cycles", .argv = (char *[]){ NULL } };
	struct perf_branch_entry entry = { .from = 0x1000, .to = 0x2000 };
	struct sink sink = {};

	writer__begin(&sink.writer, open("/dev/null", O_WRONLY | O_CLOEXEC), true, &features);
	retype__hold(retype, &(struct perfdata_sample){ .chain = (const u8 *)chain,
							.chain_size = chain ? 2 : 0,
							.entries = (const u8 *)&entry,
							.nr_entries = 1 });
	retype__release(retype, ~0ULL, &sink);
	writer__finish(&sink.writer);
	return sink.samples == 1 ? sink.short_chains : ~0ULL;
}

int main(void)
{
	ktap_begin(2);
	ktap_result(short_chains(NULL) == 0, "a sample without a chain has no short chain");
	ktap_result(short_chains((u64[]){ PERF_CONTEXT_USER, 0x2000 }) == 1,
		    "a short chain counts");
	return ktap_end();
}
