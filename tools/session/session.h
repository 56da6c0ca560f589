/* SPDX-License-Identifier: GPL-2.0 */
/* Reading one recording from start to end, with each sample's addresses turned into places. */
#ifndef BRTYPE_TOOLS_SESSION_SESSION_H
#define BRTYPE_TOOLS_SESSION_SESSION_H

#include <time.h>

#include "tools/perfdata/sample.h"
#include "tools/session/builds.h"
#include "tools/session/sideband.h"

/**
 * struct session - a recording that is being read
 * @recording: what it says of itself
 * @record: the current record
 * @sample: its fields, if it is a sample
 * @error: after a failure, the record and the reason
 * @builds: if the user sets it, places lie in the stand-ins of their builds
 * @written: when the recording was last changed, or 0 if it is no file
 * @binaries: shared with other sessions
 * @sideband: the reader that goes first
 * @cursor: the reader that follows
 * @user: the sample's process
 * @kernel: the kernel, at the sample's time
 * @span: the latest that the sample hit
 */
struct session {
	struct perfdata_recording recording;
	struct perfdata_record record;
	struct perfdata_sample sample;
	const char *error;
	struct builds *builds;

	struct timespec written;
	struct binaries *binaries;
	struct sideband sideband;
	struct perfdata_cursor cursor;
	struct address_space user;
	struct address_space kernel;
	struct span span;
};

/* Return 0, or a negative errno after a message. */
int session__open(struct session *session, const char *path, struct binaries *binaries);
void session__close(struct session *session);

/*
 * Go to the next record, in file order. Return 1, 0 at the end, or the errors
 * of perfdata_cursor__next() with @session->error set. Warns if the recording
 * is cut off.
 */
int session__next(struct session *session);

/* The same, for samples alone. */
int session__next_sample(struct session *session);

/* Print @session->error. */
void session__complain(const struct session *session);

/* For a recording that has turned out to have none */
void session__warn_of_no_samples(const struct session *session);

static inline bool session__is_cut_off(const struct session *session)
{
	return session->sideband.cursor.cut_off;
}

struct place session__locate_slowly(struct session *session, u64 address);

/* Where an address of the current sample's branch stack lies. */
static inline struct place session__locate(struct session *session, u64 address)
{
	const struct span *span = &session->span;

	if (likely(address - span->start < span->size))
		return (struct place){ span->binary, address - span->bias };
	return session__locate_slowly(session, address);
}

/* Where the current sample's ip lies. */
struct place session__locate_ip(struct session *session);

#endif /* BRTYPE_TOOLS_SESSION_SESSION_H */
