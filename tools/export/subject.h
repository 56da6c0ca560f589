/* SPDX-License-Identifier: GPL-2.0 */
/* The one binary that an export is about. */
#ifndef BRTYPE_TOOLS_EXPORT_SUBJECT_H
#define BRTYPE_TOOLS_EXPORT_SUBJECT_H

#include "tools/export/export.h"

/* The entries whose source, and the samples whose tick, is in a binary */
struct activity {
	struct binary *binary;
	u64 nr_entries;
	u64 nr_samples;
};

DEFINE_ARRAY(activities, struct activity);

/* One for each binary, by its index, for the caller to free */
struct activities exporter__activities(const struct exporter *exporter);

/*
 * Return the binary that the user has named, or else the one with the most entries, which is then
 * announced. Return NULL after a message if there is none, if its file is of another build, or
 * if its file is not found and the caller @needs_file.
 */
struct binary *exporter__choose(const struct exporter *exporter, const struct activities *all,
				bool needs_file);

#endif /* BRTYPE_TOOLS_EXPORT_SUBJECT_H */
