// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/base/output.h"
#include "tools/perfdata/copy.h"
#include "tools/session/branch.h"
#include "tools/session/typed_copy.h"

#define MAX_REASONS 8

struct injection {
	struct session session;
	struct writer copy;
	u64 nr_entries;
	u64 nr_kept;
	u64 nr_typed;
	ARRAY_OF(u64) untyped; /* by the index of the source's binary */
	u8 record[PERFDATA_RECORD_MAX];
};

static void count_untyped(struct injection *injection, const struct binary *binary)
{
	while (injection->untyped.nr <= binary->index)
		array__push(&injection->untyped, 0);
	injection->untyped.at[binary->index]++;
}

static void type_sample(struct injection *injection)
{
	struct session *session = &injection->session;
	const struct perfdata_sample *sample = &session->sample;
	unsigned int i;

	injection->nr_entries += sample->nr_entries;
	for (i = 0; i < sample->nr_entries; i++) {
		struct branch branch = session__branch(session, i);
		size_t at = sample->entries - session->record.bytes + i * PERFDATA_ENTRY_SIZE;
		unsigned int type;

		if (perfdata_entry__field(&branch.entry, ENTRY_TYPE) != PERF_BR_UNKNOWN) {
			injection->nr_kept++;
			continue;
		}
		type = branch__decode(&branch).type;
		perfdata_entry__set_type(injection->record + at, type, sample->big_endian);
		if (type != PERF_BR_UNKNOWN)
			injection->nr_typed++;
		else if (branch.entry.from)
			count_untyped(injection, branch.from.binary);
	}
}

static int copy_records(struct injection *injection)
{
	struct session *session = &injection->session;
	int ret = 0;

	while (!injection->copy.error && (ret = session__next(session)) > 0) {
		memcpy(injection->record, session->record.bytes, session->record.size);
		if (session->record.type == PERF_RECORD_SAMPLE)
			type_sample(injection);
		copy__record(&injection->copy, &session->recording, &session->record,
			     injection->record);
	}
	if (ret >= 0)
		return 0;
	session__complain(session);
	return ret;
}

static void sum_up(struct injection *injection, const struct binaries *binaries)
{
	unsigned int line;

	if (!injection->session.recording.events.has_stacks) {
		pr_warn("%s has no branch stacks, so no types were added; record with 'brtype record' or 'perf record -b'",
			injection->session.recording.name);
		return;
	}
	pr_info("of %llu entries, %llu were given a type and %llu had one", injection->nr_entries,
		injection->nr_typed, injection->nr_kept);

	for (line = 0; line < MAX_REASONS; line++) {
		u64 *most = injection->untyped.at;
		char *reason;

		array__for_each(count, &injection->untyped)
			most = *count > *most ? count : most;
		if (!most || !*most)
			break;
		reason = binary__explain(binaries->all.at[most - injection->untyped.at]);
		pr_warn("%llu entries stay unknown: %s", *most, reason);
		free(reason);
		*most = 0;
	}
}

static int write_copy(struct injection *injection, const char *path)
{
	struct output output = {};
	int err, write_err;

	err = output__open(&output, path);
	if (err)
		return err;

	copy__begin(&injection->copy, &injection->session.recording, output.fd, output.is_pipe);
	err = copy_records(injection);
	write_err = writer__close(&injection->copy);
	free(injection->copy.buffer);
	if (write_err)
		pr_err("cannot write %s: %s; name another file with -o", path,
		       strerror(-write_err));
	err = err ?: write_err ?: output__commit(&output);
	output__abandon(&output);
	return err;
}

int inject(const char *input, const char *output, struct binaries *binaries)
{
	struct injection *injection = xcalloc(1, sizeof(*injection));
	int err = session__open(&injection->session, input, binaries);

	if (!err) {
		err = write_copy(injection, output);
		if (!err)
			sum_up(injection, binaries);
		session__close(&injection->session);
	}
	free(injection->untyped.at);
	free(injection);
	return err;
}
