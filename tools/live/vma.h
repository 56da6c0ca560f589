/* SPDX-License-Identifier: GPL-2.0 */
/* One mapping of a process, as /proc/PID/maps has it. */
#ifndef BRTYPE_TOOLS_LIVE_VMA_H
#define BRTYPE_TOOLS_LIVE_VMA_H

#include "lib/reader.h"

struct vma {
	u64 start;
	u64 end;
	u64 offset;
	u64 inode;
	u32 major;
	u32 minor;
	u8 access; /* enum brt_access bits */
	bool shared;
};

/* Take a line that ends in a null byte. Return where its name begins, or NULL for a bad line. */
const char *vma__parse(struct vma *vma, const char *line);

/* Whether a mapping of this name holds the vDSO's clock data, which a reader's map() refuses. */
bool vma__is_clock_data(const char *name);

#endif /* BRTYPE_TOOLS_LIVE_VMA_H */
