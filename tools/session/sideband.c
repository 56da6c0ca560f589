// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "tools/binary/jit.h"
#include "tools/perfdata/feature.h"
#include "tools/perfdata/mmap.h"
#include "tools/perfdata/sample.h"
#include "tools/session/range.h"
#include "tools/session/sideband.h"

#define UPPER_HALF BIT_ULL(63)

#define SURE_VOTE 1000

void sideband__init(struct sideband *sideband, struct perfdata_recording *recording)
{
	*sideband = (struct sideband){};
	perfdata_cursor__init(&sideband->cursor, recording);
}

void sideband__exit(struct sideband *sideband)
{
	perfdata_cursor__exit(&sideband->cursor);
	timeline__exit(&sideband->timeline);
	jits__exit(&sideband->jits);
	HASH_DESTROY(sideband->files, free);
}

static struct mapped_file *get_file(struct sideband *sideband, const struct parser *name,
				    const struct build_id *id, bool kernel)
{
	size_t len = strnlen((const char *)name->at, name->left);
	struct mapped_file *file = xcalloc(1, sizeof(*file) + len + 1), *known;
	size_t key_size;

	/* perf adds the name of a symbol to the kernel's, and gives its address as the offset. */
	file->by_stext =
		len == strlen(KERNEL_NAME "_stext") && !memcmp(name->at, KERNEL_NAME "_stext", len);
	if (len > strlen(KERNEL_NAME) && !memcmp(name->at, KERNEL_NAME, strlen(KERNEL_NAME)))
		len = strlen(KERNEL_NAME);
	memcpy(file->path, name->at, len);
	file->build_id = *id;
	file->kernel = kernel;

	key_size =
		offsetof(struct mapped_file, path) - offsetof(struct mapped_file, build_id) + len;
	HASH_FIND(hh, sideband->files, &file->build_id, key_size, known);
	if (known) {
		free(file);
		return known;
	}
	HASH_ADD(hh, sideband->files, build_id, key_size, file);
	return file;
}

/* These return whether the record is a change. */

static bool parse_mmap(struct sideband *sideband, const struct perfdata_record *record,
		       struct parser *body, struct change *change)
{
	struct mapping *mapping = &change->mapping;
	struct perfdata_mmap2 map;
	struct build_id id;
	bool kernel;

	*body = perfdata_mmap__parse(record, &map, &id);
	change->kind = CHANGE_MAP;
	mapping->start = map.start;
	if (__builtin_add_overflow(map.start, map.len, &mapping->end))
		mapping->end = ~0ULL;
	if (map.prot && !(map.prot & PROT_EXEC))
		return false;
	if (body->overrun || (record->misc & PERF_RECORD_MISC_MMAP_DATA) ||
	    mapping->start == mapping->end)
		return false;

	kernel = change->pid == KERNEL_PID || perfdata_misc__is_kernel(record->misc);
	mapping->file = get_file(sideband, body, &id, kernel);
	if (jitdump__is_path(mapping->file->path))
		jits__add_dump(&sideband->jits, change->pid, mapping->file->path);
	if (kernel) {
		change->pid = KERNEL_PID;
		mapping->bias = strcmp(mapping->file->path, KERNEL_NAME) ? map.start : map.pgoff;
		/* A perf that may not know where the kernel starts says 0. */
		if (mapping->end > UPPER_HALF)
			mapping->start = max(mapping->start, UPPER_HALF);
	} else if (!binary__is_anonymous(mapping->file->path, &id)) {
		mapping->bias = mapping->start - (mapping->file->path[0] == '[' ? 0 : map.pgoff);
	}
	return true;
}

static bool parse_fork(const struct perfdata_record *record, struct parser *body,
		       struct change *change)
{
	change->kind = CHANGE_FORK;
	change->parent = parser__u32(body);
	/* A thread shares its mappings, and those of a process that perf found are all listed. */
	return change->pid != change->parent && !(record->misc & PERF_RECORD_MISC_FORK_EXEC);
}

/* A BPF program or a trampoline. Its place is kept after it has gone, for the samples before. */
static bool parse_ksymbol(struct sideband *sideband, const struct perfdata_record *record,
			  struct parser *body, struct change *change)
{
	struct mapping *mapping = &change->mapping;
	const u8 *kind_and_flags;

