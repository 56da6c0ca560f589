/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A build is all the binaries that have one build-id, at whatever path and on whichever machine.
 * A binary with no build-id is a build of its own.
 */
#ifndef BRTYPE_TOOLS_EXPORT_BUILD_H
#define BRTYPE_TOOLS_EXPORT_BUILD_H

#include "tools/binary/inlines.h"
#include "tools/session/binary.h"

/**
 * struct build - one program or library
 * @binary: the one that stands for all, which has an image if any has
 * @index: its place in struct builds
 * @nr_entries: those whose source is in it
 * @nr_samples: those whose ip is in it
 * @is_unproven: some recording had no build-id for it
 * @id: the key of the hash table
 * @hh: of the hash table
 */
struct build {
	struct binary *binary;
	u32 index;
	u64 nr_entries;
	u64 nr_samples;
	bool is_unproven;
	u8 id[BUILD_ID_MAX];
	UT_hash_handle hh;
};

/* A place in a build. Where there is neither a file nor a symbol, the offset is 0. */
struct site {
	struct build *build;
	u64 offset;
};

/* @shift leads from an offset in the binary to one in the build. */
struct membership {
	struct build *build;
	u64 shift;
	bool has_file;
};

/**
 * struct builds - all that the recordings have touched
 * @recorded: for the sessions
 * @own: holds the file that the user has named, which --symfs does not apply to
 * @named: its build, or NULL
 * @all: by index
 * @members: by the index of a recorded binary
 * @table: by build-id
 */
struct builds {
	struct binaries recorded;
	struct binaries own;
	struct build *named;
	ARRAY_OF(struct build *) all;
	ARRAY_OF(struct membership) members;
	struct build *table;
};

/* Either name may be NULL. Return 0, or a negative errno after a message, with nothing to free. */
int builds__init(struct builds *builds, struct search_paths paths, const char *named);
void builds__exit(struct builds *builds);

struct site builds__locate_slowly(struct builds *builds, struct place place);

static inline struct site builds__locate(struct builds *builds, struct place place)
{
	u32 index = place.binary->index;

	if (likely(index < builds->members.nr && builds->members.at[index].has_file))
		return (struct site){ builds->members.at[index].build,
				      place.offset + builds->members.at[index].shift };
	return builds__locate_slowly(builds, place);
}

/* Whether it is a program or a library, even one that was not found. */
bool build__is_file(const struct build *build);

static inline struct place site__place(struct site site)
{
	return (struct place){ site.build->binary, site.offset };
}

#endif /* BRTYPE_TOOLS_EXPORT_BUILD_H */
