// SPDX-License-Identifier: GPL-2.0
#include "lib/lookahead.h"
#include "tools/base/message.h"
#include "tools/record/retype.h"
#include "tools/session/branch.h"

struct held_sample {
	struct perfdata_sample sample;
	struct brt_chain chain;
	struct perf_branch_entry entries[BRTYPE_DEPTH_MAX];
};

struct retype {
	struct brt_filter filter;
	struct binaries binaries;
	struct timeline timeline;
	struct mapped_file *files;
	u64 nr_changes;
	u64 newest;
	bool gave_up;
	ARRAY_OF(struct held_sample) held;
};

struct retype *retype__new(u64 request)
{
	struct retype *retype = xcalloc(1, sizeof(*retype));

	brt_filter_init(&retype->filter, request,
			PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL);
	binaries__init(&retype->binaries, (struct search_paths){});
	return retype;
}

static void add_change(struct retype *retype, struct change *change, u64 time)
{
	change->mapping.since = (struct moment){ time, ++retype->nr_changes };
	if (retype->gave_up || !timeline__add(&retype->timeline, change))
		return;
	pr_warn("there are more than %d mappings, forks and execs; later entries get no type",
		TIMELINE_MAX_CHANGES);
	retype->gave_up = true;
}

static struct mapped_file *get_file(struct retype *retype, const struct code_mapping *code)
{
	struct binary *binary = binaries__get(&retype->binaries, code->path,
					      code->id.size ? &code->id : NULL, false);
	struct mapped_file *file;

	HASH_FIND_PTR(retype->files, &binary, file);
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->binary = binary;
		HASH_ADD_PTR(retype->files, binary, file);
	}
	return file;
}

void retype__map(struct retype *retype, const struct code_mapping *code, struct writer_id id)
{
	struct change change = {
		.kind = CHANGE_MAP,
		.pid = id.pid,
		.mapping = {
			.start = code->vma.start,
			.end = code->vma.end,
			.bias = code->vma.start - (code->path[0] == '[' ? 0 : code->vma.offset),
			.file = get_file(retype, code),
		},
	};

	add_change(retype, &change, id.time);
}

void retype__fork(struct retype *retype, u32 pid, u32 parent, u64 time)
{
	if (pid != parent)
		add_change(retype,
			   &(struct change){ .kind = CHANGE_FORK, .pid = pid, .parent = parent },
			   time);
}

void retype__exec(struct retype *retype, u32 pid, u64 time)
{
	add_change(retype, &(struct change){ .kind = CHANGE_EXEC, .pid = pid }, time);
}

void retype__hold(struct retype *retype, const struct perfdata_sample *sample)
{
	struct held_sample held = { .sample = *sample };

	held.sample.nr_entries = min(sample->nr_entries, ARRAY_SIZE(held.entries));
	memcpy(held.entries, sample->entries, held.sample.nr_entries * PERFDATA_ENTRY_SIZE);
	held.sample.chain_size = min(sample->chain_size, ARRAY_SIZE(held.chain.ips));
	if (sample->chain)
		memcpy(held.chain.ips, sample->chain, held.sample.chain_size * sizeof(u64));
	array__push(&retype->held, held);
	retype->newest = max(retype->newest, sample->time);
}

u64 retype__newest(const struct retype *retype)
{
	return retype->newest;
}

static void decode(struct brt_entry *entry, void *branch)
{
	*entry = branch__decode(branch);
}

static struct place locate(const struct retype *retype, const struct address_space *space,
			   u64 address)
{
	const struct mapping *mapping = address_space__find(space, address);

	if (mapping)
		return (struct place){ mapping->file->binary, address - mapping->bias };
	return (struct place){ brt_is_kernel_address(address) ? retype->binaries.kernel :
								retype->binaries.unmapped,
			       address };
}

static void pass_on(struct retype *retype, struct held_sample *held, struct sink *sink)
{
	struct moment now = { held->sample.time, ~0ULL };
	struct address_space space = {};
	unsigned int i, kept = 0;

	if (!retype->gave_up)
		space = timeline__space(&retype->timeline, held->sample.pid, now);
	for (i = 0; i < held->sample.nr_entries; i++) {
		struct perf_branch_entry entry = held->entries[i];
		struct branch branch = { perfdata_entry__from_native(&entry),
					 locate(retype, &space, entry.from),
					 locate(retype, &space, entry.to) };

		held->entries[kept] = entry;
		kept += brt_entry_retype(&held->entries[kept], &retype->filter, decode, &branch);
	}
	held->sample.nr_entries = kept;
	if (held->sample.chain)
		held->sample.chain = (const u8 *)held->chain.ips;
	held->sample.entries = (const u8 *)held->entries;
	sink__sample(sink, &held->sample, 0);
}

void retype__release(struct retype *retype, u64 time, struct sink *sink)
{
	size_t kept = 0;

	timeline__settle(&retype->timeline, time);
	array__for_each(held, &retype->held) {
		if (held->sample.time <= time)
			pass_on(retype, held, sink);
		else
			retype->held.at[kept++] = *held;
	}
	retype->held.nr = kept;
}
