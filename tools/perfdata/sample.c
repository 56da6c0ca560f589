// SPDX-License-Identifier: GPL-2.0
#include "tools/perfdata/sample.h"

/* The fields that a sample may have before its id, and a sample_id after its id or its time */
#define BEFORE_ID  (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID   (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define AFTER_TIME (PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

/* The two ways in which a stack can differ from what its event's attr says */
enum stack_quirk {
	QUIRK_NO_HW_INDEX = 1, /* the PMU gave no stack at all */
	QUIRK_COUNTERS = 2, /* another event of the group asked for counters */
};

static void skip_words(struct parser *parser, u64 count)
{
	parser__array(parser, count, sizeof(u64));
}

/* Skip a word for each of @fields that is present. */
static void skip_fields(struct parser *parser, u64 present, u64 fields)
{
	for (fields &= present; fields; fields &= fields - 1)
		skip_words(parser, 1);
}

/* perf makes sure that all events have their id in the same place. */
static const struct perfdata_event *event_of_sample(const struct perfdata_events *events,
						    struct parser body)
{
	u64 type = events->all[0]->sample_type, id;

	if (events->nr == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return events->all[0];
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		skip_fields(&body, type, BEFORE_ID);
	id = parser__u64(&body);
	return id ? perfdata_events__find(events, id) : events->all[0];
}

static void skip_counts(struct parser *parser, u64 format)
{
	u64 nr = format & PERF_FORMAT_GROUP ? parser__u64(parser) : 1;
	size_t words = 1 + hweight64(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));

