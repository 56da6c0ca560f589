/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a recording where the kernel and its modules are, and keeping the text that ran. */
#ifndef BRTYPE_TOOLS_RECORD_KERNEL_MAPS_H
#define BRTYPE_TOOLS_RECORD_KERNEL_MAPS_H

#include "tools/binary/running_kernel.h"
#include "tools/perfdata/write.h"

struct described_part {
	struct kernel_part part;
	bool was_sampled;
};

/* The kernel comes first among the @parts. */
struct kernel_maps {
	struct writer *writer;
	struct kallsyms kallsyms;
	ARRAY_OF(struct described_part) parts;
	bool names_are_stale;
	u64 next_look;
};

/* Write the mappings. It warns if the addresses are hidden. */
void kernel_maps__begin(struct kernel_maps *maps, struct writer *writer);

/* At the start of a new file */
void kernel_maps__describe_again(struct kernel_maps *maps);

/* Call this before the sample is written. A module that was loaded since is described too. */
void kernel_maps__see(struct kernel_maps *maps, const struct perfdata_sample *sample);

/* Put the text of what was sampled in the build-id cache. */
void kernel_maps__keep_text(struct kernel_maps *maps);

#endif /* BRTYPE_TOOLS_RECORD_KERNEL_MAPS_H */
