// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/binary/build_id_cache.h"
#include "tools/record/keeper.h"
#include "tools/record/kernel_maps.h"

/* The code of BPF programs and trampolines is in no module, and must not make us look each time. */
#define LOOK_PERIOD (200 * NSEC_PER_MSEC)

static void write_mapping(const struct kernel_maps *maps, const struct kernel_part *part)
{
	bool is_core = !part->module[0];
	char *path = is_core ? xstrdup(KERNEL_NAME) : running_kernel__module_path(part->module);
	struct perfdata_mmap map = { .start = part->start,
				     .len = part->size,
				     .pgoff = is_core ? part->start : 0 };

	writer__kernel_mmap(maps->writer, &map, path, is_core ? maps->kallsyms.start_name : "",
			    &part->id);
	free(path);
}

static void describe(struct kernel_maps *maps, const struct kernel_part *part)
{
	write_mapping(maps, part);
	array__push(&maps->parts, (struct described_part){ *part, false });
}

/* The newest description of an address holds. */
static struct described_part *find_part(const struct kernel_maps *maps, u64 address)
{
	size_t i = maps->parts.nr;

	if (address - maps->parts.at[0].part.start < maps->parts.at[0].part.size)
		return maps->parts.at;
	while (i--)
		if (address - maps->parts.at[i].part.start < maps->parts.at[i].part.size)
			return &maps->parts.at[i];
	return NULL;
}

static bool describe_new_modules(struct kernel_maps *maps)
{
	struct kernel_parts modules = running_kernel__modules();
	size_t nr_known = maps->parts.nr;

	array__for_each(module, &modules) {
		const struct described_part *known = find_part(maps, module->start);

		if (!known || strcmp(known->part.module, module->module) != 0 ||
		    known->part.start != module->start)
			describe(maps, module);
	}
	free(modules.at);
	maps->next_look = clock__now() + LOOK_PERIOD;
	return maps->parts.nr > nr_known;
}

void kernel_maps__begin(struct kernel_maps *maps, struct writer *writer)
{
	struct kernel_part core;

	*maps = (struct kernel_maps){ .writer = writer };
	kallsyms__load(&maps->kallsyms, "/proc/kallsyms");
	core = running_kernel__core(&maps->kallsyms);
	if (!core.start) {
		pr_warn("/proc/kallsyms hides the kernel's addresses, so its code will have no names; run this as root, or set kernel.kptr_restrict to 0");
		return;
	}
	describe(maps, &core);
	describe_new_modules(maps);
}

void kernel_maps__describe_again(struct kernel_maps *maps)
{
	array__for_each(described, &maps->parts)
		write_mapping(maps, &described->part);
}

static void see_address(struct kernel_maps *maps, u64 address)
{
	struct described_part *found = find_part(maps, address);

	if (!found && brt_is_kernel_address(address) && clock__now() >= maps->next_look) {
		maps->names_are_stale |= describe_new_modules(maps);
		found = find_part(maps, address);
	}
	if (found)
		found->was_sampled = true;
}

void kernel_maps__see(struct kernel_maps *maps, const struct perfdata_sample *sample)
{
	unsigned int i;

	if (!maps->parts.nr || !perfdata_misc__is_kernel(sample->misc))
		return;
	see_address(maps, sample->ip);
	for (i = 0; i < sample->nr_entries; i++)
		see_address(maps, perfdata_sample__entry(sample, i).to);
}

static int keep_part(const struct kernel_maps *maps, const struct kernel_part *part)
{
	struct build_id id = running_kernel__id(part->module);
	struct image *image;
	char *cache, *path;
	int err;

	/* The module may be gone. */
	if (!id.size || !build_id__equal(&id, &part->id))
		return 0;
	image = running_kernel__copy(part, &maps->kallsyms);
	cache = build_id_cache__dir(NULL);
	path = running_kernel__copy_path(cache, &id);
	err = image ? build_id_cache__write(image, path, 0600) : -ENOMEM;
	image__close(image);
	free(path);
	free(cache);
	return err;
}

void kernel_maps__keep_text(struct kernel_maps *maps)
{
	int err = 0;

	if (maps->names_are_stale) {
		kallsyms__exit(&maps->kallsyms);
		kallsyms__load(&maps->kallsyms, "/proc/kallsyms");
	}
	array__for_each(described, &maps->parts)
		if (described->was_sampled && keeper__is_on())
			err = err ?: keep_part(maps, &described->part);
	if (err)
		pr_warn("the kernel's text cannot be kept in the build-id cache: %s; set PERF_BUILDID_DIR to another folder",
			strerror(-err));
}
