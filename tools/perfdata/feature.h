/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording says about itself, in a file's feature sections or in a pipe's records. */
#ifndef BRTYPE_TOOLS_PERFDATA_FEATURE_H
#define BRTYPE_TOOLS_PERFDATA_FEATURE_H

#include "tools/perfdata/recording.h"

#define PERFDATA_TOO_MANY_EVENTS \
	"there are more than 65535 events or 16777216 event ids; record fewer events"

/* Return NULL for a feature that brtype has no use for. */
const char *perfdata_feature__name(u64 feature);

/* Take in one feature. Return 0, or -EBADMSG if it is damaged. */
int perfdata_feature__read(struct perfdata_recording *recording, u64 feature,
			   struct parser *parser);
void perfdata_feature__forget_all(struct perfdata_recording *recording);

/*
 * Take in the body of a record of perf's own, if it describes the recording.
 * Return 0, -EBADMSG if it is damaged, or -E2BIG for too many events.
 */
int perfdata_feature__read_record(struct perfdata_recording *recording, u32 type, u16 misc,
				  struct parser *body);

/* Apply perfdata_attr__save_types() to the attrs in the feature that describes the events. */
void perfdata_feature__save_types(u8 *event_desc, size_t size, bool big_endian);

/* Return the build-id that the recording lists for @path, or NULL. */
const struct build_id *perfdata_feature__build_id(const struct perfdata_recording *recording,
						  const char *path);

#endif /* BRTYPE_TOOLS_PERFDATA_FEATURE_H */