	skip_fields(parser, format,
		    PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	parser__array(parser, nr, words * sizeof(u64));
}

static void parse_before_stack(struct perfdata_sample *sample, struct parser *parser)
{
	u64 type = sample->event->sample_type;

	skip_fields(parser, type, PERF_SAMPLE_IDENTIFIER);
	if (type & PERF_SAMPLE_IP)
		sample->ip = parser__u64(parser);
	if (type & PERF_SAMPLE_TID) {
		sample->pid = parser__u32(parser);
		sample->tid = parser__u32(parser);
	}
	if (type & PERF_SAMPLE_TIME)
		sample->time = parser__u64(parser);
	skip_fields(parser, type, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU) {
		sample->cpu = parser__u32(parser);
		parser__u32(parser);
	}
	sample->period = type & PERF_SAMPLE_PERIOD ? parser__u64(parser) : sample->event->period;
	if (type & PERF_SAMPLE_READ)
		skip_counts(parser, sample->event->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		u64 nr = parser__u64(parser);

		sample->chain = parser__array(parser, nr, sizeof(u64));
		sample->chain_size = sample->chain ? nr : 0;
	}
	if (type & PERF_SAMPLE_RAW)
		parser__bytes(parser, parser__u32(parser));
}

static void parse_stack(struct perfdata_sample *sample, struct parser *parser, unsigned int quirks)
{
	u64 filter = sample->event->branch_sample_type;
	u64 nr = parser__u64(parser);

	if ((filter & PERF_SAMPLE_BRANCH_HW_INDEX) && (nr || !(quirks & QUIRK_NO_HW_INDEX)))
		skip_words(parser, 1);
	sample->entries = parser__array(parser, nr, PERFDATA_ENTRY_SIZE);
	sample->nr_entries = sample->entries ? nr : 0;
	if ((filter & PERF_SAMPLE_BRANCH_COUNTERS) || (quirks & QUIRK_COUNTERS))
		skip_words(parser, nr);
}

static const u8 *parse_registers(struct parser *parser, u64 mask)
{
	u64 abi = parser__u64(parser);
	const u8 *regs = parser__array(parser, abi ? hweight64(mask) : 0, sizeof(u64));

	return abi == PERF_SAMPLE_REGS_ABI_64 ? regs : NULL;
}

static void parse_user_stack(struct perfdata_sample *sample, struct parser *parser)
{
	u64 size = parser__u64(parser), used;

	sample->user_stack = parser__bytes(parser, size);
	used = size ? parser__u64(parser) : 0;
	sample->user_stack_size = sample->user_stack ? min(used, size) : 0;
}

static void parse_after_stack(struct perfdata_sample *sample, struct parser *parser)
{
	const struct perfdata_event *event = sample->event;
	u64 type = event->sample_type;

	if (type & PERF_SAMPLE_REGS_USER)
		sample->user_regs = parse_registers(parser, event->regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		parse_user_stack(sample, parser);
	skip_words(parser, !!(type & PERF_SAMPLE_WEIGHT_TYPE));
	skip_fields(parser, type, PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		parse_registers(parser, event->regs_intr);
	skip_fields(parser, type,
		    PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |
			    PERF_SAMPLE_CODE_PAGE_SIZE);
	if (type & PERF_SAMPLE_AUX)
		parser__bytes(parser, parser__u64(parser));
}

/* Return whether the fields fit in the record. */
static bool parse_from_stack(struct perfdata_sample *sample, struct parser parser,
			     unsigned int quirks)
{
	if (perfdata_event__has_stacks(sample->event))
		parse_stack(sample, &parser, quirks);
	parse_after_stack(sample, &parser);
	sample->surplus = parser.left;
	return !parser.overrun;
}

const char *perfdata_sample__parse(struct perfdata_sample *sample,
				   const struct perfdata_events *events,
				   const struct perfdata_record *record)
{
	struct parser parser = perfdata_record__body(record);
	unsigned int quirks = QUIRK_NO_HW_INDEX;
	struct perfdata_sample other;
	bool fits;

	if (!events->nr)
		return "a sample comes before any event is described";
	*sample = (struct perfdata_sample){ .event = event_of_sample(events, parser),
					    .misc = record->misc,
					    .big_endian = record->big_endian };
	if (!sample->event)
		return "the sample's id is no event's";

	parse_before_stack(sample, &parser);
	other = *sample;
	fits = parse_from_stack(sample, parser, 0);
	if (fits && !sample->surplus)
		return NULL;

	if (events->branch_sample_types & PERF_SAMPLE_BRANCH_COUNTERS)
		quirks |= QUIRK_COUNTERS;
	if (parse_from_stack(&other, parser, quirks) && (!fits || !other.surplus)) {
		*sample = other;
		return NULL;
	}
	return fits ? NULL : "bad size: the sample is too short for its fields";
}

/* The word that has @after others behind it in the record, or 0. */
static u64 word_from_end(const struct perfdata_record *record, size_t after)
{
	size_t back = (after + 1) * sizeof(u64);

	if (back > perfdata_record__body(record).left)
		return 0;
	return load64(record->bytes + record->size - back, record->big_endian);
}

u64 perfdata_sample_id__time(const struct perfdata_events *events,
			     const struct perfdata_record *record)
{
	const struct perfdata_event *event;

	if (!events->nr || events->untimed)
		return 0;

	/* Events can differ in their layouts only if they all end in the identifier. */
	event = events->all[0];
	if (event->sample_type & PERF_SAMPLE_IDENTIFIER)
		event = perfdata_events__find(events, word_from_end(record, 0)) ?: event;
	return word_from_end(record, hweight64(event->sample_type & AFTER_TIME));
}

struct perfdata_entry perfdata_entry__from_native(const struct perf_branch_entry *entry)
{
	return (struct perfdata_entry){
		entry->from, entry->to,
		load64((const u8 *)entry + 2 * sizeof(u64), HOST_BIG_ENDIAN), HOST_BIG_ENDIAN
	};
}

void perfdata_entry__set_type(u8 *entry, unsigned int type, bool big_endian)
{
	u8 *flags = entry + 2 * sizeof(u64);

	store64(flags,
		load64(flags, big_endian) | (u64)type << bitfield_shift(ENTRY_TYPE, big_endian),
		big_endian);
}
