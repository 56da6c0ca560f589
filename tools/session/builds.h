/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A build is all the binaries that have one build-id, at whatever path and on whichever machine.
 * One of them stands in for the others. A binary with no build-id is a build of its own.
 */
#ifndef BRTYPE_TOOLS_SESSION_BUILDS_H
#define BRTYPE_TOOLS_SESSION_BUILDS_H

#include "tools/base/string_table.h"
#include "tools/session/binary.h"

/**
 * struct builds - those that the recordings have touched. A zeroed one is empty.
 * @named: the file that the user has named, which stands in for its build; or NULL
 * @named_dirs: for its debug file, since --symfs does not apply to it
 * @named_is_unproven: some recording had no build-id for it
 * @origins: by a binary's index, where its offset 0 lies in its stand-in
 * @ids: the build-ids, in hex
 * @by_id: the stand-in for each of those
 */
struct builds {
	struct binary *named;
	struct debug_dirs named_dirs;
	bool named_is_unproven;
	ARRAY_OF(struct place) origins;
	struct string_table ids;
	ARRAY_OF(struct binary *) by_id;
};

/* Return 0, or a negative errno after a message. */
int builds__name(struct builds *builds, struct binaries *binaries, const char *path);
void builds__exit(struct builds *builds);

/*
 * The same place in its build's stand-in. Without a file, addresses differ in each process and
 * would make counts grow with the input, so the offset is then 0.
 */
struct place builds__translate(struct builds *builds, struct place place);

/* Whether its code has a file or an image, even one that was not found */
static inline bool binary__has_file(const struct binary *binary)
{
	return binary->image || !binary__is_anonymous(binary->path, &binary->build_id);
}

#endif /* BRTYPE_TOOLS_SESSION_BUILDS_H */
