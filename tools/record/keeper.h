/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping copies of a recording's binaries in perf's build-id cache. A copy can take long, so a
 * thread of its own makes them, from files that were opened while the process had them.
 */
#ifndef BRTYPE_TOOLS_RECORD_KEEPER_H
#define BRTYPE_TOOLS_RECORD_KEEPER_H

#include "tools/binary/build_id.h"

/* Keep nothing, as with perf's -N. */
void keeper__turn_off(void);
bool keeper__is_on(void);

/* Whether a copy is still wanted. It is only said once. */
bool keeper__wants(const struct build_id *id);

/* It takes @fd, the file that was mapped as @path. A failure is told only if that @is_needed. */
void keeper__add(int fd, const char *path, const struct build_id *id, bool is_needed);

/* Wait for the copies. */
void keeper__finish(void);

#endif /* BRTYPE_TOOLS_RECORD_KEEPER_H */
