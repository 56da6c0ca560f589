/* SPDX-License-Identifier: GPL-2.0 */
/* The frames that a profile of time has for one address of a call chain. */
#ifndef BRTYPE_TOOLS_EXPORT_FRAMES_H
#define BRTYPE_TOOLS_EXPORT_FRAMES_H

#include "tools/session/binary.h"

/*
 * As place__frames(). GCC can split a function into a head and a part that the head calls, and
 * gives both the function's name. That call is not in the source, so the head is left out.
 */
void place__frames_in_source(struct place place, struct source_frames *frames);

#endif /* BRTYPE_TOOLS_EXPORT_FRAMES_H */
