// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "tools/base/message.h"
#include "tools/perfdata/feature.h"
#include "tools/perfdata/open.h"
#include "tools/session/session.h"

int session__open(struct session *session, const char *path, struct binaries *binaries)
{
	struct stat st;
	int err;

	*session = (struct session){ .binaries = binaries };
	if (strcmp(path, "-") && !stat(path, &st) && S_ISREG(st.st_mode))
		session->written = st.st_mtim;
	err = perfdata_recording__open(&session->recording, path);
	if (err)
		return err;
	sideband__init(&session->sideband, &session->recording);
	perfdata_cursor__init(&session->cursor, &session->recording);
	return 0;
}

void session__close(struct session *session)
{
	perfdata_cursor__exit(&session->cursor);
	sideband__exit(&session->sideband);
	perfdata_recording__close(&session->recording);
}

static int enter_sample(struct session *session)
{
	const struct perfdata_events *events = &session->recording.events;
	const struct timeline *timeline = &session->sideband.timeline;
	const char *fault = perfdata_sample__parse(&session->sample, events, &session->record);
	struct moment now;

	if (fault)
		return perfdata_cursor__fail(&session->cursor, &session->record, -EBADMSG, "%s",
					     fault);

	now = (struct moment){ events->untimed ? 0 : session->sample.time, session->record.number };
	session->span.size = 0;
	if (perfdata_misc__is_guest(session->record.misc)) {
		session->user = session->kernel = (struct address_space){};
		return 1;
	}
	session->user = timeline__space(timeline, session->sample.pid, now);
	/* With --tail-synthesize, the kernel's mappings come last. */
	session->kernel = timeline__space(timeline, KERNEL_PID, (struct moment){ ~0ULL, ~0ULL });
	return 1;
}

static int finish(struct session *session)
{
	u64 nr_lost = max(session->sideband.nr_lost_records, session->sideband.nr_lost_samples);
	const char *name = session->recording.name;

	session->error = session->sideband.cursor.error;
	if (session->sideband.err)
		return session->sideband.err;
	if (nr_lost)
		pr_warn("%s lacks %llu samples or other records that were lost while it was made, so its figures may be skewed; record with a lower -F",
			name, nr_lost);
	if (session->recording.unfinished)
		pr_warn("%s is cut off: its writer was killed or is still running. Its %llu whole records are used, without build-ids",
			name, session->cursor.nr_records);
	else if (session__is_cut_off(session))
		pr_warn("%s is cut off; its %llu whole records are used", name,
			session->cursor.nr_records);
	return 0;
}

int session__next(struct session *session)
{
	struct perfdata_cursor *cursor = &session->cursor;
	int ret;

	if (!sideband__clear(&session->sideband, cursor->nr_records + 1))
		return finish(session);
	if (session->recording.pipe_format)
		input__release(&session->recording.parts.at[0].input, cursor->offset);

	ret = perfdata_cursor__next(cursor, &session->record);
	if (ret > 0 && session->record.type == PERF_RECORD_SAMPLE)
		ret = enter_sample(session);
	session->error = cursor->error;
	return ret;
}

int session__next_sample(struct session *session)
{
	int ret;

	do
		ret = session__next(session);
	while (ret > 0 && session->record.type != PERF_RECORD_SAMPLE);
	return ret;
}

void session__complain(const struct session *session)
{
	pr_err("cannot read %s: %s", session->recording.name, session->error);
}

void session__warn_of_no_samples(const struct session *session)
{
	pr_warn("%s has NO SAMPLES. Most likely the program ended or slept before the first tick; record for longer, or with a higher -F",
		session->recording.name);
}

/* The sample's entries that start in @mapping at a branch of @binary, less those that do not */
static int count_votes(const struct session *session, const struct mapping *mapping,
		       struct binary *binary)
{
	unsigned int i;
	int votes = 0;

	for (i = 0; i < session->sample.nr_entries; i++) {
		u64 from = perfdata_sample__entry(&session->sample, i).from;
		struct place place = { binary, from - mapping->bias };
		const struct extent *code = place__code(place);
		struct brt_insn insn = {};

		if (from < mapping->start || from >= mapping->end)
			continue;
		if (code)
			image__classify(binary->image, code, place.offset, from, &insn);
		votes += insn.branch ? 1 : -1;
	}
	return votes;
}

static void warn_of_refusal(const struct binary *binary)
{
	char *reason = binary__explain(binary);

	pr_warn("%s", reason);
	free(reason);
}

/* A file under --symfs is a copy, whose time says nothing. */
static bool is_newer_than_recording(const struct session *session, const struct binary *binary)
{
	const struct timespec *written = &session->written;
	struct stat st;

	return written->tv_sec && !binary->dirs->root[0] && !stat(binary->image->path, &st) &&
	       (COMPARE(st.st_mtim.tv_sec, written->tv_sec) ?:
			COMPARE(st.st_mtim.tv_nsec, written->tv_nsec)) > 0;
}

