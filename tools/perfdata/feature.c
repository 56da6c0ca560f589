// SPDX-License-Identifier: GPL-2.0
#include "tools/base/hash.h"
#include "tools/base/message.h"
#include "tools/perfdata/feature.h"
#include "tools/perfdata/record.h"

struct perfdata_listed_id {
	struct build_id id;
	UT_hash_handle hh;
	char path[];
};

/* One event in PERFDATA_FEATURE_EVENT_DESC */
struct event_desc {
	const u8 *attr;
	const u8 *name;
	u32 name_size;
	u64 first_id;
};

const char *perfdata_feature__name(u64 feature)
{
	switch (feature) {
	case PERFDATA_FEATURE_BUILD_ID:
		return "build-ids";
	case PERFDATA_FEATURE_ARCH:
		return "CPU's name";
	case PERFDATA_FEATURE_EVENT_DESC:
		return "events' names";
	default:
		return NULL;
	}
}

const struct build_id *perfdata_feature__build_id(const struct perfdata_recording *recording,
						  const char *path)
{
	struct perfdata_listed_id *listed;

	HASH_FIND_STR(recording->build_ids, path, listed);
	return listed ? &listed->id : NULL;
}

static void list_build_id(struct perfdata_recording *recording, const char *path,
			  const struct build_id *id)
{
	const struct build_id *known = perfdata_feature__build_id(recording, path);
	struct perfdata_listed_id *listed;

	if (known) {
		if (!build_id__equal(known, id))
			pr_warn("%s lists two build-ids for %s, and the first is used throughout; record with --buildid-mmap to tell them apart",
				recording->name, path);
		return;
	}
	listed = xcalloc(1, sizeof(*listed) + strlen(path) + 1);
	listed->id = *id;
	memcpy(listed->path, path, strlen(path));
	HASH_ADD_STR(recording->build_ids, path, listed);
}

static int read_build_id(struct perfdata_recording *recording, u16 misc, struct parser *body)
{
	const u8 *raw = body->at - sizeof(struct perf_event_header);
	size_t size = PERFDATA_BUILD_ID_SIZE;
	struct build_id id;
	char *path;

	if (!parser__bytes(body,
			   sizeof(struct perfdata_build_id) - sizeof(struct perf_event_header)))
		return -EBADMSG;
	if (misc & PERFDATA_MISC_BUILD_ID_SIZE)
		size = raw[offsetof(struct perfdata_build_id, size)];
	build_id__init(&id, raw + offsetof(struct perfdata_build_id, id), size);
	if (perfdata_misc__is_guest(misc) || build_id__equal(&id, &(struct build_id){}))
		return 0;

	path = xasprintf("%.*s", (int)body->left, body->at);
	list_build_id(recording, path, &id);
	free(path);
	return 0;
}

static int read_build_ids(struct perfdata_recording *recording, struct parser *parser)
{
	struct perfdata_record record;

	while (perfdata_record__take(&record, parser)) {
		struct parser body = perfdata_record__body(&record);

		if (read_build_id(recording, record.misc, &body))
			return -EBADMSG;
	}
	return parser->overrun || parser->left >= sizeof(struct perf_event_header) ? -EBADMSG : 0;
}

static int read_arch(struct perfdata_recording *recording, struct parser *parser)
{
	u32 size = parser__u32(parser);
	const u8 *name = parser__bytes(parser, size);

	if (parser->overrun)
		return -EBADMSG;
	free(recording->arch);
	recording->arch = xasprintf("%.*s", (int)size, name);
	return 0;
}

static bool next_event_desc(struct parser *parser, u32 attr_size, struct event_desc *desc)
{
	const u8 *ids;
	u32 nr_ids;

	desc->attr = parser__bytes(parser, attr_size);
	nr_ids = parser__u32(parser);
	desc->name_size = parser__u32(parser);
	desc->name = parser__bytes(parser, desc->name_size);
	ids = parser__array(parser, nr_ids, sizeof(u64));
	desc->first_id = ids && nr_ids ? load64(ids, parser->big_endian) : 0;
	return !parser->overrun;
}

static int read_event_names(struct perfdata_recording *recording, struct parser *parser)
{
	const struct perfdata_events *events = &recording->events;
	u32 i, count = parser__u32(parser), attr_size = parser__u32(parser);
	struct event_desc desc;

	for (i = 0; i < count && next_event_desc(parser, attr_size, &desc); i++) {
		struct perfdata_event *event = perfdata_events__find(events, desc.first_id);

		if (!event && count == events->nr)
			event = events->all[i];
		if (event)
			perfdata_event__rename(event, desc.name, desc.name_size);
	}
	return parser->overrun ? -EBADMSG : 0;
}

void perfdata_feature__save_types(u8 *event_desc, size_t size, bool big_endian)
{
	struct parser parser = { event_desc, size, big_endian, false };
	u32 count = parser__u32(&parser), attr_size = parser__u32(&parser);
	struct event_desc desc;

	while (count-- && next_event_desc(&parser, attr_size, &desc))
		perfdata_attr__save_types(event_desc + (desc.attr - event_desc), attr_size,
					  big_endian);
}

int perfdata_feature__read(struct perfdata_recording *recording, u64 feature, struct parser *parser)
{
	if (!parser->left)
		return 0;

	switch (feature) {
	case PERFDATA_FEATURE_BUILD_ID:
		return read_build_ids(recording, parser);
	case PERFDATA_FEATURE_ARCH:
		return read_arch(recording, parser);
	case PERFDATA_FEATURE_EVENT_DESC:
		return read_event_names(recording, parser);
	default:
		return 0;
	}
}

void perfdata_feature__forget_all(struct perfdata_recording *recording)
{
	free(recording->arch);
	HASH_DESTROY(recording->build_ids, free);
}

static int read_attr(struct perfdata_recording *recording, struct parser *body)
{
	const u8 *attr;
	u32 size;

	if (body->left < PERF_ATTR_SIZE_VER0)
		return -EBADMSG;
	size = perfdata_attr__size(body->at, body->big_endian);
	attr = parser__bytes(body, size);
	if (!attr || size < PERF_ATTR_SIZE_VER0)
		return -EBADMSG;
	return perfdata_events__add(&recording->events, attr, size, body);
}

static void read_event_update(struct perfdata_recording *recording, struct parser *body)
{
	u64 kind = parser__u64(body);
	struct perfdata_event *event = perfdata_events__find(&recording->events, parser__u64(body));

	if (event && kind == PERFDATA_EVENT_UPDATE_NAME)
		perfdata_event__rename(event, body->at, body->left);
}

int perfdata_feature__read_record(struct perfdata_recording *recording, u32 type, u16 misc,
				  struct parser *body)
{
	switch (type) {
	case PERFDATA_RECORD_ATTR:
		return recording->pipe_format ? read_attr(recording, body) : 0;
	case PERFDATA_RECORD_BUILD_ID:
		return read_build_id(recording, misc, body);
	case PERFDATA_RECORD_FEATURE:
		return perfdata_feature__read(recording, parser__u64(body), body);
	case PERFDATA_RECORD_EVENT_UPDATE:
		read_event_update(recording, body);
		return 0;
	default:
		return 0;
	}
}