	*body = perfdata_record__body(record);
	*change = (struct change){ .kind = CHANGE_MAP, .pid = KERNEL_PID };
	mapping->start = parser__u64(body);
	mapping->end = mapping->start + parser__u32(body);
	kind_and_flags = parser__bytes(body, 2 * sizeof(u16));
	if (!kind_and_flags || mapping->end <= mapping->start ||
	    (load16(kind_and_flags + sizeof(u16), body->big_endian) &
	     PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		return false;
	mapping->file = get_file(sideband, body, &(struct build_id){}, true);
	return true;
}

static int take_change(struct sideband *sideband, const struct perfdata_record *record)
{
	struct parser body = perfdata_record__body(record);
	struct change change = { .kind = CHANGE_EXEC, .pid = parser__u32(&body) };
	bool changes;

	if (perfdata_misc__is_guest(record->misc))
		return 0;
	if (record->type == PERF_RECORD_COMM)
		changes = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	else if (record->type == PERF_RECORD_FORK)
		changes = parse_fork(record, &body, &change);
	else if (record->type == PERF_RECORD_KSYMBOL)
		changes = parse_ksymbol(sideband, record, &body, &change);
	else
		changes = parse_mmap(sideband, record, &body, &change);
	if (body.overrun)
		return -EBADMSG;
	if (!changes)
		return 0;

	change.mapping.since =
		(struct moment){ perfdata_sample_id__time(&sideband->cursor.recording->events,
							  record),
				 record->number };
	sideband->time = max(sideband->time, change.mapping.since.time);
	if (timeline__add(&sideband->timeline, &change))
		return perfdata_cursor__fail(
			&sideband->cursor, record, -E2BIG,
			"there are more than %d mappings, forks and execs; record for less time",
			TIMELINE_MAX_CHANGES);
	jits__add_change(&sideband->jits, &change);
	return 0;
}

static bool is_streaming(const struct sideband *sideband)
{
	const struct perfdata_recording *recording = sideband->cursor.recording;

	return recording->pipe_format && recording->parts.at[0].input.is_pipe;
}

/* Nothing still to come is older than the round before this one. */
static void finish_round(struct sideband *sideband)
{
	timeline__settle(&sideband->timeline, sideband->round_time);
	sideband->nr_cleared = sideband->round_records;
	sideband->round_records = sideband->cursor.nr_records;
	sideband->round_time = sideband->time;
}

/*
 * The module also serves events with hardware's names. The code runs straight from the ip to the
 * oldest source of every computed stack, and from the newest target to the ip of most observed
 * ones. Only hardware knows predictions and cycles. Where both fit, the nearer is the likelier.
 */
static void vote_on_side(struct perfdata_event *event, const struct perfdata_sample *sample)
{
	struct perfdata_entry newest = perfdata_sample__entry(sample, 0);
	u64 ahead = perfdata_sample__entry(sample, sample->nr_entries - 1).from - sample->ip;
	u64 behind = sample->ip - newest.to;

	event->nr_votes_left--;
	if (perfdata_entry__is_timed(&newest) ||
	    (ahead > RANGE_MAX_DECODED && behind <= RANGE_MAX_DECODED))
		event->nr_votes_left = event->votes_for_ahead = 0;
	else if (ahead <= RANGE_MAX_DECODED)
		event->votes_for_ahead +=
			behind > RANGE_MAX_DECODED ? SURE_VOTE : COMPARE(behind, ahead);
	event->side = event->votes_for_ahead > 0 ? STACK_AHEAD : STACK_BEHIND;
}

static void take_sample(struct sideband *sideband, const struct perfdata_record *record)
{
	struct perfdata_events *events = &sideband->cursor.recording->events;
	struct perfdata_sample sample;

	if (perfdata_sample__parse(&sample, events, record))
		return;
	sideband->time = max(sideband->time, sample.time);
	if (sample.event->nr_votes_left && sample.nr_entries && sample.ip)
		vote_on_side(events->all[sample.event->index], &sample);
}

static int take_record(struct sideband *sideband, const struct perfdata_record *record)
{
	struct perfdata_recording *recording = sideband->cursor.recording;
	struct parser body = perfdata_record__body(record);
	int err;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		take_sample(sideband, record);
		return 0;
	case PERF_RECORD_LOST:
		parser__u64(&body); /* the event's id */
		sideband->nr_lost_records += parser__u64(&body);
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		/* Those that perf's own filter has dropped were not wanted. */
		if (!(record->misc & PERFDATA_MISC_LOST_SAMPLES_BPF))
			sideband->nr_lost_samples += parser__u64(&body);
		return 0;
	case PERFDATA_RECORD_FINISHED_ROUND:
		if (is_streaming(sideband))
			finish_round(sideband);
		return 0;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_KSYMBOL:
		err = take_change(sideband, record);
		break;
	default:
		err = perfdata_feature__read_record(recording, record->type, record->misc, &body);
		if (err == -E2BIG)
			perfdata_cursor__fail(&sideband->cursor, record, err,
					      PERFDATA_TOO_MANY_EVENTS);
	}
	if (err == -EBADMSG)
		perfdata_cursor__fail(&sideband->cursor, record, err,
				      "bad size: it is too short for a record of type %u",
				      record->type);
	return err;
}

static void finish(struct sideband *sideband, int err, u64 nr_good_records)
{
	timeline__settle(&sideband->timeline, ~0ULL);
	sideband->nr_cleared = nr_good_records;
	sideband->done = true;
	sideband->err = err;
}

bool sideband__clear(struct sideband *sideband, u64 number)
{
	while (number > sideband->nr_cleared && !sideband->done) {
		struct perfdata_record record;
		int ret = perfdata_cursor__next(&sideband->cursor, &record);

		if (ret <= 0) {
			finish(sideband, ret, sideband->cursor.nr_records);
			break;
		}
		ret = take_record(sideband, &record);
		if (ret)
			finish(sideband, ret, record.number - 1);
	}
	return number <= sideband->nr_cleared;
}