/*
 * Without a build-id, a file of the same name may be another machine's. If it
 * would not be mapped as the recording has it, the first entries in it decide.
 */
static void settle_doubt(const struct session *session, const struct mapping *mapping,
			 struct binary *binary)
{
	enum cpu_family family = cpu_family__of_machine(session->recording.arch);
	int votes;

	if (family != CPU_UNKNOWN && family != binary->image->cpu->family)
		votes = -1;
	else if (image__fits_mapping(binary->image, mapping->start - mapping->bias,
				     mapping->end - mapping->start))
		votes = 1;
	else
		votes = count_votes(session, mapping, binary);

	binary->in_doubt = !votes;
	if (votes < 0) {
		binary__refuse(binary);
		warn_of_refusal(binary);
	} else if (votes && is_newer_than_recording(session, binary)) {
		pr_warn("%s is newer than %s, which has no build-id for it, so its names may be wrong; record again, and link with --build-id",
			binary->path, session->recording.name);
	}
}

/* The user's word counts only where the recording has no build-id. */
static const struct build_id *kernel_id(const struct session *session, const struct build_id *id)
{
	const struct binaries *binaries = session->binaries;
	char hex[BUILD_ID_HEX_SIZE];

	if (!id || !id->size)
		return &binaries->vmlinux_id;
	if (binaries->vmlinux && !build_id__equal(id, &binaries->vmlinux_id))
		pr_warn("%s is not used: it is another build than the recorded kernel, whose build-id is %s",
			binaries->vmlinux, build_id__format(id, hex));
	return id;
}

static struct binary *binary_of(struct session *session, const struct mapping *mapping)
{
	struct mapped_file *file = mapping->file;

	if (unlikely(!file->binary)) {
		size_t nr_known = session->binaries->all.nr;
		const struct build_id *id = &file->build_id;

		if (!id->size)
			id = perfdata_feature__build_id(&session->recording, file->path);
		if (file->kernel && !strcmp(file->path, KERNEL_NAME))
			id = kernel_id(session, id);
		file->binary = binaries__get(session->binaries, file->path, id, file->kernel);
		if (file->binary->index >= nr_known && file->binary->state == BINARY_OTHER_BUILD)
			warn_of_refusal(file->binary);
	}
	if (unlikely(file->binary->in_doubt))
		settle_doubt(session, mapping, file->binary);
	return file->binary;
}

static struct place locate_in_kernel(struct session *session, u64 address, bool known_kernel)
{
	const struct mapping *mapping = address_space__find(&session->kernel, address);
	struct binaries *binaries = session->binaries;
	struct binary *binary;
	u64 bias;

	if (!mapping)
		return (struct place){ known_kernel ? binaries->kernel : binaries->unmapped,
				       address };
	binary = binary_of(session, mapping);
	if (!binary->image || !mapping->bias)
		return (struct place){ binary, address };
	bias = mapping->bias -
	       (mapping->file->by_stext ? binary->text.stext_offset : binary->text.offset);
	binary->text.may_differ |= bias != binary->text.copied_at;
	return (struct place){ binary, address - bias };
}

static void locate_in_jit(struct session *session, u64 address)
{
	session->span.size = 0;
	jits__locate(&session->sideband.jits, session->binaries, &session->sample, address,
		     &session->span);
}

/* On s390 the two address spaces overlap, so the process is asked first. */
static struct place locate(struct session *session, u64 address)
{
	const struct mapping *mapping = address_space__find(&session->user, address);

	if (!mapping)
		return address ? locate_in_kernel(session, address, (s64)address < 0) :
				 (struct place){ session->binaries->unmapped, 0 };
	session->span = (struct span){ mapping->start, mapping->end - mapping->start, mapping->bias,
				       binary_of(session, mapping) };
	if (session->span.binary->state == BINARY_ANONYMOUS)
		locate_in_jit(session, address);
	return (struct place){ session->span.binary, address - session->span.bias };
}

static struct place in_build(struct session *session, struct place place)
{
	return session->builds ? builds__translate(session->builds, place) : place;
}

struct place session__locate_slowly(struct session *session, u64 address)
{
	struct place place = in_build(session, locate(session, address));
	struct span *span = &session->span;

	if (address - span->start >= span->size)
		return place;
	span->binary = place.binary;
	span->bias = address - place.offset;
	if (session->builds && !binary__has_file(place.binary))
		span->size = 0;
	return place;
}

struct place session__locate_ip(struct session *session)
{
	u64 ip = session->sample.ip;

	/* A precise sample can be the kernel's and yet have an ip from before it was entered. */
	if (perfdata_misc__is_kernel(session->record.misc) &&
	    (cpu_family__of_machine(session->recording.arch) == CPU_S390 ||
	     !address_space__find(&session->user, ip)))
		return in_build(session, locate_in_kernel(session, ip, true));
	return session__locate(session, ip);
}
