/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of a recording whose samples are given types. Its byte order, its
 * sections and all other records stay as they are, and what was compressed is
 * compressed again. The format is that of the output: a file or a pipe.
 */
#ifndef BRTYPE_COPY_H
#define BRTYPE_COPY_H

#include "tools/perfdata/recording.h"
#include "tools/perfdata/write.h"

/* Start one in a zeroed @writer, which then owns @fd. That can seek unless @is_pipe. */
void copy__begin(struct writer *writer, struct perfdata_recording *original, int fd, bool is_pipe);

/* Write @bytes in the place of @record, which is as long. They may be changed. */
void copy__record(struct writer *writer, struct perfdata_recording *original,
		  const struct perfdata_record *record, u8 *bytes);

#endif /* BRTYPE_COPY_H */
