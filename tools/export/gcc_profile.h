/* SPDX-License-Identifier: GPL-2.0 */
/* A binary's counts by place in the source, as GCC's AutoFDO looks them up. */
#ifndef BRTYPE_TOOLS_EXPORT_GCC_PROFILE_H
#define BRTYPE_TOOLS_EXPORT_GCC_PROFILE_H

#include "tools/base/string_table.h"
#include "tools/export/export.h"

/**
 * struct gcc_profile - a location is the line from the function's start << 16 | the discriminator
 * @gcc_version: of the compiler that will read it
 * @names: of functions, from the empty one on
 * @instances: functions and what was inlined into them. A key is from the location of the call to
 *	the name, and a function's hits are its entries.
 * @callees: sorted, as are the next two. The tag is an instance or CALL_TREE_ROOT, and a key is
 *	from an instance within that.
 * @places: the tag is the instance, and a key is from the location
 * @targets: of indirect calls; the same, and to the callee's name
 */
struct gcc_profile {
	unsigned int gcc_version;
	struct string_table names;
	struct call_tree instances;
	struct tally callees;
	struct tally places;
	struct tally targets;
};

void gcc_profile__init(struct gcc_profile *profile, const struct exporter *exporter,
		       unsigned int gcc_version);
void gcc_profile__exit(struct gcc_profile *profile);

#endif /* BRTYPE_TOOLS_EXPORT_GCC_PROFILE_H */
